//! Verification by type checking (JVMS 4.10.1): one pass, against the frames that the class declares.

// Lowest first: how the check fails, the frames that it goes by, and what fits them.
mod rejection;
mod stack_map;
mod targets;

use alloc::vec::Vec;

pub(super) use self::rejection::Rejection;
use self::stack_map::{Decoder, StackMap};
use self::targets::Targets;
use super::boundaries::{Boundaries, next_offset};
use super::context::Context;
use super::execute::{Flow, Machine, Window};
use super::frame::{Frame, Span};
use super::handlers::{Handlers, check_caught};
use super::ty::Type;
use crate::attribute::{Code, List, LocalVariable};
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::reader::Reader;
use crate::{Error, Method, Result};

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
    #[inline]
    pub fn check(
        &mut self,
        cx: &mut Context<'_>,
        method: Method<'_>,
        code: &Code<'_>,
        mut observe: impl FnMut(usize, &Frame<'_>) -> Result<()>,
    ) -> Result<(), Rejection> {
        self.boundaries.presume(code.bytecode())?;
        let verdict = self.walk(cx, method, code, &mut observe);
        if verdict.is_ok() && self.boundaries.presumed_rightly() {
            return verdict;
        }
        let scanned = self.boundaries.scan(code.bytecode());
        if scanned.is_ok() && self.boundaries.presumed_rightly() {
            return verdict;
        }
        cx.oracle.forget_failure();
        scanned?;
        self.walk(cx, method, code, &mut observe)
    }

    #[inline(never)]
    fn walk(
        &mut self,
        cx: &mut Context<'_>,
        method: Method<'_>,
        code: &Code<'_>,
        observe: &mut impl FnMut(usize, &Frame<'_>) -> Result<()>,
    ) -> Result<(), Rejection> {
        self.read_handlers(cx, code)?;
        let mut table = None;
        for attribute in code.attributes() {
            let name = attribute.name();
            if name == "StackMapTable" {
                table = Some(attribute.bytes()).filter(|bytes| !bytes.is_empty());
            } else if name == "LocalVariableTable" {
                self.check_variables(attribute.read_exactly()?)?;
            }
        }

        self.map.clear();
        let frame = Frame::new(&mut self.slots, code.max_locals(), code.max_stack());
        let driver = Targets { map: &mut self.map, handlers: &mut self.handlers, adopted: None };
        let mut machine = Machine::enter(cx, method, code.bytecode(), frame, driver)?;
        if let Some(table) = table {
            let Machine { cx, frame: entry, driver, code, .. } = &mut machine;
            let (boundaries, reader) = (&mut self.boundaries, Reader::new(table));
            Decoder { cx, code, boundaries, entry, map: driver.map, reader }.decode()?;
            // The decoder stores the locals of the entry first.
            driver.adopted = Some((Span { start: 0, end: entry.used as u32 }, entry.version));
        }
        Ok(run(&mut machine, code.onward(), self.boundaries.marks(), observe)?)
    }

    #[inline(always)]
    fn read_handlers(&mut self, cx: &mut Context<'_>, code: &Code<'_>) -> Result<()> {
        self.handlers.clear();
        for handler in code.handlers() {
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

/// Runs the stretches of code between the declared frames, and marks where instructions start.
#[inline(never)]
fn run(
    machine: &mut Machine<'_, '_, Targets<'_>>,
    onward: &[u8],
    starts: &mut [bool],
    observe: &mut impl FnMut(usize, &Frame<'_>) -> Result<()>,
) -> Result<()> {
    let mut at = 0;
    for position in 0.. {
        let declared = machine.driver.map.frames.get(position).copied();
        let end = declared.map_or(starts.len(), |frame| frame.offset);
        let stretch = run_stretch(machine, &mut at, onward, &mut starts[..end], observe);
        let reachable = stretch.map_err(|error| machine.blame(error, at))?;
        // A scan then finds that the frame or the end of the code lies inside an instruction.
        ensure!(at <= end, CutInstruction);
        if at < end {
            let error = Error::from(NoFrameAfterJump(declared.is_some()));
            return Err(machine.blame(error, at));
        }
        match declared {
            Some(it) => machine
                .driver
                .arrive(machine.cx, &mut machine.frame, &it, reachable)
                .map_err(|error| machine.blame(error, at))?,
            None if reachable => {
                let last = starts.iter().rposition(|&is_start| is_start).unwrap_or(0);
                return Err(machine.blame(PastEnd.into(), last));
            }
            None => break,
        }
    }
    Ok(())
}

/// Runs from `at` to the end of `starts`, or to a jump. Returns whether execution goes on at `at`,
/// which after an error is the instruction at fault.
#[inline(always)]
fn run_stretch(
    machine: &mut Machine<'_, '_, Targets<'_>>,
    at: &mut usize,
    onward: &[u8],
    starts: &mut [bool],
    observe: &mut impl FnMut(usize, &Frame<'_>) -> Result<()>,
) -> Result<bool> {
    let may_throw = machine.driver.handlers.may_cover_any(*at..starts.len());
    let onward = &onward[..starts.len() + size_of::<Window>() - 1];
    while *at < starts.len() {
        starts[*at] = true;
        observe(*at, &machine.frame)?;
        let Some(bytes) = onward[*at..*at + size_of::<Window>()].first_chunk() else { break };
        let next = next_offset(machine.code, *at, bytes[0])?;
        match machine.step(*at, bytes)? {
            Flow::Next if may_throw => {
                machine.driver.throw(machine.cx, &machine.frame, *at, false)?
            }
            Flow::Next | Flow::Stored => {}
            flow => {
                if !transfer(machine, *at, flow)? {
                    *at = next;
                    return Ok(false);
                }
            }
        }
        *at = next;
    }
    Ok(true)
}

/// Checks all the places where an instruction leads. Returns whether the next is among them.
#[inline(always)]
fn transfer(machine: &mut Machine<'_, '_, Targets<'_>>, at: usize, flow: Flow) -> Result<bool> {
    let Machine { cx, frame, driver, code, .. } = machine;
    match flow {
        Flow::Branch(target) | Flow::Goto(target) => driver.jump(cx, frame, target)?,
        Flow::Switch => driver.switch(cx, frame, code, at)?,
        _ => {}
    }
    // If the call that initialises `this` throws, `this` stays unusable.
    driver.throw(cx, frame, at, matches!(flow, Flow::Initialized(Type::UNINITIALIZED_THIS)))?;
    Ok(matches!(flow, Flow::Branch(_) | Flow::Initialized(_)))
}
