//! Verification types (JVMS 4.10.1.2), each in one word.

use crate::descriptor::{Primitive, ValueKind};

/// The array dimensions are in the top byte. Below them is a constant, an offset in the code, or
/// the number of a class name. The ranges are ordered so that each common test is one comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Type(pub u32);

/// A class, by the number of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ClassName(pub u32);

const RETURN_ADDRESSES: u32 = 0x1_0000;
const UNINITIALIZED: u32 = 0x2_0000;
const CLASSES: u32 = 0x3_0001;
const ONE_DIMENSION: u32 = 1 << 24;

impl Type {
    pub const TOP: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const FLOAT: Self = Self(2);
    /// The result of a method that has none.
    pub const VOID: Self = Self(3);
    // Each is followed by its second half.
    pub const LONG: Self = Self(4);
    pub const DOUBLE: Self = Self(6);
    // These four occur only as the elements of arrays.
    pub const BOOLEAN: Self = Self(8);
    pub const BYTE: Self = Self(9);
    pub const CHAR: Self = Self(10);
    pub const SHORT: Self = Self(11);
    /// No code has this offset.
    pub const UNINITIALIZED_THIS: Self = Self::uninitialized(0xffff);
    pub const NULL: Self = Self(CLASSES - 1);

    // In the order of `names::WELL_KNOWN`.
    pub const OBJECT: Self = Self::class(ClassName(0));
    pub const STRING: Self = Self::class(ClassName(1));
    pub const CLASS: Self = Self::class(ClassName(2));
    pub const THROWABLE: Self = Self::class(ClassName(3));
    pub const METHOD_HANDLE: Self = Self::class(ClassName(4));
    pub const METHOD_TYPE: Self = Self::class(ClassName(5));
    pub const CLONEABLE: Self = Self::class(ClassName(6));
    pub const SERIALIZABLE: Self = Self::class(ClassName(7));

    pub const MAX_DIMENSIONS: u32 = 255;
    pub const MAX_CLASSES: usize = (ONE_DIMENSION - CLASSES) as usize;

    pub const fn class(name: ClassName) -> Self {
        Self(CLASSES + name.0)
    }

    /// What the `new` at this offset makes.
    pub const fn uninitialized(offset: usize) -> Self {
        Self(UNINITIALIZED + offset as u32)
    }

    /// What a `jsr` to this offset pushes.
    pub const fn return_address(subroutine: usize) -> Self {
        Self(RETURN_ADDRESSES + subroutine as u32)
    }

    /// A primitive as the element of an array.
    pub const fn element_of(primitive: Primitive) -> Self {
        match primitive {
            Primitive::Boolean => Self::BOOLEAN,
            Primitive::Byte => Self::BYTE,
            Primitive::Char => Self::CHAR,
            Primitive::Short => Self::SHORT,
            other => Self::of_kind(other.kind()),
        }
    }

    /// The widest type of a kind.
    pub const fn of_kind(kind: ValueKind) -> Self {
        match kind {
            ValueKind::Int => Self::INT,
            ValueKind::Long => Self::LONG,
            ValueKind::Float => Self::FLOAT,
            ValueKind::Double => Self::DOUBLE,
            ValueKind::Reference => Self::OBJECT,
        }
    }

    /// `null`, an initialised object or an array.
    pub const fn is_reference(self) -> bool {
        self.0 >= Self::NULL.0
    }

    pub const fn is_reference_or_uninitialized(self) -> bool {
        self.0 >= UNINITIALIZED
    }

    /// The offset of the `new` that made it.
    pub fn allocation_site(self) -> Option<usize> {
        (UNINITIALIZED..Self::UNINITIALIZED_THIS.0)
            .contains(&self.0)
            .then(|| (self.0 - UNINITIALIZED) as usize)
    }

    /// The offset of the subroutine from which this address returns.
    pub fn subroutine(self) -> Option<usize> {
        (RETURN_ADDRESSES..UNINITIALIZED)
            .contains(&self.0)
            .then(|| (self.0 - RETURN_ADDRESSES) as usize)
    }

    /// The name, if this is a class or an interface.
    pub fn class_name(self) -> Option<ClassName> {
        (CLASSES..ONE_DIMENSION).contains(&self.0).then(|| ClassName(self.0 - CLASSES))
    }

    /// The first half of a `long` or a `double`.
    pub const fn is_wide(self) -> bool {
        self.0 | 2 == Self::DOUBLE.0
    }

    /// The second half of a `long` or a `double`.
    pub const fn is_high_half(self) -> bool {
        self.0 | 2 == Self::DOUBLE.high_half().0
    }

    /// What follows this wide type.
    pub const fn high_half(self) -> Self {
        Self(self.0 + 1)
    }

    pub const fn dimensions(self) -> u32 {
        self.0 / ONE_DIMENSION
    }

    pub const fn is_array(self) -> bool {
        self.0 >= ONE_DIMENSION
    }

    /// An array whose components are references.
    pub const fn is_array_of_references(self) -> bool {
        self.0 >= ONE_DIMENSION + CLASSES
    }

    pub const fn element(self) -> Self {
        Self(self.0 % ONE_DIMENSION)
    }

    pub const fn with_dimensions(self, dimensions: u32) -> Self {
        Self(self.element().0 + dimensions * ONE_DIMENSION)
    }

    /// What this array holds.
    pub const fn component(self) -> Self {
        Self(self.0 - ONE_DIMENSION)
    }

    /// Whether every array implements it.
    pub fn is_array_interface(self) -> bool {
        self == Self::CLONEABLE || self == Self::SERIALIZABLE
    }
}
