//! Verification by type checking (JVMS 4.10.1): one pass, against the frames that the class declares.

// Lowest first: how the check fails, and the frames that it goes by.
mod rejection;
mod stack_map;

use alloc::vec::Vec;

pub(super) use self::rejection::Rejection;
use self::stack_map::{DeclaredFrame, Decoder, StackMap};
use super::boundaries::{Boundaries, next_offset};
use super::context::Context;
use super::execute::{Driver, Flow, Machine, Rules, checked_switch};
use super::frame::Frame;
use super::handlers::{Handlers, check_caught};
use super::ty::Type;
use crate::attribute::{Code, List, LocalVariable};
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::flaw::{Arrival, Site};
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
    pub fn check(
        &mut self,
        cx: &mut Context<'_>,
        method: Method<'_>,
        code: &Code<'_>,
        observe: impl FnMut(usize, &Frame<'_>) -> Result<()>,
    ) -> Result<(), Rejection> {
        self.boundaries.scan(code.bytecode())?;
        self.read_handlers(cx, code)?;
        let mut table = None;
        for attribute in code.attributes() {
            match attribute.name().as_bytes() {
                b"StackMapTable" => {
                    table = Some(attribute.bytes()).filter(|bytes| !bytes.is_empty());
                }
                b"LocalVariableTable" => self.check_variables(attribute.read_exactly()?)?,
                _ => {}
            }
        }

        self.map.frames.clear();
        self.map.slots.0.clear();
        let frame = Frame::new(&mut self.slots, code.max_locals(), code.max_stack());
        let driver = Targets { map: &mut self.map, handlers: &mut self.handlers };
        let mut machine = Machine::enter(cx, method, code.bytecode(), frame, driver)?;
        if let Some(table) = table {
            let Machine { cx, frame: entry, driver, code, .. } = &mut machine;
            let (boundaries, reader) = (&self.boundaries, Reader::new(table));
            Decoder { cx, code, boundaries, entry, map: driver.map, reader }.decode()?;
        }
        Ok(run(&mut machine, observe)?)
    }

    fn read_handlers(&mut self, cx: &mut Context<'_>, code: &Code<'_>) -> Result<()> {
        self.handlers.clear();
        for handler in code.handlers() {
            let caught = self.handlers.add(cx, &self.boundaries, handler)?;
            check_caught(cx, handler, caught, Context::is_assignable)?;
        }
        Ok(())
    }

    fn check_variables(&self, rows: List<'_, LocalVariable>) -> Result<()> {
        for row in rows {
            let (start, end) = (row.start.index(), row.start.index() + usize::from(row.length));
            let fits = self.boundaries.is_range(start, end);
            ensure!(fits, VariableRange(start, end, self.boundaries.is_start(start)));
        }
        Ok(())
    }
}

/// Runs the stretches of code between the declared frames.
fn run(
    machine: &mut Machine<'_, '_, Targets<'_>>,
    mut observe: impl FnMut(usize, &Frame<'_>) -> Result<()>,
) -> Result<()> {
    let length = machine.code.len();
    let (mut at, mut last, mut reachable) = (0, 0, true);
    for position in 0.. {
        let declared = machine.driver.map.frames.get(position).copied();
        let end = declared.map_or(length, |frame| frame.offset);
        while at < end && reachable {
            last = at;
            observe(at, &machine.frame)?;
            (at, reachable) = advance(machine, at).map_err(|error| machine.blame(error, at))?;
        }
        if at < end {
            let error = Error::from(NoFrameAfterJump(declared.is_some()));
            return Err(machine.blame(error, at));
        }
        let Some(declared) = declared else { break };
        arrive(machine, &declared, reachable).map_err(|error| machine.blame(error, at))?;
        reachable = true;
    }
    if reachable {
        return Err(machine.blame(Error::from(PastEnd), last));
    }
    Ok(())
}

/// Goes on from a declared frame, which the code before must fit if it falls through.
fn arrive(
    machine: &mut Machine<'_, '_, Targets<'_>>,
    declared: &DeclaredFrame,
    falls_through: bool,
) -> Result<()> {
    let Machine { cx, frame, driver: Targets { map, .. }, .. } = machine;
    if falls_through {
        matches(cx, map, State::of(frame, Arrival::Fall), declared)?;
    }
    cx.spend(declared.locals.len().max(frame.used))?;
    frame.adopt(
        map.slots.get(declared.locals),
        map.slots.get(declared.stack),
        declared.this_uninitialized,
    );
    Ok(())
}

/// Checks one instruction. Returns the offset of the next, and whether execution goes on there.
#[inline(always)]
fn advance(machine: &mut Machine<'_, '_, Targets<'_>>, at: usize) -> Result<(usize, bool)> {
    // Before the dispatch, so that it is ready when that was mispredicted.
    let next = next_offset(machine.code, at)?;
    let flow = machine.step(at)?;
    let Machine { cx, frame, driver, code, .. } = machine;
    let (mut falls_through, mut initializes_this) = (true, false);
    match flow {
        Flow::Next => {}
        Flow::Stored => return Ok((next, true)),
        // If the call that initialises `this` throws, `this` stays unusable.
        Flow::Initialized(object) => initializes_this = object == Type::UNINITIALIZED_THIS,
        Flow::Branch(target) => driver.jump(cx, frame, target)?,
        Flow::Goto(target) => {
            driver.jump(cx, frame, target)?;
            falls_through = false;
        }
        Flow::Switch => {
            driver.switch(cx, frame, code, at)?;
            falls_through = false;
        }
        Flow::Exit | Flow::Call(_) | Flow::Return(_) => falls_through = false,
    }
    if driver.handlers.may_cover(at) {
        driver.throw(cx, frame, at, initializes_this)?;
    }
    Ok((next, falls_through))
}

/// The places to which a method can jump or throw.
struct Targets<'a> {
    map: &'a mut StackMap,
    handlers: &'a mut Handlers,
}

