//! A rule about subroutines that HotSpot applies after verification, as it rewrites a method.
//!
//! That pass has one state for all callers of a subroutine, and lets it return to every `jsr` that
//! looks reachable, even one that the verifier never got to. Where a `ret` then has no single
//! return address, or the stack runs empty or has two depths at one place, it throws `LinkageError`.

use alloc::vec;
use alloc::vec::Vec;

use super::survey::{Survey, join_at};
use crate::attribute::Code;
use crate::error::ensure;
use crate::flaw::CodeFlaw::Unrewritable;
use crate::instruction::slots::stack_effect;
use crate::instruction::{Instruction, Opcode, Operands};
use crate::verify::context::Context;
use crate::{CodeOffset, Error, Result};

/// The most addresses in all states together: 64 MiB.
const MAX_ADDRESSES: usize = 1 << 24;

/// For each local that a `ret` reads, the subroutine whose return address it surely holds.
type Addresses = Vec<Option<u16>>;

/// Stands for what may be an address that has lain on the stack. No code has this offset.
const UNKNOWN: u16 = u16::MAX;

#[derive(Clone, Default)]
struct State {
    addresses: Addresses,
    depth: usize,
}

/// The method has passed verification.
#[cold]
pub(super) fn check_returns(cx: &mut Context<'_>, code: &Code<'_>, survey: &Survey) -> Result<()> {
    let instructions = code.instructions().collect::<Result<Vec<_>>>()?;
    let mut locals: Vec<_> = (instructions.iter())
        .filter(|instruction| instruction.opcode == Opcode::Ret)
        .filter_map(local_of)
        .collect();
    locals.sort_unstable();
    locals.dedup();
    let mut entries: Vec<_> = survey.calls.iter().map(|call| call.subroutine).collect();
    entries.sort_unstable();

    let states = vec![None; survey.joins.len()];
    let method = Method { code, instructions, survey };
    // Addresses are not followed across the stack. Compilers store them at once.
    let is_stored =
        |&entry: &usize| method.starting_at(entry)[0].opcode.general() == Opcode::Astore;
    let stored_elsewhere = (!entries.iter().all(is_stored)).then_some(UNKNOWN);
    let fits = states.len() * locals.len() <= MAX_ADDRESSES;
    ensure!(fits, Linkage, "the method's subroutines exceed the limit of 2^24 return addresses");
    let alive = method.looks_reachable();
    Flow { method, locals, entries, stored_elsewhere, alive, states, pending: Vec::new() }
        .follow(cx)
}

struct Method<'a> {
    code: &'a Code<'a>,
    instructions: Vec<Instruction<'a>>,
    survey: &'a Survey,
}

impl<'a> Method<'a> {
    fn starting_at(&self, offset: usize) -> &[Instruction<'a>] {
        &self.instructions[self.instructions.partition_point(|it| it.offset.index() < offset)..]
    }

    /// For each offset, whether it is reached if every handler runs and every `jsr` returns.
    fn looks_reachable(&self) -> Vec<bool> {
        let mut alive = vec![false; self.code.bytecode().len()];
        let mut pending: Vec<_> = self.code.handlers().map(|handler| handler.target).collect();
        pending.push(CodeOffset(0));
        while let Some(offset) = pending.pop() {
            if alive.get_mut(offset.index()).is_none_or(|seen| core::mem::replace(seen, true)) {
                continue;
            }
            let instruction = self.starting_at(offset.index())[0];
            pending.extend(instruction.targets());
            if instruction.opcode.falls_through() || instruction.opcode.general() == Opcode::Jsr {
                pending.push(instruction.end);
            }
        }
        alive
    }
}

struct Flow<'a> {
    method: Method<'a>,
    /// The locals that a `ret` reads, ascending.
    locals: Vec<usize>,
    /// The offsets of the subroutines, ascending.
    entries: Vec<usize>,
    /// What an `astore` stores if it does not start a subroutine.
    stored_elsewhere: Option<u16>,
    alive: Vec<bool>,
    /// One for each join; `None` until it is reached.
    states: Vec<Option<State>>,
    pending: Vec<usize>,
}

