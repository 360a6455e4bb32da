//! What the finished code's tables are made from.

use cranelift_codegen::ir::{StackSlot, TrapCode};

use crate::code::{Inlining, Site};
use crate::exit::Exits;
use crate::{Helper, Symbol};

/// What the translator notes for the finished code.
pub(crate) struct Tables {
    /// The source location of a call or a check is its position here. Return offsets are not set.
    pub(crate) sites: Vec<Site>,
    /// Runs of homes.
    pub(crate) roots: Vec<Home>,
    /// What each of the function's imports stands for.
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) frame: StackSlot,
    pub(crate) inlinings: Vec<Inlining>,
    /// Their offsets are from the first home.
    pub(crate) exits: Exits,
}

impl Tables {
    pub(super) fn new(frame: StackSlot) -> Self {
        Self {
            sites: Vec::new(),
            roots: Vec::new(),
            symbols: Vec::new(),
            frame,
            inlinings: Vec::new(),
            exits: Exits::default(),
        }
    }
}

/// A word of the frame, by its number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Home(pub(super) u32);

impl Home {
    /// That of a synchronized method's object.
    pub(crate) const MONITOR: Self = Self(0);

    /// Where handlers expect a local.
    pub(super) fn of_local(number: usize) -> Self {
        Self(1 + number as u32)
    }

    /// The bytes from the first home.
    pub(crate) fn offset(self) -> i32 {
        8 * self.0 as i32
    }
}

/// A test for zero that Cranelift compiles as a trap, and that then becomes a call.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    NotNull,
    Divisor,
}

impl Check {
    pub(super) fn code(self) -> TrapCode {
        match self {
            Self::NotNull => TrapCode::unwrap_user(2),
            Self::Divisor => TrapCode::unwrap_user(3),
        }
    }

    /// What to call in place of a trap. Cranelift's own traps are never reached.
    pub(crate) fn helper_for(code: TrapCode) -> Option<Helper> {
        match code {
            _ if code == Self::NotNull.code() => Some(Helper::ThrowNullPointer),
            _ if code == Self::Divisor.code() => Some(Helper::ThrowDivisionByZero),
            _ => None,
        }
    }
}
