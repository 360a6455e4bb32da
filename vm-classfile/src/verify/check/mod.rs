//! Verification by type checking (JVMS 4.10.1): one pass, against the frames that the class declares.

// Lowest first: how the check fails, the frames that it goes by, what fits them, and the pass.
mod rejection;
mod stack_map;
mod targets;
mod literals;
mod stretches;

use alloc::vec::Vec;

pub(super) use self::rejection::Rejection;
use self::stack_map::{Declared, StackMap};
use self::targets::Targets;
use super::boundaries::Boundaries;
use super::context::Context;
use super::execute::Machine;
use super::frame::{Frame, Observer, Span};
use super::handlers::{Handlers, check_caught};
use super::oracle::Oracle;
use super::ty::Type;
use crate::attribute::{Code, Handler, List, LocalVariable};
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::{Method, Result};

#[derive(Debug, Default)]
pub(super) struct TypeChecker {
    boundaries: Boundaries,
    map: StackMap,
    handlers: Handlers,
    slots: Vec<Type>,
}

impl TypeChecker {
    /// `observe` sees the frame before each instruction.
    ///
    /// HotSpot first finds where the instructions start, and holds the method's tables to that.
    /// We learn it on the way, and go in its order only for a method whose tables turn out wrong.
    #[inline(always)]
    pub fn check(
        &mut self,
        cx: &mut Context<'_>,
        method: Method<'_>,
        code: &Code<'_>,
        mut observe: Option<&mut Observer<'_>>,
    ) -> Result<(), Rejection> {
        self.boundaries.presume(code.bytecode())?;
        loop {
            let verdict = self.walk(cx, method, code, observe.as_deref_mut());
            if verdict.is_ok() && self.boundaries.presumed_rightly()
                || self.stands(cx.oracle, code.bytecode())?
            {
                return verdict;
            }
        }
    }

    /// Whether the verdict of a walk is that of HotSpot's order. If not, the next walk's will be.
    #[cold]
    fn stands(&mut self, oracle: &mut dyn Oracle, code: &[u8]) -> Result<bool> {
        if self.boundaries.are_scanned() {
            return Ok(true);
        }
        let scanned = self.boundaries.scan(code);
        // A walk that comes through has stopped at each frame, so only here are they in doubt.
        let frames_fit = self.map.frames.iter().all(|it| self.boundaries.may_be_start(it.offset()));
        if scanned.is_ok() && frames_fit && self.boundaries.presumed_rightly() {
            return Ok(true);
        }
        oracle.forget_failure();
        scanned.map(|()| false)
    }

    #[inline(always)]
    fn walk(
        &mut self,
        cx: &mut Context<'_>,
        method: Method<'_>,
        code: &Code<'_>,
        observe: Option<&mut Observer<'_>>,
    ) -> Result<(), Rejection> {
        self.map.clear();
        self.handlers.clear();
        if !code.handlers().is_empty() {
            self.read_handlers(&mut cx.reborrow(), code.handlers())?;
        }
        let mut table = None;
        for attribute in code.attributes() {
            let name = attribute.name_index();
            if cx.pool.text_is(name, "StackMapTable") {
                table = Some(attribute.bytes()).filter(|bytes| !bytes.is_empty());
            } else if cx.pool.text_is(name, "LocalVariableTable") {
                self.check_variables(attribute.read_exactly()?)?;
            }
        }

        let frame = Frame::new(&mut self.slots, code.max_locals(), code.max_stack());
        let driver =
            Targets { map: Declared::default(), handlers: &mut self.handlers, adopted: None };
        let mut machine = Machine::enter(cx, method, code.bytecode(), frame, driver)?;
        if let Some(table) = table {
            let Machine { cx, frame: entry, driver, code, .. } = &mut machine;
            stack_map::decode(table, cx, code, &mut self.boundaries, entry, &mut self.map)?;
            driver.map = self.map.declared();
            // The decoder stores the locals of the entry first.
            driver.adopted = Some((Span { start: 0, end: entry.used as u32 }, entry.version));
        }
        Ok(stretches::run(&mut machine, code.onward(), self.boundaries.marks(), observe)?)
    }

    #[inline(never)]
    fn read_handlers(&mut self, cx: &mut Context<'_>, rows: List<'_, Handler>) -> Result<()> {
        for handler in rows {
            let caught = self.handlers.add(cx, &mut self.boundaries, handler)?;
            check_caught(cx, handler, caught, Context::is_assignable)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_variables(&mut self, rows: List<'_, LocalVariable>) -> Result<()> {
        for row in rows {
            let (start, end) = (row.start.index(), row.start.index() + usize::from(row.length));
            let fits = self.boundaries.is_range(start, end);
            ensure!(fits, VariableRange(start, end, self.boundaries.is_start(start)));
        }
        Ok(())
    }
}
