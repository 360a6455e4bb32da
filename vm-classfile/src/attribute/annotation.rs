//! Annotations (JVMS 4.7.16 to 4.7.22).

use super::List;
use super::list::records;
use crate::descriptor::Primitive;
use crate::reader::{Decode, Reader};
use crate::{CodeOffset, LocalSlot, PoolIndex};

records! {
    /// An annotation.
    pub struct Annotation<'a> {
        /// The field descriptor of its type.
        pub descriptor: PoolIndex,
        /// The values that it states.
        pub elements: List<'a, ElementPair<'a>>,
    }

    /// `name = value` in an annotation.
    pub struct ElementPair<'a> {
        /// The element's name.
        pub name: PoolIndex,
        /// Its value.
        pub value: ElementValue<'a>,
    }

    /// A stretch of code in which an annotated local variable is live.
    #[derive(Copy, PartialEq, Eq)]
    pub struct LocalRange {
        /// Where it starts.
        pub start: CodeOffset,
        /// Its length in bytes.
        pub length: u16,
        /// Where the frame holds the variable.
        pub slot: LocalSlot,
    }

    /// A step into a type, towards the part that is annotated.
    #[derive(Copy, PartialEq, Eq)]
    pub struct TypePathStep {
        /// 0 into an array, 1 into a nested type, 2 onto a wildcard's bound, 3 onto a type argument.
        pub kind: u8,
        /// Which type argument, if `kind` is 3.
        pub argument: u8,
    }
}

/// The value of an annotation's element.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ElementValue<'a> {
    /// A primitive of this type, with its constant.
    Primitive(Primitive, PoolIndex),
    /// A string, as a `Utf8` constant.
    String(PoolIndex),
    /// An enum constant.
    Enum {
        /// The field descriptor of the enum.
        descriptor: PoolIndex,
        /// The constant's name.
        name: PoolIndex,
    },
    /// A class literal, as a descriptor or `V` in a `Utf8` constant.
    Class(PoolIndex),
    /// Another annotation.
    Annotation(Annotation<'a>),
    /// An array of values.
    Array(List<'a, ElementValue<'a>>),
}

impl<'a> Decode<'a> for ElementValue<'a> {
    fn decode(reader: &mut Reader<'a>) -> Option<Self> {
        Some(match reader.u8()? {
            b's' => Self::String(reader.read()?),
            b'e' => Self::Enum { descriptor: reader.read()?, name: reader.read()? },
            b'c' => Self::Class(reader.read()?),
            b'@' => Self::Annotation(reader.read()?),
            b'[' => Self::Array(reader.read()?),
            letter => Self::Primitive(Primitive::from_descriptor(letter)?, reader.read()?),
        })
    }
}

/// An annotation on a use of a type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TypeAnnotation<'a> {
    /// The kind of place, as numbered in JVMS tables 4.7.20-A to C.
    pub target_type: u8,
    /// Which place of that kind.
    pub target: AnnotationTarget<'a>,
    /// The way from the type at that place to the part that is annotated.
    pub path: List<'a, TypePathStep>,
    /// The annotation.
    pub annotation: Annotation<'a>,
}

/// Which type a [`TypeAnnotation`] is on (JVMS 4.7.20.1). Positions count from 0.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AnnotationTarget<'a> {
    /// A type parameter, by position.
    TypeParameter(u8),
    /// A superinterface by position, or the superclass if 65535.
    Supertype(u16),
    /// A bound of a type parameter.
    TypeParameterBound {
        /// The type parameter's position.
        parameter: u8,
        /// The bound's position.
        bound: u8,
    },
    /// A field's type, a result or a receiver.
    Empty,
    /// A formal parameter, by position.
    FormalParameter(u8),
    /// A type in the `throws` clause, by position.
    Throws(u16),
    /// A local variable or a resource.
    LocalVariable(List<'a, LocalRange>),
    /// An exception parameter, by the position of its handler.
    Catch(u16),
    /// `instanceof`, `new` or a method reference, by its instruction.
    Offset(CodeOffset),
    /// A type in a cast, or a type argument of a call.
    TypeArgument {
        /// The instruction.
        offset: CodeOffset,
        /// The type's position.
        argument: u8,
    },
}

impl<'a> Decode<'a> for TypeAnnotation<'a> {
    fn decode(reader: &mut Reader<'a>) -> Option<Self> {
        use AnnotationTarget as Target;
        let target_type = reader.u8()?;
        let target = match target_type {
            0x00 | 0x01 => Target::TypeParameter(reader.read()?),
            0x10 => Target::Supertype(reader.read()?),
            0x11 | 0x12 => {
                Target::TypeParameterBound { parameter: reader.u8()?, bound: reader.u8()? }
            }
            0x13..=0x15 => Target::Empty,
            0x16 => Target::FormalParameter(reader.read()?),
            0x17 => Target::Throws(reader.read()?),
            0x40 | 0x41 => Target::LocalVariable(reader.read()?),
            0x42 => Target::Catch(reader.read()?),
            0x43..=0x46 => Target::Offset(reader.read()?),
            0x47..=0x4b => Target::TypeArgument { offset: reader.read()?, argument: reader.u8()? },
            _ => return None,
        };
        Some(Self { target_type, target, path: reader.short_list()?, annotation: reader.read()? })
    }
}
