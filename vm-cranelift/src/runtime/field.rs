//! Where a field lies.

use crate::{Address, ClassWord, FieldOffset};

/// A class that may not be initialised yet when an instruction needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initialization {
    pub(crate) class: ClassWord,
    pub(crate) flag: Address,
}

impl Initialization {
    /// While the byte at the address `flag` is 0, the code calls [`Helper::Initialize`](crate::Helper::Initialize) with the
    /// word `class`. The byte is read with acquire ordering.
    pub fn new(class: ClassWord, flag: Address) -> Self {
        Self { class, flag }
    }
}

/// A resolved field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Field {
    pub(crate) position: Position,
    pub(crate) is_volatile: bool,
    pub(crate) initialization: Option<Initialization>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Instance(FieldOffset),
    Static(Address),
}

impl Field {
    /// An instance field.
    pub fn at_offset(offset: impl Into<FieldOffset>) -> Self {
        Self::at(Position::Instance(offset.into()))
    }

    /// A static field, which never moves from this address.
    pub fn at_address(address: Address) -> Self {
        Self::at(Position::Static(address))
    }

    /// Makes each access sequentially consistent.
    pub fn volatile(mut self, is_volatile: bool) -> Self {
        self.is_volatile = is_volatile;
        self
    }

    /// Has a class initialised before the access.
    pub fn after(mut self, initialization: impl Into<Option<Initialization>>) -> Self {
        self.initialization = initialization.into();
        self
    }

    fn at(position: Position) -> Self {
        Self { position, is_volatile: false, initialization: None }
    }
}
