//! Runs a method on sets of values, and takes only the branches that these allow.

use std::cell::Cell;
use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use vm_classfile::attribute::Handler;
use vm_classfile::instruction::{Instruction, Opcode, Operands};
use vm_classfile::link::{self, Resolved, Use, WritableFinals};
use vm_classfile::pool::Pool;
use vm_classfile::{CodeOffset, Method};

use super::flow::{returns, sides, successors};
use super::values::{May, State, Value};
use crate::sweep::{ClassId, Classes};

/// The steps that are left for one question. Without them, the answer is that nothing is known.
pub(in crate::sweep) struct Fuel(Cell<usize>);

impl Default for Fuel {
    fn default() -> Self {
        Self(Cell::new(1 << 21))
    }
}

impl Fuel {
    fn burn(&self, steps: usize) -> Option<()> {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop)
    }
}

/// What an observer knows about an instruction.
pub(in crate::sweep) enum Outcome {
    Usual,
    Gives(May),
    /// Only a handler comes after it.
    Throws,
    /// Nothing does.
    Ends,
}

/// Which exceptions are thought of.
#[derive(Clone, Copy)]
pub(in crate::sweep) enum Handlers<'a> {
    Entered,
    Except(&'a [Handler]),
    LeftOut,
}

impl Handlers<'_> {
    fn include(self, handler: &Handler) -> bool {
        match self {
            Self::Entered => true,
            Self::Except(idle) => !idle.contains(handler),
            Self::LeftOut => false,
        }
    }
}

/// A method of a loaded class.
#[derive(Clone, Copy)]
pub(in crate::sweep) struct Routine<'a> {
    pub class: ClassId,
    pub method: Method<'a>,
}

/// Where a run has been.
pub(in crate::sweep) struct Trace {
    live: Vec<bool>,
    /// Where ways meet.
    states: HashMap<CodeOffset, State>,
    pending: BTreeSet<CodeOffset>,
}

impl Trace {
    pub fn passes(&self, offset: CodeOffset) -> bool {
        self.live.get(offset.index()) == Some(&true)
    }

    /// The state at the target of a jump or a handler.
    pub fn state_at(&self, offset: CodeOffset) -> Option<&State> {
        self.states.get(&offset)
    }

    fn arrive(
        &mut self,
        at: CodeOffset,
        locals: &[Value],
        stack: &[Value],
        fuel: &Fuel,
    ) -> Option<()> {
        fuel.burn(1 + (locals.len() + stack.len()) / 8)?;
        let is_news = match self.states.get_mut(&at) {
            Some(known) => known.join(locals, stack),
            None => {
                self.states.insert(at, State { locals: locals.into(), stack: stack.into() });
                true
            }
        };
        self.pending.extend(is_news.then_some(at));
        Some(())
    }
}

impl<'a> Routine<'a> {
    /// `None` if it has no code.
    pub fn at(classes: &Classes<'a>, class: ClassId, position: usize) -> Option<Self> {
        let method = classes.file(class).ok()?.method(position)?;
        method.code().map(|_| Self { class, method })
    }

