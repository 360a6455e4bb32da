//! Flags that say whether an optional library is there.
//!
//! A class initialiser tries a class, and keeps the answer in a static field; or a method does, and
//! returns it. Code that comes after a look at such a flag is taken to heed it.

use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::link::{self, Dispatch, Members, Resolved, Site};
use vm_classfile::{Failure, JavaStr, JavaString, Method};

use super::explorer::Explorer;
use crate::sweep::ClassId;
use crate::sweep::link::is_tried;
use crate::sweep::world::Loader;

impl Explorer<'_> {
    /// The absent packages that a flag stands for, if this is a look at one.
    pub(super) fn probed_by(
        &mut self,
        resolved: &Resolved<ClassId>,
        site: Site,
    ) -> Vec<JavaString> {
        let classes = &self.classes;
        let setter = match resolved {
            Resolved::Field(field) if site.opcode == Some(Opcode::Getstatic) => {
                let (class, declared) =
                    (field.class(), classes.field(field.class(), field.position()));
                let is_flag = declared
                    .is_some_and(|it| it.descriptor == "Z" || it.descriptor == "Ljava/lang/Class;");
                let initializer =
                    || classes.find_method(class, JavaStr::new(b"<clinit>"), JavaStr::new(b"()V"));
                is_flag.then(initializer).flatten().map(|position| (*class, position))
            }
            Resolved::Call(call)
                if matches!(call.dispatch, Dispatch::Static | Dispatch::Direct) =>
            {
                let (class, position) = (call.method.class(), call.method.position());
                let is_test =
                    classes.method(class, position).is_some_and(|it| it.descriptor == "()Z");
                is_test.then_some((*class, position))
            }
            _ => None,
        };
        let Some(key) = setter.filter(|it| !classes.is_from_jdk(it.0)) else { return Vec::new() };
        if !self.memory.probes.contains_key(&key) {
            let method = self.classes.file(key.0).ok().and_then(|file| file.method(key.1));
            let packages = method.map(|it| self.absent_packages(key.0, it)).unwrap_or_default();
            self.memory.probes.insert(key, packages);
        }
        self.memory.probes[&key].clone()
    }

    /// The packages of the missing classes that a method tries, by reference or by name.
    fn absent_packages(&mut self, class: ClassId, method: Method<'_>) -> Vec<JavaString> {
        let (Some(code), pool) = (method.code(), method.class().pool()) else { return Vec::new() };
        let mut packages = Vec::new();
        for site in Site::all(method, &code).flatten() {
            let missing = if let Ok(text) = pool.string(site.used.index()) {
                // As in `isPresent("a.B", loader)`, the test may have a handler of its own.
                let mut next = Instruction::decode(code.bytecode(), site.offset)
                    .into_iter()
                    .flat_map(|first| {
                        std::iter::successors(Some(first), |it| {
                            Instruction::decode(code.bytecode(), it.end).ok()
                        })
                    });
                let is_test = |it: Instruction<'_>| {
                    let callee = it.pool_index().and_then(|index| pool.member(index).ok());
                    it.opcode == Opcode::Invokestatic
                        && callee.is_some_and(|it| it.descriptor.as_bytes().ends_with(b")Z"))
                };
                let is_asked =
                    next.by_ref().take(4).any(is_test) || is_tried(&code, pool, site.offset);
                class_name(text).filter(|name| {
                    is_asked
                        && matches!(
                            self.classes.world.find(Loader::Application, name.as_java_str()),
                            Ok(None)
                        )
                })
            } else if is_tried(&code, pool, site.offset) {
                match link::link_constant(&mut self.classes, &class, pool, site.used) {
                    Err(Failure::Vm(problem)) => problem.missing_class().map(Into::into),
                    _ => None,
                }
            } else {
                None
            };
            packages.extend(
                missing
                    .as_ref()
                    .map(|it| it.as_java_str().package())
                    .filter(|it| !it.is_empty())
                    .map(JavaString::from),
            );
        }
        packages
    }
}

/// The internal name for a text such as `a.b.C`, and not for one such as `a.b.enabled`.
fn class_name(text: JavaStr<'_>) -> Option<JavaString> {
    let text = text.to_string_lossy();
    let is_name = text.rsplit_once('.')?.1.starts_with(char::is_uppercase) && !text.contains(' ');
    is_name.then(|| text.replace('.', "/").into())
}