impl Flow<'_> {
    fn follow(mut self, cx: &mut Context<'_>) -> Result<()> {
        self.arrive(cx, 0, &vec![None; self.locals.len()], 0)?;
        while let Some(join) = self.pending.pop() {
            let joins = &self.method.survey.joins;
            let (mut at, end) = (joins[join].into(), joins.get(join + 1).map(|&it| it.into()));
            let mut state = self.states[join].clone().unwrap_or_default();
            while let Some(&instruction) = self.method.starting_at(at).first() {
                self.step(cx, &instruction, &mut state)?;
                at = instruction.end.index();
                if !instruction.opcode.falls_through() {
                    break;
                }
                if Some(at) == end {
                    self.arrive(cx, at, &state.addresses, state.depth)?;
                    break;
                }
            }
        }
        Ok(())
    }

    fn step(
        &mut self,
        cx: &mut Context<'_>,
        instruction: &Instruction<'_>,
        State { addresses, depth }: &mut State,
    ) -> Result<()> {
        use Opcode::*;
        let (at, opcode) = (instruction.offset, instruction.opcode.general());
        cx.spend(1 + self.method.code.handlers().len())?;
        if can_throw(opcode) {
            for handler in self.method.code.handlers_at(at) {
                self.arrive(cx, handler.target.index(), addresses, 1)?;
                if handler.catch_type.is_none() {
                    break;
                }
            }
        }
        let (pops, pushes) = stack_effect(cx.pool, instruction);
        *depth =
            depth.checked_sub(pops).ok_or_else(|| unlinkable("the stack runs empty", at))? + pushes;
        let local = local_of(instruction).unwrap_or(0);
        let position = |local| self.locals.binary_search(&local).ok();
        match opcode {
            Istore | Fstore | Astore | Lstore | Dstore => {
                let last = local + usize::from(matches!(opcode, Lstore | Dstore));
                let starts_subroutine = self.entries.binary_search(&at.index()).is_ok();
                let stored =
                    if starts_subroutine { Some(at.0 as u16) } else { self.stored_elsewhere };
                let stored = stored.filter(|_| opcode == Astore);
                (local..=last).filter_map(position).for_each(|it| addresses[it] = stored);
            }
            Ret => {
                let subroutine = position(local)
                    .and_then(|it| addresses[it])
                    .ok_or_else(|| unlinkable("ret has no single return address", at))?;
                let calls = &self.method.survey.calls;
                cx.spend(calls.len())?;
                for call in calls.iter().filter(|call| call.subroutine == subroutine.into()) {
                    if self.alive[call.at] {
                        self.arrive(cx, call.continuation, addresses, *depth)?;
                    }
                }
            }
            _ => instruction
                .targets()
                .try_for_each(|to| self.arrive(cx, to.index(), addresses, *depth))?,
        }
        Ok(())
    }

    fn arrive(
        &mut self,
        cx: &mut Context<'_>,
        offset: usize,
        arriving: &Addresses,
        depth: usize,
    ) -> Result<()> {
        cx.spend(1 + arriving.len())?;
        let join = join_at(&self.method.survey.joins, offset);
        let mut changed = self.states[join].is_none();
        let known =
            self.states[join].get_or_insert_with(|| State { addresses: arriving.clone(), depth });
        if known.depth != depth {
            return Err(unlinkable("the stack has two depths", CodeOffset(offset as u32)));
        }
        for (known, &other) in known.addresses.iter_mut().zip(arriving).filter(|(a, b)| **a != **b)
        {
            let merged = known.zip(other).map(|(a, b)| a.max(b)).filter(|&it| it == UNKNOWN);
            changed |= core::mem::replace(known, merged) != merged;
        }
        if changed {
            self.pending.push(join);
        }
        Ok(())
    }
}

fn unlinkable(what: &'static str, offset: CodeOffset) -> Error {
    Error::from(Unrewritable(what)).at(offset, None)
}

fn local_of(instruction: &Instruction<'_>) -> Option<usize> {
    match instruction.operands {
        Operands::Local(slot) => Some(slot.index()),
        _ => None,
    }
}

/// That pass takes only these for the start of a path to a handler.
fn can_throw(opcode: Opcode) -> bool {
    use Opcode::*;
    [Iaload..=Saload, Iastore..=Sastore, Getstatic..=Monitorenter]
        .iter()
        .any(|it| it.contains(&opcode))
        || matches!(opcode, Ldc | Idiv | Ldiv | Irem | Lrem | Multianewarray)
}
