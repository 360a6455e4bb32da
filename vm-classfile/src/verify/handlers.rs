//! A method's exception handlers, and which of them have yet to see the current locals.

use alloc::vec::Vec;
use core::ops::Range;

use super::boundaries::Boundaries;
use super::context::Context;
use super::ty::Type;
use crate::Result;
use crate::attribute::Handler;
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::flaw::Site;

#[derive(Debug, Default)]
pub(super) struct Handlers {
    rows: Vec<Row>,
    /// From the first covered instruction to the last.
    extent: Range<usize>,
    /// No handler is due within this range for as long as the frame has this version.
    settled: (Range<usize>, u32),
}

#[derive(Debug)]
struct Row {
    covers: Range<usize>,
    target: usize,
    caught: Type,
    /// The version of the frame that it saw last; 0 for none.
    seen: u32,
}

impl Handlers {
    #[inline]
    pub fn clear(&mut self) {
        self.rows.clear();
        (self.extent, self.settled) = Default::default();
    }

    /// Returns the type that the handler catches.
    pub fn add(
        &mut self,
        cx: &mut Context<'_>,
        boundaries: &mut Boundaries,
        handler: Handler,
    ) -> Result<Type> {
        let (start, end, target) =
            (handler.start.index(), handler.end.index(), handler.target.index());
        ensure!(
            boundaries.is_range(start, end),
            HandlerRange(start, end, boundaries.is_start(start))
        );
        ensure!(boundaries.is_start(target), HandlerTarget(target));
        let caught =
            handler.catch_type.map_or(Ok(Type::THROWABLE), |class| cx.class_type(class))?;
        let first = if self.rows.is_empty() { start } else { start.min(self.extent.start) };
        self.extent = first..end.max(self.extent.end);
        self.rows.push(Row { covers: start..end, target, caught, seen: 0 });
        Ok(caught)
    }

    #[inline]
    pub fn may_cover(&self, offset: usize) -> bool {
        offset < self.extent.end && offset >= self.extent.start
    }

    #[inline]
    pub fn may_cover_any(&self, offsets: Range<usize>) -> bool {
        offsets.start < self.extent.end && offsets.end > self.extent.start
    }

    /// Whether it is known that no handler is due.
    #[inline]
    pub fn is_settled(&self, offset: usize, version: u32) -> bool {
        self.settled.1 == version && self.settled.0.contains(&offset)
    }

    /// Shows `visit` the target and the caught type of each handler that covers an instruction and
    /// has not seen this version of the frame.
    #[inline]
    pub fn for_each_due<'a>(
        &mut self,
        cx: &mut Context<'a>,
        offset: usize,
        version: u32,
        mut visit: impl FnMut(&mut Context<'a>, usize, Type) -> Result<()>,
    ) -> Result<()> {
        if self.is_settled(offset, version) {
            return Ok(());
        }
        cx.spend(self.rows.len())?;
        let mut next_start = usize::MAX;
        for row in &mut self.rows {
            if row.covers.start > offset {
                next_start = next_start.min(row.covers.start);
            } else if offset < row.covers.end && row.seen != version {
                row.seen = version;
                visit(cx, row.target, row.caught)?;
            }
        }
        self.settled = (offset..next_start, version);
        Ok(())
    }
}

/// A handler catches a `Throwable`, by the verifier's own rule of what may stand for one.
pub(super) fn check_caught<'a>(
    cx: &mut Context<'a>,
    handler: Handler,
    caught: Type,
    is_assignable: impl FnOnce(&mut Context<'a>, Type, Type) -> Result<bool>,
) -> Result<()> {
    if is_assignable(cx, caught, Type::THROWABLE)? {
        return Ok(());
    }
    let site = Site::CatchType(handler.catch_type.unwrap_or_default());
    Err(cx.mismatch(site, Type::THROWABLE, caught).at(handler.target, None))
}
