//! Verification by type inference (JVMS 4.10.2), for classes that have no stack maps.
//!
//! Paths are followed in the order of the code, again and again until nothing changes. HotSpot
//! has that order, and it decides which classes get loaded.

// Lowest first: the first pass, what a path carries, how paths merge, and the last pass.
mod survey;
mod nesting;
mod states;
mod rewriting;

use alloc::vec::Vec;

use self::nesting::Nesting;
use self::states::{Arrival, Construction, States};
use self::survey::{Survey, join_at};
use super::context::Context;
use super::execute::{Driver, Fetch, Flow, Machine, Rules, checked_switch};
use super::frame::{Frame, Observer, Slots};
use super::handlers::{Handlers, check_caught};
use super::ty::Type;
use crate::attribute::Code;
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::instruction::Opcode;
use crate::reader::padded_at;
use crate::{Error, Method, Result};

#[derive(Debug, Default)]
pub(super) struct TypeInference {
    survey: Survey,
    handlers: Handlers,
    frame_slots: Vec<Type>,
    state_slots: Slots,
}

impl TypeInference {
    /// `observe` sees the final frames of the reachable instructions, in the order of the code.
    pub fn infer(
        &mut self,
        cx: &mut Context<'_>,
        method: Method<'_>,
        code: &Code<'_>,
        rules: Rules,
        observe: Option<&mut Observer<'_>>,
    ) -> Result<()> {
        let parameter_slots = cx.signature(method.descriptor_index())?.slots().len()
            + usize::from(!method.flags().is_static());
        self.survey.take(cx, code, parameter_slots, rules)?;
        self.follow_paths(cx, method, code, rules, observe)
    }

    fn follow_paths(
        &mut self,
        cx: &mut Context<'_>,
        method: Method<'_>,
        code: &Code<'_>,
        rules: Rules,
        observe: Option<&mut Observer<'_>>,
    ) -> Result<()> {
        self.read_handlers(cx, code, rules)?;
        let may_join_more = rules == Rules::Inference && !self.survey.joins_everywhere;
        let joins = self.survey.joins.len();
        let frame = Frame::new(&mut self.frame_slots, self.survey.locals.len(), code.max_stack());
        let driver = Paths {
            rules,
            survey: &mut self.survey,
            handlers: &mut self.handlers,
            states: States::new(joins, &mut self.state_slots, rules),
            nesting: Nesting::default(),
            nesting_version: 0,
            construction_failed: false,
        };
        let mut machine = Machine::enter(cx, method, code.bytecode(), frame, driver)?;
        machine.driver.jump(&mut machine.cx, &machine.frame, 0)?;
        let mut again = true;
        while core::mem::take(&mut again) {
            machine.cx.spend(joins)?;
            for join in 0..joins {
                if machine.driver.states.states[join].as_ref().is_some_and(|state| state.pending) {
                    run_from(&mut machine, join, &mut |_, _| Ok(()))?;
                    again = true;
                }
                // HotSpot keeps a state at every instruction, and merges there too. That loads
                // other classes only in this rare case, so only then do we pay for it.
                if may_join_more && machine.driver.states.widened_unloaded {
                    self.survey.join_everywhere(code);
                    return self.follow_paths(cx, method, code, rules, observe);
                }
            }
        }
        if rules == Rules::Inference && !machine.driver.survey.calls.is_empty() {
            rewriting::check_returns(&mut machine.cx, code, machine.driver.survey)?;
        }
        observe.map_or(Ok(()), |observe| {
            (0..joins).try_for_each(|join| run_from(&mut machine, join, observe))
        })
    }

    /// The local that each position of the last method's frames stands for.
    pub fn locals(&self) -> &[u16] {
        &self.survey.locals
    }

    fn read_handlers(&mut self, cx: &mut Context<'_>, code: &Code<'_>, rules: Rules) -> Result<()> {
        self.handlers.clear();
        ensure!(code.max_stack() > 0 || code.handlers().is_empty(), NoRoomToThrow);
        let rows: Vec<_> = code.handlers().collect();
        // HotSpot goes through them from the last.
        for &handler in rows.iter().rev() {
            let caught = self.handlers.add(cx, &mut self.survey.boundaries, handler)?;
            if rules == Rules::Inference {
                ensure!(handler.target.0 > 0, HandlerAtStart);
                check_caught(cx, handler, caught, Context::is_assignable_by_inference)?;
            }
        }
        Ok(())
    }
}

