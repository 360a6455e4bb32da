//! Flags that say whether an optional library is there.
//!
//! A class initialiser tries a class, and keeps the answer in a static field; or a method does, and
//! returns it. The flag is taken to be false or null, as the class is missing.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use vm_classfile::attribute::Code;
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::link::{self, Dispatch, Members, Resolved, Site};
use vm_classfile::pool::{MemberRef, Pool};
use vm_classfile::{CodeOffset, Failure, JavaStr, JavaString, Method};

use super::explorer::Explorer;
use super::graph::Flags;
use crate::sweep::ClassId;
use crate::sweep::link::{after, callee, is_tried, live, sides};
use crate::sweep::world::Loader;

/// The methods of the JDK that take the name of a class to look for.
const LOOK_UPS: [&str; 6] =
    ["forName", "loadClass", "findClass", "findSystemClass", "getResource", "getResourceAsStream"];

/// For each absent package whose flag a method looks at, the instructions that run without it.
pub(super) struct Probes(Vec<(JavaString, BTreeSet<CodeOffset>)>);

impl Probes {
    /// `looks` has the offset of each look at a flag, with a package that the flag stands for.
    pub(super) fn of(code: &Code<'_>, looks: &[(CodeOffset, JavaString)]) -> Self {
        let mut untaken = BTreeMap::<_, HashSet<_>>::new();
        for (offset, package) in looks {
            let Some(test) = after(code, *offset).next() else { continue };
            if let Some((_, present)) = sides(&test).filter(|(no, yes)| no != yes) {
                untaken.entry(package).or_default().insert((test.offset, present));
            }
        }
        let without = |(package, untaken): (&JavaString, HashSet<_>)| {
            (package.clone(), live(code, |from, to| !untaken.contains(&(from.offset, to))))
        };
        Self(untaken.into_iter().map(without).collect())
    }

    pub(super) fn at(&self, offset: CodeOffset) -> Flags {
        Flags::new(
            self.0.iter().filter(|it| !it.1.contains(&offset)).map(|it| it.0.clone()).collect(),
        )
    }

    pub(super) fn into_packages(self) -> Vec<JavaString> {
        self.0.into_iter().map(|it| it.0).collect()
    }
}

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
                class_name(text).filter(|name| {
                    self.is_asked_for(&code, pool, site.offset)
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

    /// Whether the text that is loaded here may be the name of a class to try.
    fn is_asked_for(&self, code: &Code<'_>, pool: Pool<'_>, offset: CodeOffset) -> bool {
        let is_of_jdk = |it: &MemberRef<'_>| {
            matches!(self.classes.world.find(Loader::Jdk, it.class), Ok(Some(_)))
        };
        // Such as the name of a property.
        let is_other_text = |it: MemberRef<'_>| {
            it.descriptor.as_bytes().starts_with(b"(Ljava/lang/String;")
                && !LOOK_UPS.iter().any(|&name| it.name == name)
                && is_of_jdk(&it)
        };
        // As in `isPresent("a.B", loader)`, the test may have a handler of its own.
        let is_test = |it: Instruction<'_>| {
            it.opcode == Opcode::Invokestatic
                && callee(pool, &it)
                    .is_some_and(|it| it.descriptor.as_bytes().ends_with(b")Z") && !is_of_jdk(&it))
        };
        !after(code, offset).next().and_then(|it| callee(pool, &it)).is_some_and(is_other_text)
            && (after(code, offset).take(3).any(is_test) || is_tried(code, pool, offset))
    }
}

/// The internal name for a text such as `a.b.C`, and not for one such as `a.b.enabled`.
fn class_name(text: JavaStr<'_>) -> Option<JavaString> {
    let text = text.to_string_lossy();
    let is_name = text.rsplit_once('.')?.1.starts_with(char::is_uppercase) && !text.contains(' ');
    is_name.then(|| text.replace('.', "/").into())
}
