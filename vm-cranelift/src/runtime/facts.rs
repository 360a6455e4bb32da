//! What is known of a value when its method is compiled.

use vm_classfile::descriptor::ValueKind;

use crate::{Address, ClassWord};

/// A value that is the same each time the code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Constant {
    /// Also a `boolean`, `byte`, `char` or `short`.
    Int(i32),
    /// A `long`.
    Long(i64),
    /// A `float`, by its bits.
    Float(u32),
    /// A `double`, by its bits.
    Double(u64),
    /// `null`.
    Null,
    /// The object in the root at this address. That is not null, and only the collector changes it.
    Object(Address),
}

impl Constant {
    pub(crate) fn kind(self) -> ValueKind {
        match self {
            Self::Int(_) => ValueKind::Int,
            Self::Long(_) => ValueKind::Long,
            Self::Float(_) => ValueKind::Float,
            Self::Double(_) => ValueKind::Double,
            Self::Null | Self::Object(_) => ValueKind::Reference,
        }
    }
}

/// What the compiler has learnt of an [operand](crate::Use::operands). The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Facts {
    /// Its value.
    pub constant: Option<Constant>,
    /// Unless it is null, it is an instance of this class or interface.
    pub class: Option<ClassWord>,
    /// Whether it is of that very [`class`](Self::class), and of no subclass.
    pub is_exact: bool,
    /// Whether it is an object.
    pub is_not_null: bool,
    /// Whether it was passed to the code, so that its class was loaded before that was entered.
    ///
    /// A VM may call the only implementation of a method on such a receiver without a guard. When
    /// it loads another, it is enough that the code is not entered again.
    pub is_argument: bool,
}

impl Facts {
    /// What holds for a value that is one or the other.
    pub(crate) fn or(self, other: Self) -> Self {
        let is_null = |it: Self| it.constant == Some(Constant::Null);
        let (class, is_exact) = match (self.class, other.class) {
            (class, _) if is_null(other) => (class, self.is_exact),
            (_, class) if is_null(self) => (class, other.is_exact),
            (one, another) if one == another => (one, self.is_exact && other.is_exact),
            _ => (None, false),
        };
        Self {
            constant: self.constant.filter(|_| self.constant == other.constant),
            class,
            is_exact,
            is_not_null: self.is_not_null && other.is_not_null,
            is_argument: self.is_argument && other.is_argument,
        }
    }
}

impl From<Constant> for Facts {
    fn from(constant: Constant) -> Self {
        let is_not_null = matches!(constant, Constant::Object(_));
        Self { constant: Some(constant), is_not_null, ..Self::default() }
    }
}
