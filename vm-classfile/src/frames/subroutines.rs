//! The chains of `jsr` calls that lead to an instruction.

use alloc::vec::Vec;

use crate::CodeOffset;

/// A chain of `jsr` instructions that have not returned yet, by its number in one method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallPath(pub u16);

impl CallPath {
    /// The body of the method, outside any subroutine.
    pub const MAIN: Self = Self(0);
}

/// An instruction on a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Point {
    pub(super) path: CallPath,
    offset: u16,
}

impl Point {
    /// Code is at most 65,535 bytes long, so no instruction starts where this saturates.
    #[inline]
    pub(super) fn new(path: CallPath, offset: CodeOffset) -> Self {
        Self { path, offset: offset.0.try_into().unwrap_or(u16::MAX) }
    }

    #[inline]
    pub(super) fn offset(self) -> CodeOffset {
        CodeOffset(self.offset.into())
    }
}

/// The last `jsr` of a path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Jsr {
    pub(super) at: Point,
    pub(super) target: CodeOffset,
    pub(super) next: CodeOffset,
}

/// Where the `jsr` and `ret` instructions of a method lead. See the [module](super).
#[derive(Clone, Debug, Default)]
pub struct Subroutines {
    /// Every reachable instruction, sorted.
    pub(super) points: Vec<Point>,
    /// For each path after `MAIN`.
    pub(super) calls: Vec<Jsr>,
    /// The path that each `jsr` enters, sorted.
    pub(super) entered: Vec<(Point, CallPath)>,
}

impl Subroutines {
    /// The path that the `jsr` at this offset enters; `None` if no reachable `jsr` is there.
    pub fn enter(&self, path: CallPath, jsr: CodeOffset) -> Option<CallPath> {
        let point = self.points[self.find(path, jsr)?];
        let index = self.entered.binary_search_by_key(&point, |&(at, _)| at).ok()?;
        Some(self.entered[index].1)
    }

    /// Where execution goes on after a `ret` through this return address.
    pub fn leave(&self, address: CallPath) -> Option<(CallPath, CodeOffset)> {
        self.call(address).map(|jsr| (jsr.at.path, jsr.next))
    }

    pub(super) fn call(&self, path: CallPath) -> Option<Jsr> {
        self.calls.get(usize::from(path.0).checked_sub(1)?).copied()
    }

    /// The path, and then those that it was entered from.
    pub(super) fn outwards(&self, path: CallPath) -> impl Iterator<Item = CallPath> {
        core::iter::successors(Some(path), |&path| Some(self.call(path)?.at.path))
    }

    /// The position in `points` of an instruction, which belongs to the outermost path that has it.
    #[inline]
    pub(super) fn find(&self, path: CallPath, offset: CodeOffset) -> Option<usize> {
        let on = |path| self.points.binary_search(&Point::new(path, offset)).ok();
        self.outwards(path).filter_map(on).last()
    }
}
