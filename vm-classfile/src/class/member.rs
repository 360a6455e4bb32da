//! Fields and methods (JVMS 4.5, 4.6).

use core::fmt;

use super::ClassFile;
use super::scan::MemberSlot;
use crate::attribute::{Attribute, Attributes, Code};
use crate::{AccessFlags, Error, JavaStr, PoolIndex};

macro_rules! member {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            class: &'a ClassFile<'a>,
            slot: &'a MemberSlot,
            position: u16,
        }

        impl<'a> $name<'a> {
            /// The class that declares it.
            #[inline]
            pub fn class(self) -> &'a ClassFile<'a> {
                self.class
            }

            /// Its position among the class's members of this kind, from 0.
            #[inline]
            pub fn position(self) -> usize {
                self.position.into()
            }

            /// Its name.
            #[inline]
            pub fn name(self) -> JavaStr<'a> {
                self.class.pool().text(self.slot.name)
            }

            /// The `Utf8` constant of its name.
            #[inline]
            pub fn name_index(self) -> PoolIndex {
                self.slot.name
            }

            /// Its descriptor.
            #[inline]
            pub fn descriptor(self) -> JavaStr<'a> {
                self.class.pool().text(self.slot.descriptor)
            }

            /// The `Utf8` constant of its descriptor.
            #[inline]
            pub fn descriptor_index(self) -> PoolIndex {
                self.slot.descriptor
            }

            /// Its attributes.
            #[inline]
            pub fn attributes(self) -> Attributes<'a> {
                Attributes::at(self.class.pool(), self.slot.attributes as usize)
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut out = out.debug_tuple(stringify!($name));
                out.field(&self.name()).field(&self.descriptor()).finish()
            }
        }
    };
}

member! {
    /// A field that a class declares.
    Field
}

member! {
    /// A method that a class declares.
    Method
}

impl<'a> Field<'a> {
    #[inline]
    pub(super) fn new(class: &'a ClassFile<'a>, position: u16) -> Self {
        Self { class, slot: &class.index.members[usize::from(position)], position }
    }

    /// Its access flags.
    #[inline]
    pub fn flags(self) -> AccessFlags {
        self.slot.flags
    }
}

impl<'a> Method<'a> {
    #[inline]
    pub(super) fn new(class: &'a ClassFile<'a>, position: u16) -> Self {
        let at = usize::from(class.index.field_count) + usize::from(position);
        Self { class, slot: &class.index.members[at], position }
    }

    /// The flags that a VM goes by. They differ from the [stored](Self::raw_flags) ones in that
    /// `<clinit>` is static and nothing else (JVMS 4.6).
    #[inline]
    pub fn flags(self) -> AccessFlags {
        if self.is_class_initializer() { AccessFlags::STATIC } else { self.slot.flags }
    }

    /// Its access flags as the file has them.
    #[inline]
    pub fn raw_flags(self) -> AccessFlags {
        self.slot.flags
    }

    /// Whether it is named `<init>`.
    #[inline]
    pub fn is_constructor(self) -> bool {
        self.name() == "<init>"
    }

    /// Whether it is named `<clinit>`.
    #[inline]
    pub fn is_class_initializer(self) -> bool {
        self.name() == "<clinit>"
    }

    /// Its body. Abstract and native methods have none.
    #[inline]
    pub fn code(self) -> Option<Code<'a>> {
        Code::read(self.code_attribute()?)
    }

    #[inline]
    pub(super) fn code_attribute(self) -> Option<Attribute<'a>> {
        let header = self.slot.code as usize;
        if header == 0 { None } else { Attribute::at(self.class.pool(), header) }
    }

    /// Says that an error arose in this method.
    #[cold]
    pub(crate) fn blame(self, error: Error) -> Error {
        error.in_class(self.class.name()).in_method(self.name(), self.descriptor())
    }
}
