//! The parts that messages share.

use hashbrown::HashSet;
use vm_classfile::descriptor::{FieldType, MethodDescriptor};
use vm_classfile::module::Denial;
use vm_classfile::{Hierarchy, JavaStr};

use crate::handle::Class;
use crate::options::Role;
use crate::registry::Registry;
use crate::vm::Vm;

impl<V: Vm> Registry<V> {
    /// Says where two classes are from, as the message of a `ClassCastException` does in brackets:
    /// `a.B and a.C are in unnamed module of loader 'app'`.
    pub fn places(&self, a: Class<V>, b: Class<V>) -> String {
        match a.module() == b.module() {
            true => format!("{a} and {b} are in {}", self.home(b)),
            false => format!("{}; {}", self.place(a), self.place(b)),
        }
    }

    pub(super) fn place(&self, class: Class<V>) -> String {
        format!("{class} is in {}", self.home(class))
    }

    pub(super) fn place_with_parent(&self, class: Class<V>) -> String {
        match class.loader().parent().filter(|_| class.loader().role() == Role::Custom) {
            Some(parent) => format!("{}, parent loader {parent}", self.place(class)),
            None => self.place(class),
        }
    }

    fn home(&self, class: Class<V>) -> String {
        let (module, loader) = (class.module(), class.loader());
        let Some(name) = self.module_name(module) else {
            return format!("unnamed module of loader {loader}");
        };
        let is_jdks = |prefix: &str| {
            loader.role() != Role::Custom && name.as_bytes().starts_with(prefix.as_bytes())
        };
        let is_fixed = is_jdks("java.") || is_jdks("jdk.") && loader.is_privileged();
        match self.module_version(module).filter(|_| !is_fixed) {
            Some(version) => format!("module {name}@{version} of loader {loader}"),
            None => format!("module {name} of loader {loader}"),
        }
    }

    /// Why the modules keep `user` from a public class.
    pub(super) fn denial(&self, user: Class<V>, class: Class<V>) -> String {
        let [from, to] = [user, class].map(|class| match self.module_name(class.module()) {
            Some(name) => format!("module {name}"),
            None => format!("unnamed module @{:#x}", class.loader().unnamed_module_hash()),
        });
        let why = match self.modules().check_access(user, class) {
            Err(Denial::NotRead) => format!("{from} does not read {to}"),
            _ => format!("{to} does not export {} to {from}", class.name().package().to_dotted()),
        };
        format!("class {user} (in {from}) cannot access class {class} (in {to}) because {why}")
    }

    /// A class, or its nearest supertype, by the name that an error of `vm-classfile` has for it.
    pub(super) fn supertype_named(&self, class: Class<V>, name: JavaStr<'_>) -> Option<Class<V>> {
        let classes = self.hierarchy();
        all_supertypes(class).find(|it| classes.name(it) == name)
    }
}

/// A class and its superclasses, and then each superinterface once.
pub(super) fn all_supertypes<V: Vm>(class: Class<V>) -> impl Iterator<Item = Class<V>> {
    let (mut found, mut seen, mut done) = (Vec::from_iter(class.ancestry()), HashSet::new(), 0);
    std::iter::from_fn(move || {
        let next = *found.get(done)?;
        found.extend(next.interfaces().iter().filter(|&&it| seen.insert(it)));
        done += 1;
        Some(next)
    })
}

pub(super) fn sort_of<V: Vm>(class: Class<V>) -> &'static str {
    match (class.is_interface(), class.flags().is_abstract()) {
        (true, _) => "interface",
        (_, true) => "abstract class",
        _ => "class",
    }
}

/// A method as source code declares it: `int a.Shape.area(double)`.
pub(super) fn signature(name: impl std::fmt::Display, descriptor: JavaStr<'_>) -> String {
    let method = MethodDescriptor::parse(descriptor);
    method.map_or_else(|_| format!("{name}{descriptor}"), |it| it.declaration(&name).to_string())
}

/// A field as source code declares it: `int sides`.
pub(super) fn declaration(name: JavaStr<'_>, descriptor: JavaStr<'_>) -> String {
    FieldType::parse(descriptor).map_or_else(|_| name.to_string(), |of| format!("{of} {name}"))
}