/// Runs the code from a join, if it has been reached, up to the next one.
fn run_from(
    machine: &mut Machine<'_, Paths<'_>>,
    join: usize,
    observe: &mut Observer<'_>,
) -> Result<()> {
    let Machine { frame, driver, .. } = machine;
    let Some(state) = &mut driver.states.states[join] else { return Ok(()) };
    (state.pending, state.was_run) = (false, true);
    let slots = &driver.states.slots;
    frame.adopt(
        slots.get(state.locals),
        slots.get(state.stack),
        state.construction.this_uninitialized,
    );
    (driver.nesting, driver.construction_failed) =
        (state.nesting.clone(), state.construction.failed);

    let mut at = usize::from(driver.survey.joins[join]);
    let next_join = driver.survey.joins.get(join + 1).map_or(usize::MAX, |&offset| offset.into());
    loop {
        observe(at, &machine.frame)?;
        match advance(machine, at, next_join).map_err(|error| machine.blame(error, at))? {
            Some(next) => at = next,
            None => return Ok(()),
        }
    }
}

/// Runs one instruction, and returns the next if the run goes straight on.
fn advance(
    machine: &mut Machine<'_, Paths<'_>>,
    at: usize,
    next_join: usize,
) -> Result<Option<usize>> {
    let code = machine.code;
    let opcode = Opcode::from_byte(code[at]).unwrap_or(Opcode::Nop);
    let bytes = padded_at(code, at);
    let mut fetch = Fetch::new(at, &bytes);
    let flow = machine.step(&mut fetch)?;
    let Machine { cx, frame, driver, .. } = machine;
    cx.spend(1)?;
    if matches!(flow, Flow::Exit) && opcode != Opcode::Athrow && driver.rules == Rules::Inference {
        ensure!(!driver.construction_failed, ReturnAfterFailure);
    }
    if matches!(flow, Flow::Call(_) | Flow::Return(_)) {
        forget_new_objects(frame);
    }
    if !matches!(flow, Flow::Stored) {
        driver.throw(cx, frame, at, matches!(flow, Flow::Initialized(Type::UNINITIALIZED_THIS)))?;
    }
    match flow {
        Flow::Next | Flow::Stored | Flow::Allocated | Flow::Initialized(_) | Flow::Branch(_) => {
            let next = fetch.end;
            ensure!(next < code.len(), PastEnd);
            if next == next_join {
                driver.jump(cx, frame, next)?;
            }
            if let Flow::Branch(target) = flow {
                driver.jump(cx, frame, target)?;
            }
            return Ok((next != next_join).then_some(next));
        }
        Flow::Goto(target) => driver.jump(cx, frame, target)?,
        Flow::Switch => {
            let switch = checked_switch(code, at, cx.release)?;
            switch.cases().try_for_each(|(_, target)| driver.jump(cx, frame, target.index()))?;
            driver.jump(cx, frame, switch.default_target().index())?;
        }
        Flow::Call(subroutine) => driver.call(cx, frame, at, subroutine)?,
        Flow::Return(subroutine) => driver.return_from(cx, frame, at, subroutine, code.len())?,
        Flow::Exit => {}
    }
    Ok(None)
}

/// An uninitialised object can neither enter nor leave a subroutine.
fn forget_new_objects(frame: &mut Frame<'_>) {
    let slots = frame.locals[..frame.used].iter_mut().chain(&mut frame.stack[..frame.depth]);
    slots.filter(|ty| ty.allocation_site().is_some()).for_each(|ty| *ty = Type::TOP);
    frame.version = frame.version.wrapping_add(1);
}

/// All the paths of a method, and what the current one has besides its frame.
struct Paths<'a> {
    rules: Rules,
    survey: &'a mut Survey,
    handlers: &'a mut Handlers,
    states: States<'a>,
    nesting: Nesting,
    nesting_version: u32,
    construction_failed: bool,
}

