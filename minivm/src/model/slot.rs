//! Java's values, without their types.

use vm_classfile::descriptor::{FieldType, Primitive, ValueKind};

/// Any value. One of 32 bits or less is in the low half, as an `int` or a `float`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(pub u64);

impl Slot {
    /// Also `false`, any zero, and the result of a `void` method.
    pub const NULL: Self = Self(0);

    #[inline]
    pub fn get<T: Scalar>(self) -> T {
        T::from_slot(self)
    }
}

/// The type of a field or of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Storage {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Float,
    Long,
    Double,
    Reference,
}

impl Storage {
    const ALL: [Self; 9] = {
        use Storage::*;
        [Boolean, Byte, Char, Short, Int, Float, Long, Double, Reference]
    };

    #[inline]
    pub fn from_number(number: usize) -> Self {
        Self::ALL[number]
    }

    /// For the descriptor of a field, or of a method's result. `void` has none.
    pub fn of_descriptor(descriptor: &[u8]) -> Option<Self> {
        let first = *descriptor.first().filter(|&&it| it != b'V')?;
        Some(Primitive::from_descriptor(first).map_or(Self::Reference, Self::from))
    }

    pub fn primitive(self) -> Option<Primitive> {
        Primitive::ALL.into_iter().find(|&it| Self::from(it) == self)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        match self {
            Self::Float => ValueKind::Float,
            Self::Long => ValueKind::Long,
            Self::Double => ValueKind::Double,
            Self::Reference => ValueKind::Reference,
            _ => ValueKind::Int,
        }
    }

    #[inline]
    pub const fn size(self) -> usize {
        1 << [0, 0, 1, 1, 2, 2, 3, 3, 3][self as usize]
    }

    /// How many of a frame's slots it takes.
    #[inline]
    pub fn slots(self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }

    /// Cuts an `int` to this type, as a store and a load would.
    #[inline]
    pub fn narrow(self, value: Slot) -> Slot {
        match self {
            Self::Boolean => Slot(value.0 & 1),
            Self::Byte => value.get::<i8>().into(),
            Self::Char => value.get::<u16>().into(),
            Self::Short => value.get::<i16>().into(),
            _ => value,
        }
    }
}

impl From<Primitive> for Storage {
    fn from(primitive: Primitive) -> Self {
        match primitive {
            Primitive::Boolean => Self::Boolean,
            Primitive::Byte => Self::Byte,
            Primitive::Char => Self::Char,
            Primitive::Short => Self::Short,
            Primitive::Int => Self::Int,
            Primitive::Float => Self::Float,
            Primitive::Long => Self::Long,
            Primitive::Double => Self::Double,
        }
    }
}

impl From<FieldType<'_>> for Storage {
    fn from(field: FieldType<'_>) -> Self {
        if let FieldType::Primitive(primitive) = field { primitive.into() } else { Self::Reference }
    }
}

/// The Rust type of one of Java's primitive types.
pub trait Scalar: Copy + Into<Slot> {
    const STORAGE: Storage;

    fn from_slot(slot: Slot) -> Self;
}

macro_rules! scalars {
    ($($rust:ty: $storage:ident, $read:expr, $write:expr;)*) => {$(
        impl Scalar for $rust {
            const STORAGE: Storage = Storage::$storage;

            #[inline(always)]
            fn from_slot(slot: Slot) -> Self {
                $read(slot.0)
            }
        }

        impl From<$rust> for Slot {
            #[inline(always)]
            fn from(value: $rust) -> Self {
                Self($write(value))
            }
        }
    )*};
}

scalars! {
    bool: Boolean, |bits| bits as u8 != 0, u64::from;
    i8: Byte, |bits| bits as i8, |value| value as u32 as u64;
    u16: Char, |bits| bits as u16, u64::from;
    i16: Short, |bits| bits as i16, |value| value as u32 as u64;
    i32: Int, |bits| bits as i32, |value| value as u32 as u64;
    f32: Float, |bits| f32::from_bits(bits as u32), |value| f32::to_bits(value).into();
    i64: Long, |bits| bits as i64, |value| value as u64;
    f64: Double, f64::from_bits, f64::to_bits;
}
