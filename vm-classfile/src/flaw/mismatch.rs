//! A type that a verifier found, and the one that it needed.

use alloc::string::ToString;
use core::fmt;

use crate::{CodeOffset, JavaString, PoolIndex};

/// A verification type that outlives the verifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TypeName {
    Top,
    Void,
    Int,
    Float,
    Long,
    Double,
    LongHalf,
    DoubleHalf,
    Null,
    UninitializedThis,
    Uninitialized(CodeOffset),
    ReturnAddress,
    /// A class or an array, named as in a `Class` constant.
    Object(JavaString),
}

impl TypeName {
    /// `null`, an initialised object or an array.
    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Null | Self::Object(_))
    }

    pub fn is_uninitialized(&self) -> bool {
        matches!(self, Self::UninitializedThis | Self::Uninitialized(_))
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Top => "an unusable value",
            Self::Void => "void",
            Self::Int => "int",
            Self::Float => "float",
            // The second half of a value is on top of the stack, and stands for the value.
            Self::Long | Self::LongHalf => "long",
            Self::Double | Self::DoubleHalf => "double",
            Self::Null => "null",
            Self::UninitializedThis => "uninitialized this",
            Self::Uninitialized(at) => {
                return write!(out, "the uninitialized object from offset {at}");
            }
            Self::ReturnAddress => "a return address",
            Self::Object(name) => return write_source_name(out, &name.to_string()),
        })
    }
}

/// `int[][]` for `[[I`.
fn write_source_name(out: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
    let element = name.trim_start_matches('[');
    let dimensions = name.len() - element.len();
    out.write_str(match element {
        _ if dimensions == 0 => name,
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "F" => "float",
        "J" => "long",
        "D" => "double",
        class => class.strip_prefix('L').and_then(|it| it.strip_suffix(';')).unwrap_or(class),
    })?;
    (0..dimensions).try_for_each(|_| out.write_str("[]"))
}

/// What would have fitted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Type(TypeName),
    Reference,
    Initialized,
    Uninitialized,
    Array,
    ReturnAddress,
}

impl fmt::Display for Wanted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Type(ty) => return ty.fmt(out),
            Self::Reference => "a reference",
            Self::Initialized => "an initialized reference",
            Self::Uninitialized => "an uninitialized object",
            Self::Array => "an array",
            Self::ReturnAddress => "a return address",
        })
    }
}

/// What a value on the stack is to its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Plain,
    Array,
    Argument,
    Receiver,
    /// Of `invokespecial`, which must be of the calling class.
    OwnReceiver,
    FieldValue,
    Result,
}

/// How execution gets to a declared frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrival {
    Fall,
    Jump,
    Throw,
}

/// Where a type was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    Stack(Operand, usize),
    /// On the stack, where a `long` or a `double` should end, with what lies below.
    SecondHalf(usize, Option<TypeName>),
    /// `is_set` unless the value would lie past the last local that holds anything.
    Local {
        slot: usize,
        is_set: bool,
    },
    ProtectedReceiver(JavaString, usize),
    /// The class of a constructor that is called on `this`.
    OwnConstructor,
    /// The class of a constructor that is called on what a `new` of this constant made.
    Constructor(PoolIndex),
    CatchType(PoolIndex),
    DeclaredLocal(Arrival, usize, usize),
    DeclaredStack(Arrival, usize, usize),
    Merge,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mismatch {
    pub site: Site,
    pub expected: Wanted,
    pub found: TypeName,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.site {
            Site::Stack(Operand::Plain, _) | Site::SecondHalf(..) => {
                write!(out, "wrong type on the stack")
            }
            Site::Stack(Operand::Array, _) => write!(out, "wrong array"),
            Site::Stack(Operand::Argument, _) => write!(out, "wrong argument"),
            Site::Stack(Operand::Receiver | Operand::OwnReceiver, _) => {
                write!(out, "wrong receiver")
            }
            Site::Stack(Operand::FieldValue, _) => write!(out, "wrong value for the field"),
            Site::Stack(Operand::Result, _) => write!(out, "wrong result"),
            Site::Local { slot, .. } => write!(out, "wrong type in local {slot}"),
            Site::ProtectedReceiver(member, _) => write!(out, "{member} is protected"),
            Site::OwnConstructor | Site::Constructor(_) => {
                write!(out, "the constructor of the wrong class is called")
            }
            Site::CatchType(_) => write!(out, "wrong class for a handler"),
            Site::DeclaredLocal(_, target, slot) => {
                write!(out, "local {slot} does not fit the frame at {target}")
            }
            Site::DeclaredStack(_, target, slot) => {
                write!(out, "stack slot {slot} does not fit the frame at {target}")
            }
            Site::Merge => write!(out, "paths meet with different types on the stack"),
        }?;
        write!(out, ": expected {}, found {}", self.expected, self.found)
    }
}