impl Targets<'_> {
    fn jump(&self, cx: &mut Context<'_>, frame: &Frame<'_>, target: usize) -> Result<()> {
        matches(cx, self.map, State::of(frame, Arrival::Jump), self.map.at(target)?)
    }

    #[inline(never)]
    fn switch(
        &self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        code: &[u8],
        at: usize,
    ) -> Result<()> {
        let switch = checked_switch(code, at, cx.release)?;
        self.jump(cx, frame, switch.default_target().index())?;
        switch.cases().try_for_each(|(_, target)| self.jump(cx, frame, target.index()))
    }

    fn throw(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        from: usize,
        initializes_this: bool,
    ) -> Result<()> {
        let map = &*self.map;
        let this_uninitialized = frame.this_uninitialized || initializes_this;
        self.handlers.for_each_due(cx, from, frame.version, |cx, target, caught| {
            ensure!(!frame.stack.is_empty(), NoRoomToThrow);
            let state = State {
                arrival: Arrival::Throw,
                locals: frame.locals,
                stack: &[caught],
                this_uninitialized,
            };
            matches(cx, map, state, map.at(target)?)
        })
    }
}

impl Driver for Targets<'_> {
    #[inline]
    fn rules(&self) -> Rules {
        Rules::Checking
    }

    #[inline]
    fn before_change(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        at: usize,
        initializes: Option<Type>,
    ) -> Result<()> {
        if !self.handlers.may_cover(at) {
            return Ok(());
        }
        self.throw(cx, frame, at, initializes == Some(Type::UNINITIALIZED_THIS))
    }
}

/// What arrives at a declared frame.
#[derive(Clone, Copy)]
struct State<'a> {
    arrival: Arrival,
    locals: &'a [Type],
    stack: &'a [Type],
    this_uninitialized: bool,
}

impl<'a> State<'a> {
    #[inline]
    fn of(frame: &'a Frame<'_>, arrival: Arrival) -> Self {
        Self {
            arrival,
            locals: frame.locals,
            stack: frame.operands(),
            this_uninitialized: frame.this_uninitialized,
        }
    }
}

fn matches(
    cx: &mut Context<'_>,
    map: &StackMap,
    state: State<'_>,
    declared: &DeclaredFrame,
) -> Result<()> {
    let (target, depth, declared_depth) =
        (declared.offset, state.stack.len(), declared.stack.len());
    if depth != declared_depth {
        return Err(Error::from(FrameDepth(state.arrival, target, depth, declared_depth)));
    }
    cx.spend(declared.locals.len() + depth)?;
    if let Some((slot, found, expected)) =
        first_misfit(cx, state.locals, map.slots.get(declared.locals))?
    {
        return Err(cx.mismatch(Site::DeclaredLocal(state.arrival, target, slot), expected, found));
    }
    if let Some((slot, found, expected)) =
        first_misfit(cx, state.stack, map.slots.get(declared.stack))?
    {
        return Err(cx.mismatch(Site::DeclaredStack(state.arrival, target, slot), expected, found));
    }
    let hidden = state.this_uninitialized && !declared.this_uninitialized;
    ensure!(!hidden, FrameHidesThis(state.arrival, target));
    Ok(())
}

/// The first slot whose type may not stand for the declared one, with both types.
#[inline(always)]
fn first_misfit(
    cx: &mut Context<'_>,
    found: &[Type],
    declared: &[Type],
) -> Result<Option<(usize, Type, Type)>> {
    for (slot, (&found, &expected)) in found.iter().zip(declared).enumerate() {
        if !cx.is_assignable(found, expected)? {
            return Ok(Some((slot, found, expected)));
        }
    }
    Ok(None)
}
