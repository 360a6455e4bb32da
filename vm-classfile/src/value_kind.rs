//! The kinds of value that a frame holds.

/// How a value is held in a local variable or on the operand stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    /// An `int`, or anything narrower.
    Int,
    /// A `long`.
    Long,
    /// A `float`.
    Float,
    /// A `double`.
    Double,
    /// An object, an array or `null`.
    Reference,
}

impl ValueKind {
    /// The local variables or stack slots that such a value takes: 1 or 2.
    #[inline]
    pub const fn slots(self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}
