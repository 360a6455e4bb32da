//! What one slot holds.

use super::subroutines::CallPath;
use crate::descriptor::ValueKind;

/// What a local variable or a stack slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    /// Nothing that may be read: it was never set, it differs from one way here to another, or it
    /// is the second slot of a `long` or `double`.
    Unusable,
    /// A value. An object whose constructor has not run is a reference too.
    Value(ValueKind),
    /// What the `jsr` that entered this path pushed.
    ReturnAddress(CallPath),
}

impl SlotKind {
    /// Whether a collector must follow it.
    #[inline]
    pub const fn is_reference(self) -> bool {
        matches!(self, Self::Value(ValueKind::Reference))
    }
}
