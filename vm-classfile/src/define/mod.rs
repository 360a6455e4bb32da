//! Defining a class (JVMS 5.3.5): its version, name and format, then its supertypes.
//!
//! A [`Definition`] has every rule, and leaves the loading to its driver: it asks for a supertype,
//! and is handed it. So it never recurses, locks or waits, and a driver may keep a stack of them,
//! run `loadClass` in between, or block for another thread. [`Loader`](crate::Loader) is the
//! simplest driver.
//!
//! ```
//! use vm_classfile::define::Definition;
//! use vm_classfile::format::FormatChecker;
//! use vm_classfile::{Bytes, Failure, Hierarchy, JavaStr, Options, OwnedClass};
//!
//! /// What a VM's loader can do, besides answering questions about its classes.
//! trait Vm: Hierarchy {
//!     /// Gives `define::circularity(name)` if that class is itself waiting in `define`.
//!     fn load_class(&mut self, name: JavaStr<'_>) -> Result<Self::Class, Self::Error>;
//!     fn allocate(
//!         &mut self,
//!         file: OwnedClass,
//!         superclass: Option<&Self::Class>,
//!         interfaces: &[Self::Class],
//!     ) -> Self::Class;
//! }
//!
//! fn define<V: Vm>(vm: &mut V, name: JavaStr<'_>, bytes: Bytes) -> Result<V::Class, Failure<V::Error>> {
//!     let checker = &mut FormatChecker::new();
//!     let mut definition = Definition::start_owned(checker, bytes, Some(name), Options::new());
//!     while let Some(name) = definition.needs() {
//!         let supertype = vm.load_class(name).map_err(Failure::Vm)?;
//!         definition.resume(vm, supertype)?;
//!     }
//!     definition.finish(vm, |vm, it| Ok(vm.allocate(it.owned_file(), it.superclass(), it.interfaces())))
//! }
//! ```

// Lowest first: the rules, then the steps that apply them in order.
mod supertypes;
mod outline;
mod definition;

pub use self::definition::{Definition, circularity};
pub use self::outline::Outline;
pub use self::supertypes::check_supertypes;