impl Paths<'_> {
    fn construction(&self, frame: &Frame<'_>) -> Construction {
        Construction {
            this_uninitialized: frame.this_uninitialized,
            failed: self.construction_failed,
        }
    }

    fn jump(&mut self, cx: &mut Context<'_>, frame: &Frame<'_>, target: usize) -> Result<()> {
        let (locals, stack, construction) =
            (frame.used_locals(), frame.operands(), self.construction(frame));
        let arrival = Arrival { locals, stack, nesting: &self.nesting, construction };
        self.states.merge(cx, join_at(&self.survey.joins, target), arrival)
    }

    fn throw(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        at: usize,
        initializes_this: bool,
    ) -> Result<()> {
        if !self.handlers.may_cover(at) {
            return Ok(());
        }
        let mut construction = self.construction(frame);
        construction.failed |= initializes_this;
        let version = frame.version.wrapping_add(self.nesting_version);
        self.handlers.for_each_due(cx, at, version, |cx, target, caught| {
            let arrival = Arrival {
                locals: frame.used_locals(),
                stack: &[caught],
                nesting: &self.nesting,
                construction,
            };
            self.states.merge(cx, join_at(&self.survey.joins, target), arrival)
        })
    }

    fn call(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        at: usize,
        subroutine: usize,
    ) -> Result<()> {
        ensure!(self.nesting.depth_of(subroutine).is_none(), Recursion(subroutine));
        // What the subroutine leaves alone comes back from here, so its return is due again.
        let call = self.survey.calls[self.survey.calls.partition_point(|call| call.at < at)];
        if let Some(ret) = call.returned_by
            && let Some(state) = &mut self.states.states[join_at(&self.survey.joins, ret)]
        {
            state.pending = true;
        }
        self.nesting.enter(subroutine, frame.locals.len());
        self.jump(cx, frame, subroutine)
    }

    fn return_from(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        at: usize,
        subroutine: usize,
        code_length: usize,
    ) -> Result<()> {
        cx.spend(self.survey.calls.len())?;
        let construction = self.construction(frame);
        let mut locals = Vec::new();
        for call in self.survey.calls.iter_mut().rev().filter(|call| call.subroutine == subroutine)
        {
            ensure!(call.continuation < code_length, PastEnd);
            ensure!(*call.returned_by.get_or_insert(at) == at, TwoReturns(subroutine));
            let Some(caller) = &self.states.states[join_at(&self.survey.joins, call.at)] else {
                continue;
            };
            let depth = self
                .nesting
                .depth_of(subroutine)
                .ok_or_else(|| Error::from(StrayReturn(subroutine)))?;

            let before = self.states.slots.get(caller.locals);
            locals.clear();
            locals.extend((0..before.len().max(frame.used)).map(|local| {
                let source =
                    if self.nesting.has_used(depth, local) { frame.used_locals() } else { before };
                source.get(local).copied().unwrap_or(Type::TOP)
            }));
            let nesting = &self.nesting.outside(depth);
            let arrival =
                Arrival { locals: &locals, stack: frame.operands(), nesting, construction };
            self.states.merge(cx, join_at(&self.survey.joins, call.continuation), arrival)?;
        }
        Ok(())
    }
}

impl Driver for Paths<'_> {
    #[inline]
    fn rules(&self) -> Rules {
        if self.rules == Rules::Lenient { Rules::Lenient } else { Rules::Inference }
    }

    #[inline]
    fn access(&mut self, slot: usize) -> usize {
        let locals = &self.survey.locals;
        let is_in_place = locals.get(slot).is_some_and(|&used| usize::from(used) == slot);
        let position = if is_in_place {
            slot
        } else {
            locals.partition_point(|&used| usize::from(used) < slot)
        };
        self.touch(position);
        position
    }

    #[inline]
    fn touch(&mut self, position: usize) {
        self.nesting_version =
            self.nesting_version.wrapping_add(self.nesting.note_use(position).into());
    }

    fn before_change(
        &mut self,
        cx: &mut Context<'_>,
        frame: &Frame<'_>,
        at: usize,
        _: Option<Type>,
    ) -> Result<()> {
        self.throw(cx, frame, at, false)
    }
}
