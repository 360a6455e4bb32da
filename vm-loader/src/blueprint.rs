//! What is known of a class before it exists.

use vm_classfile::descriptor::Primitive;
use vm_classfile::link::ClassLayout;
use vm_classfile::module::ModuleId;
use vm_classfile::{JavaStr, OwnedClass};

/// The sorts of classes. `C` is a [`Class`](crate::Class).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind<C> {
    /// A class or an interface that its loader finds by name.
    Named,
    /// One that nobody finds by name (JEP 371).
    Hidden {
        /// Whether it lives for as long as its loader does.
        strong: bool,
    },
    /// An array class.
    Array {
        /// The type of its elements.
        component: C,
    },
    /// A primitive type, or `void`.
    Primitive(Option<Primitive>),
}

/// What a VM makes its [data](crate::Vm::class_data) for a class from. `C` is a
/// [`Class`](crate::Class), and `L` a [`Loader`](crate::Loader).
#[derive(Debug)]
#[non_exhaustive]
pub struct Blueprint<'a, C, L> {
    /// Its internal name.
    pub name: JavaStr<'a>,
    /// Its sort.
    pub kind: Kind<C>,
    /// Its file, unless it is an array class or a primitive type.
    pub file: Option<&'a OwnedClass>,
    /// Its defining loader.
    pub loader: L,
    /// Its module.
    pub module: ModuleId,
    /// Its direct superclass.
    pub superclass: Option<C>,
    /// Where its fields lie.
    pub layout: &'a ClassLayout,
}
