//! Numbers the local variables that a method uses, so that unused ones cost nothing.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::LocalSlot;
use crate::attribute::Code;
use crate::instruction::{Opcode, Operands};

/// Up to this many locals, finding the unused ones is not worth a pass over the code.
const FEW: usize = 256;

/// The local variables that have a column in each frame.
#[derive(Clone, Debug)]
pub(super) enum Columns {
    /// All of this many.
    All(usize),
    /// These, ascending.
    Only(Box<[LocalSlot]>),
}

impl Columns {
    pub(super) fn new(code: &Code<'_>, parameter_slots: usize) -> Self {
        if code.max_locals() <= FEW {
            return Self::All(code.max_locals());
        }
        let mut used: Vec<_> = (0..parameter_slots).collect();
        for instruction in code.instructions().flatten() {
            if let Operands::Local(slot) = instruction.operands {
                used.push(slot.index());
                if matches!(instruction.opcode.general(), Opcode::Lstore | Opcode::Dstore) {
                    used.push(slot.index() + 1);
                }
            }
        }
        used.retain(|&slot| slot < code.max_locals());
        used.sort_unstable();
        used.dedup();
        Self::Only(used.into_iter().map(|slot| LocalSlot(slot as u16)).collect())
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::All(count) => *count,
            Self::Only(slots) => slots.len(),
        }
    }

    /// The column of a local variable.
    #[inline]
    pub(super) fn of(&self, slot: LocalSlot) -> Option<usize> {
        match self {
            Self::All(count) => Some(slot.index()).filter(|column| column < count),
            Self::Only(slots) => slots.binary_search(&slot).ok(),
        }
    }

    /// The local variable in a column.
    #[inline]
    pub(super) fn slot(&self, column: usize) -> LocalSlot {
        match self {
            Self::All(_) => LocalSlot(column as u16),
            Self::Only(slots) => slots[column],
        }
    }
}
