//! Fields and methods (JVMS 4.5, 4.6).

use core::fmt;

use super::ClassFile;
use super::scan::MemberSlot;
use crate::attribute::{Attribute, Attributes, Code};
use crate::{AccessFlags, Error, JavaStr, PoolIndex};

impl ClassFile<'_> {
    /// The fields, in the order of the file.
    #[inline]
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<'_>> + DoubleEndedIterator + Clone {
        let slots = self.index.fields.iter().enumerate();
        slots.map(|(position, slot)| Field { class: self, slot, position: position as u16 })
    }

    /// The methods, in the order of the file.
    #[inline]
    pub fn methods(
        &self,
    ) -> impl ExactSizeIterator<Item = Method<'_>> + DoubleEndedIterator + Clone {
        let slots = self.index.methods.iter().enumerate();
        slots.map(|(position, slot)| Method { class: self, slot, position: position as u16 })
    }

    /// The field at a position, in O(1).
    #[inline]
    pub fn field(&self, position: usize) -> Option<Field<'_>> {
        let slot = self.index.fields.get(position)?;
        Some(Field { class: self, slot, position: position as u16 })
    }

    /// The method at a position, in O(1).
    #[inline]
    pub fn method(&self, position: usize) -> Option<Method<'_>> {
        let slot = self.index.methods.get(position)?;
        Some(Method { class: self, slot, position: position as u16 })
    }

    /// Searches the fields that this class declares. The text is compared as modified UTF-8.
    pub fn find_field(
        &self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> Option<Field<'_>> {
        let (name, descriptor) = (JavaStr::new(name.as_ref()), JavaStr::new(descriptor.as_ref()));
        self.fields().find(|field| field.name() == name && field.descriptor() == descriptor)
    }

    /// Searches the methods that this class declares. The text is compared as modified UTF-8.
    pub fn find_method(
        &self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> Option<Method<'_>> {
        let (name, descriptor) = (JavaStr::new(name.as_ref()), JavaStr::new(descriptor.as_ref()));
        self.methods().find(|method| method.name() == name && method.descriptor() == descriptor)
    }
}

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
    /// Its access flags.
    #[inline]
    pub fn flags(self) -> AccessFlags {
        self.slot.flags
    }
}

impl<'a> Method<'a> {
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
