//! The types that JNI tells apart, and how each fills a word.

use vm_classfile::descriptor::{FieldType, Primitive};

/// The type of an argument, a result or a field.
///
/// Every value travels as a `u64`. A `boolean` is 0 or 1, a `char` and the bits of a `float` are
/// extended with zeros, and the other integers with their sign. Null and `void` are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the cases are Java's")]
pub enum Kind {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
    Void,
}

impl Kind {
    /// The kind of a type. `None` is `void`, as in a method descriptor's result.
    #[inline]
    pub const fn of(java_type: Option<FieldType<'_>>) -> Self {
        match java_type {
            None => Self::Void,
            Some(FieldType::Object(_) | FieldType::Array(_)) => Self::Reference,
            Some(FieldType::Primitive(primitive)) => match primitive {
                Primitive::Boolean => Self::Boolean,
                Primitive::Byte => Self::Byte,
                Primitive::Char => Self::Char,
                Primitive::Short => Self::Short,
                Primitive::Int => Self::Int,
                Primitive::Long => Self::Long,
                Primitive::Float => Self::Float,
                Primitive::Double => Self::Double,
            },
        }
    }

    /// The value in a register, whose upper bits C leaves undefined.
    ///
    /// ```
    /// # use vm_jni::Kind;
    /// assert_eq!(Kind::Byte.narrow(0x12ff) as i64, -1);
    /// assert_eq!([2, 0x100].map(|bits| Kind::Boolean.narrow(bits)), [1, 0]);
    /// ```
    #[inline]
    pub const fn narrow(self, bits: u64) -> u64 {
        match self {
            Self::Boolean => (bits as u8 != 0) as u64,
            Self::Byte => bits as i8 as u64,
            Self::Char => bits as u16 as u64,
            Self::Short => bits as i16 as u64,
            Self::Int => bits as i32 as u64,
            Self::Float => bits as u32 as u64,
            Self::Long | Self::Double | Self::Reference => bits,
            Self::Void => 0,
        }
    }

    pub(crate) const fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}