    pub fn pool(self) -> Pool<'a> {
        self.method.class().pool()
    }

    pub fn instructions(self) -> impl Iterator<Item = Instruction<'a>> {
        self.method.code().into_iter().flat_map(|it| it.instructions()).flatten()
    }

    pub fn instruction(self, offset: CodeOffset) -> Option<Instruction<'a>> {
        Instruction::decode(self.method.code()?.bytecode(), offset).ok()
    }

    /// What the constant of an instruction links to. `None` if it has one that fails.
    pub fn resolve(
        self,
        classes: &mut Classes<'_>,
        it: &Instruction<'_>,
    ) -> Option<Resolved<ClassId>> {
        let Some(index) = it.pool_index() else { return Some(Resolved::Other) };
        let used = Use::new(index, it.opcode, WritableFinals::of(self.method));
        link::link_constant(classes, &self.class, self.pool(), used).ok()
    }

    /// [`trace_from`](Self::trace_from) the first instruction, with unknown arguments.
    pub fn trace(
        self,
        handlers: Handlers<'_>,
        fuel: &Fuel,
        observe: impl FnMut(&Instruction<'a>, &[Value], &mut State) -> Outcome,
    ) -> Option<Trace> {
        self.trace_from(CodeOffset(0), State::entering(self.method, []), handlers, fuel, observe)
    }

    /// `observe` sees each instruction with the slots that it has popped, and again whenever these
    /// may be more. It gives `None` if the fuel is spent, or the code is broken.
    pub fn trace_from(
        self,
        start: CodeOffset,
        state: State,
        handlers: Handlers<'_>,
        fuel: &Fuel,
        mut observe: impl FnMut(&Instruction<'a>, &[Value], &mut State) -> Outcome,
    ) -> Option<Trace> {
        let (code, pool) = (self.method.code()?, self.pool());
        fuel.burn(code.bytecode().len() / 8)?;
        let joints: HashSet<_> = self.instructions().flat_map(|it| it.targets()).collect();
        let handlers = Vec::from_iter(code.handlers().filter(|it| handlers.include(it)));
        let mut trace = Trace {
            live: vec![false; code.bytecode().len()],
            states: HashMap::from([(start, state)]),
            pending: BTreeSet::from([start]),
        };
        let mut operands = Vec::new();
        while let Some(mut offset) = trace.pending.pop_first() {
            let mut state = trace.states[&offset].clone();
            loop {
                let it = Instruction::decode(code.bytecode(), offset).ok()?;
                trace.live[offset.index()] = true;
                fuel.burn(1 + handlers.len() / 8)?;
                let (pops, pushes) = it.stack_slots(pool);
                operands.clear();
                operands.extend(state.stack.drain(state.stack.len().checked_sub(pops)?..));
                let outcome = observe(&it, &operands, &mut state);
                if matches!(outcome, Outcome::Throws) || may_throw(&it) {
                    for handler in handlers.iter().filter(|it| it.covers(offset)) {
                        trace.arrive(
                            handler.target,
                            &state.locals,
                            &[Value::of(May::OTHER)],
                            fuel,
                        )?;
                    }
                }
                match outcome {
                    Outcome::Throws | Outcome::Ends => break,
                    Outcome::Gives(may) => push(&mut state, &it, may, pushes),
                    Outcome::Usual => execute(&mut state, &it, &operands, pushes)?,
                }
                if it.opcode.falls_through()
                    && it.targets().next().is_none()
                    && !joints.contains(&it.end)
                {
                    offset = it.end;
                    continue;
                }
                for to in successors(&it).filter(|&to| may_take(&it, &operands, to)) {
                    if matches!(it.opcode, Opcode::Jsr | Opcode::JsrW) && to == it.end {
                        // The subroutine has taken its address, and may have written any local.
                        state.stack.pop();
                        state.locals.iter_mut().for_each(|it| it.may = it.may | May::ANY);
                    }
                    trace.arrive(to, &state.locals, &state.stack, fuel)?;
                }
                break;
            }
        }
        Some(trace)
    }
}

fn may_throw(it: &Instruction<'_>) -> bool {
    use Opcode::*;
    let is_plain =
        matches!(it.operands, Operands::Int(_) | Operands::Local(_) | Operands::Branch(_));
    !is_plain && !returns(it) && !matches!(it.opcode, AconstNull | Pop | Dup)
}

fn may_take(test: &Instruction<'_>, operands: &[Value], to: CodeOffset) -> bool {
    let Some((no, yes)) = sides(test) else { return true };
    let is_of_number = matches!(test.opcode, Opcode::Ifeq | Opcode::Ifne);
    let (may, nothing) = (operands[0].may, if is_of_number { May::FALSE } else { May::NULL });
    to == no && may.meets(nothing) || to == yes && !may.is_within(nothing)
}

fn push(state: &mut State, it: &Instruction<'_>, may: May, slots: usize) {
    state.stack.extend(std::iter::repeat_n(Value { may, origin: Some(it.offset) }, slots));
}

fn execute(
    state: &mut State,
    it: &Instruction<'_>,
    operands: &[Value],
    pushes: usize,
) -> Option<()> {
    use Opcode::*;
    let State { locals, stack } = state;
    let mut copy = |slots: usize, below: usize| {
        let start = stack.len().checked_sub(slots + below)?;
        stack.extend_from_within(start + below..);
        stack[start..].rotate_right(slots);
        Some(())
    };
    match (it.opcode, it.operands) {
        (Dup, _) => copy(1, 0)?,
        (DupX1, _) => copy(1, 1)?,
        (DupX2, _) => copy(1, 2)?,
        (Dup2, _) => copy(2, 0)?,
        (Dup2X1, _) => copy(2, 1)?,
        (Dup2X2, _) => copy(2, 2)?,
        (Swap, _) => stack.last_chunk_mut::<2>()?.reverse(),
        (Checkcast, _) => stack.extend(operands),
        (_, Operands::Local(slot)) if pushes > 0 => {
            stack.extend(locals.get(slot.index()..slot.index() + pushes)?)
        }
        (_, Operands::Local(slot)) => {
            locals.get_mut(slot.index()..slot.index() + operands.len())?.copy_from_slice(operands)
        }
        (_, Operands::Increment(slot, _)) => *locals.get_mut(slot.index())? = Value::UNKNOWN,
        (_, Operands::Int(0)) => push(state, it, May::FALSE, pushes),
        (_, Operands::Int(1)) => push(state, it, May::TRUE, pushes),
        (AconstNull, _) => push(state, it, May::NULL, pushes),
        (New, _) | (_, Operands::Int(_)) => push(state, it, May::OTHER, pushes),
        (Aaload, _) if operands[0].may.leads_to_followed() => {
            push(state, it, May::ANY | May::HOLDER, pushes)
        }
        _ => push(state, it, May::ANY, pushes),
    }
    Some(())
}
