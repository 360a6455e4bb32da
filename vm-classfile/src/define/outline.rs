//! A class whose supertypes are loaded.

use core::ops::Deref;

use crate::{ClassFile, Method, OwnedClass};

/// A file that has passed the format check.
#[derive(Debug)]
pub(super) enum Parsed<'a> {
    Borrowed(ClassFile<'a>),
    Owned(OwnedClass),
}

impl<'a> Deref for Parsed<'a> {
    type Target = ClassFile<'a>;

    #[inline]
    fn deref(&self) -> &ClassFile<'a> {
        match self {
            Self::Borrowed(file) => file,
            Self::Owned(file) => file,
        }
    }
}

/// What a VM makes its own class from: see [`Definition::finish`](super::Definition::finish).
#[derive(Debug)]
pub struct Outline<'a, C> {
    pub(super) file: &'a Parsed<'a>,
    pub(super) superclass: Option<&'a C>,
    pub(super) interfaces: &'a [C],
}

impl<'a, C> Outline<'a, C> {
    /// The parsed file.
    #[inline]
    pub fn file(&self) -> &'a ClassFile<'a> {
        self.file
    }

    /// The parsed file, to keep. This copies the bytes only if the definition borrows them.
    pub fn owned_file(&self) -> OwnedClass {
        match self.file {
            Parsed::Borrowed(file) => file.clone().into(),
            Parsed::Owned(file) => file.clone(),
        }
    }

    /// The direct superclass, which only `java/lang/Object` lacks.
    #[inline]
    pub fn superclass(&self) -> Option<&'a C> {
        self.superclass
    }

    /// The direct superinterfaces, in the order of the file.
    #[inline]
    pub fn interfaces(&self) -> &'a [C] {
        self.interfaces
    }

    /// Whether its subclasses should get it as their
    /// [`superclass_with_final_methods`](crate::Hierarchy::superclass_with_final_methods).
    pub fn has_final_methods(&self) -> bool {
        let binds = |it: Method<'_>| it.raw_flags().is_final() && !it.raw_flags().is_private();
        self.file.methods().any(binds)
    }
}
