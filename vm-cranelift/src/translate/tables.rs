//! What the finished code's tables are made from.

use cranelift_codegen::ir::{StackSlot, TrapCode};

use crate::code::Site;
use crate::{Helper, Symbol};

/// What the translator notes for the finished code.
pub(crate) struct Tables {
    /// The source location of a call or a check is its position here. Return offsets are not set.
    pub(crate) sites: Vec<Site>,
    /// Runs of homes.
    pub(crate) roots: Vec<u32>,
    /// What each of the function's imports stands for.
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) frame: StackSlot,
    /// The home of a synchronized method's object.
    pub(crate) monitor: u32,
}

impl Tables {
    pub(super) fn new(frame: StackSlot) -> Self {
        Self { sites: Vec::new(), roots: Vec::new(), symbols: Vec::new(), frame, monitor: 0 }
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
