//! The handle of a class.

/// One copy of one class in a sweep. The value for a class may differ from run to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub(super) u32);

impl ClassId {
    /// A small number, for a table of the backend's.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
