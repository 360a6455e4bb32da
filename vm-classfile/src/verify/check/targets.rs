//! Whether a frame fits the one that is declared where it falls, jumps or throws to.

use super::stack_map::{Declared, DeclaredFrame};
use crate::Result;
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::flaw::{Arrival, Site};
use crate::verify::context::Context;
use crate::verify::execute::{Driver, Rules, checked_switch};
use crate::verify::frame::{Frame, Span};
use crate::verify::handlers::Handlers;
use crate::verify::ty::Type;

/// The places to which a method can jump or throw.
pub(super) struct Targets<'a> {
    pub map: Declared<'a>,
    pub handlers: &'a mut Handlers,
    /// The declared locals that the frame has for as long as it has this version.
    pub adopted: Option<(Span, u32)>,
}

impl Targets<'_> {
    /// Goes on from a declared frame, which the code before must fit if it falls through.
    #[inline(always)]
    pub fn arrive(
        &mut self,
        cx: &mut Context<'_>,
        frame: &mut Frame<'_>,
        declared: &DeclaredFrame,
        falls_through: bool,
    ) -> Result<()> {
        if falls_through {
            self.enter(cx, frame, declared, Arrival::Fall)?;
        }
        cx.spend(declared.locals.len().max(frame.used))?;
        if !self.has_locals_of(frame, declared)
            || frame.this_uninitialized != declared.this_uninitialized
        {
            frame.adopt_locals(self.map.slots(declared.locals), declared.this_uninitialized);
            self.adopted = Some((declared.locals, frame.version));
        }
        frame.adopt_stack(self.map.slots(declared.stack));
        Ok(())
    }

    #[inline(always)]
    pub fn jump(&self, cx: &mut Context<'_>, frame: &Frame<'_>, target: usize) -> Result<()> {
        self.enter(cx, frame, self.map.at(target)?, Arrival::Jump)
    }

    #[inline(never)]
    pub fn switch(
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

    #[inline(always)]
    pub fn throw(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        from: usize,
        initializes_this: bool,
    ) -> Result<()> {
        if !self.handlers.may_cover(from) || self.handlers.is_settled(from, frame.version) {
            return Ok(());
        }
        self.throw_to_due(cx, frame, from, frame.this_uninitialized || initializes_this)
    }

    #[inline(never)]
    fn throw_to_due(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        from: usize,
        this_uninitialized: bool,
    ) -> Result<()> {
        let map = &self.map;
        self.handlers.for_each_due(cx, from, frame.version, |cx, target, caught| {
            ensure!(!frame.stack.is_empty(), NoRoomToThrow);
            let state = State { locals: frame.locals, stack: &[caught], this_uninitialized };
            state.fits(cx, map, map.at(target)?, Arrival::Throw)
        })
    }

    #[inline(always)]
    fn enter(
        &self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        declared: &DeclaredFrame,
        arrival: Arrival,
    ) -> Result<()> {
        // Mostly the stack is empty, and each local that is declared has just that type.
        let are_same =
            |(&found, &expected): (&Type, &Type)| found == expected || expected == Type::TOP;
        let is_plain = frame.depth == 0
            && declared.stack.len() == 0
            && !frame.this_uninitialized
            && (self.has_locals_of(frame, declared)
                || frame.locals.iter().zip(self.map.slots(declared.locals)).all(are_same));
        if is_plain {
            return cx.spend(declared.locals.len());
        }
        self.enter_by_subtyping(cx, frame, declared, arrival)
    }

    #[inline(never)]
    fn enter_by_subtyping(
        &self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        declared: &DeclaredFrame,
        arrival: Arrival,
    ) -> Result<()> {
        let state = State {
            locals: if self.has_locals_of(frame, declared) { &[] } else { frame.locals },
            stack: frame.operands(),
            this_uninitialized: frame.this_uninitialized,
        };
        state.fits(cx, &self.map, declared, arrival)
    }

    /// Tells without a look at the slots, and so may say no where they are equal.
    #[inline(always)]
    fn has_locals_of(&self, frame: &Frame<'_>, declared: &DeclaredFrame) -> bool {
        self.adopted == Some((declared.locals, frame.version))
    }
}

impl Driver for Targets<'_> {
    #[inline]
    fn rules(&self) -> Rules {
        Rules::Checking
    }

    #[inline(always)]
    fn before_change(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        at: usize,
        initializes: Option<Type>,
    ) -> Result<()> {
        self.throw(cx, frame, at, initializes == Some(Type::UNINITIALIZED_THIS))
    }
}

/// What arrives at a declared frame.
#[derive(Clone, Copy)]
struct State<'a> {
    /// Empty if they are known to fit.
    locals: &'a [Type],
    stack: &'a [Type],
    this_uninitialized: bool,
}

impl State<'_> {
    #[inline(always)]
    fn fits(
        self,
        cx: &mut Context<'_>,
        map: &Declared<'_>,
        declared: &DeclaredFrame,
        arrival: Arrival,
    ) -> Result<()> {
        let (target, depth) = (declared.offset(), self.stack.len());
        ensure!(
            depth == declared.stack.len(),
            FrameDepth(arrival, target, depth, declared.stack.len())
        );
        cx.spend(declared.locals.len() + depth)?;
        if !self.locals.is_empty()
            && let Some((slot, expected)) =
                first_misfit(cx, self.locals, map.slots(declared.locals))?
        {
            return Err(cx.mismatch(
                Site::DeclaredLocal(arrival, target, slot),
                expected,
                self.locals[slot],
            ));
        }
        if depth > 0
            && let Some((slot, expected)) = first_misfit(cx, self.stack, map.slots(declared.stack))?
        {
            return Err(cx.mismatch(
                Site::DeclaredStack(arrival, target, slot),
                expected,
                self.stack[slot],
            ));
        }
        let hidden = self.this_uninitialized && !declared.this_uninitialized;
        ensure!(!hidden, FrameHidesThis(arrival, target));
        Ok(())
    }
}

/// The first slot whose type may not stand for the declared one, and that one.
#[inline(always)]
fn first_misfit(
    cx: &mut Context<'_>,
    found: &[Type],
    declared: &[Type],
) -> Result<Option<(usize, Type)>> {
    for (slot, (&found, &expected)) in found.iter().zip(declared).enumerate() {
        if found != expected && !cx.is_assignable(found, expected)? {
            return Ok(Some((slot, expected)));
        }
    }
    Ok(None)
}
