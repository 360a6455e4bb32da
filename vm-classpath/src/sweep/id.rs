//! The handle of a class.

use std::num::NonZeroU32;

/// One copy of one class in a sweep. The value for a class may differ from run to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(NonZeroU32);

impl ClassId {
    pub(super) fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// A small number, for a table of the backend's.
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}
