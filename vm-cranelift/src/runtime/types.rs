//! How compiled code tells an object's class.

use crate::VtableOffset;

/// A look at an object's [class](crate::ClassField). It *hits* if the 32 bits at the offset are the
/// value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Probe {
    /// Where to look.
    pub offset: VtableOffset,
    /// What to find there.
    pub value: u32,
}

/// What decides whether an object, which is not null, is an instance of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeTest {
    /// The [facts](crate::Use::operands) show that it is.
    Always,
    /// They show that it is not.
    Never,
    /// It is one only if it has that very class word.
    Exact,
    /// It is one only if the probe hits, as in a display of superclasses.
    Probe(Probe),
    /// It is one if the probe hits, and none if that finds 0, as in a hash table of interfaces.
    /// Otherwise [`Helper::InstanceOf`](crate::Helper::InstanceOf) decides.
    Hashed(Probe),
}
