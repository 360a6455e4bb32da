//! Calls and checks: the places where the VM sees the frame.

use std::ops::Range;

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{FuncRef, Inst, InstBuilder, SigRef, SourceLoc, Type, Value};
use cranelift_codegen::isa::CallConv;
use vm_classfile::frames::Locals;

use super::state::Slot;
use super::tables::{Check, Tables};
use super::translator::Translator;
use crate::code::Site;
use crate::ir::{WORD, trusted};
use crate::{Helper, Initialization, MachineOffset, Symbol, Thread};

/// The frame is ready for one call or check, which must be the next thing to change the state.
/// Calls on paths that exclude each other may share it.
#[derive(Clone)]
#[must_use]
pub(super) struct Ready(SourceLoc);

impl Translator<'_> {
    /// Prepares for a call that may collect or throw. Afterwards no reference is in a register.
    pub(super) fn safepoint(&mut self) -> Ready {
        let handlers = self.save_for_handlers();
        self.save_references(handlers)
    }

    /// Prepares for a call that may collect, and whose exceptions this method does not catch.
    pub(super) fn safepoint_outside_handlers(&mut self) -> Ready {
        self.save_references(0..0)
    }

    /// Prepares for a call that always throws, or a check. Only a handler needs anything.
    pub(super) fn throwing_site(&mut self) -> Ready {
        let (handlers, start) = (self.save_for_handlers(), self.tables.roots.len());
        if !handlers.is_empty() {
            let needed = self.liveness.in_handlers_of(self.block);
            for local in (0..self.state.locals).filter(|&local| needed.may_contain(local)) {
                if matches!(self.state.slots[local], Slot::Holds(it) if it.is_reference()) {
                    let home = self.send_home(local);
                    self.tables.roots.push(home);
                }
            }
        }
        self.add_site(start, handlers)
    }

    fn save_for_handlers(&mut self) -> Range<usize> {
        let handlers = self.current_block().handlers();
        if !handlers.is_empty() {
            let needed = self.liveness.in_handlers_of(self.block);
            for local in (0..self.state.locals).filter(|&it| needed.may_contain(it)) {
                if let Slot::Holds(_) = self.state.slots[local] {
                    self.send_home(local);
                }
            }
        }
        handlers
    }

    fn save_references(&mut self, handlers: Range<usize>) -> Ready {
        let mut live = self.liveness.before(self.step);
        for slot in &self.state.slots[self.state.locals..] {
            if let Slot::SameAs(local) = *slot {
                live = live | Locals::only(local);
            }
        }
        let start = self.tables.roots.len();
        for slot in 0..self.state.slots.len() {
            if !matches!(self.state.slots[slot], Slot::Holds(it) if it.is_reference()) {
                continue;
            }
            if slot >= self.state.locals || live.may_contain(slot) {
                let home = self.send_home(slot);
                self.tables.roots.push(home);
                self.state.operand(slot).value = None;
            } else {
                self.state.slots[slot] = Slot::Empty;
            }
        }
        self.add_site(start, handlers)
    }

    /// Notes a site whose roots have been added from `start` on.
    fn add_site(&mut self, start: usize, handlers: Range<usize>) -> Ready {
        let Tables { sites, roots, monitor, .. } = &mut self.tables;
        if self.is_locked {
            roots.push(*monitor);
        }
        let mut run = start as u32..roots.len() as u32;
        if let Some(Site { roots: before, .. }) = sites.last()
            && roots[before.start as usize..before.end as usize] == roots[start..]
        {
            roots.truncate(start);
            run = before.clone();
        }
        sites.push(Site {
            return_offset: MachineOffset(0),
            offset: self.flow.instructions()[self.step].offset,
            roots: run,
            handlers: handlers.start as u32..handlers.end as u32,
            is_locked: self.is_locked,
        });
        Ready(SourceLoc::new(sites.len() as u32 - 1))
    }

    fn import(&mut self, symbol: Symbol, signature: SigRef) -> FuncRef {
        /// Searching no further keeps a method of many calls linear.
        const RECENT: usize = 16;
        let imports = &self.ir.func.dfg.ext_funcs;
        let mut recent = imports.iter().rev().take(RECENT);
        let symbols = &mut self.tables.symbols;
        match recent.find(|(it, data)| data.signature == signature && symbols[it.index()] == symbol)
        {
            Some((known, _)) => known,
            None => {
                symbols.push(symbol);
                self.ir.import(symbols.len() - 1, signature)
            }
        }
    }

    pub(super) fn mark(&mut self, inst: Inst, Ready(site): Ready) {
        self.ir.func.set_srcloc(inst, site);
    }

    /// A direct call. It needs no site if it neither collects nor throws.
    pub(super) fn call(
        &mut self,
        symbol: impl Into<Symbol>,
        arguments: &[Value],
        result: Option<Type>,
        site: impl Into<Option<Ready>>,
    ) -> Inst {
        let symbol = symbol.into();
        let is_poll = symbol == Symbol::Helper(Helper::Poll);
        let convention = if is_poll { CallConv::PreserveAll } else { CallConv::SystemV };
        let signature = self.ir.signature(convention, arguments, result.as_slice());
        let callee = self.import(symbol, signature);
        let call = self.ir.ins().call(callee, arguments);
        if let Some(site) = site.into() {
            self.mark(call, site);
        }
        call
    }

    /// A direct call for its result.
    pub(super) fn call_for(
        &mut self,
        symbol: impl Into<Symbol>,
        arguments: &[Value],
        result: Type,
        site: impl Into<Option<Ready>>,
    ) -> Value {
        let call = self.call(symbol, arguments, Some(result), site);
        self.ir.func.dfg.first_result(call)
    }

    /// Calls a helper that may collect, for its result.
    pub(super) fn ask(&mut self, helper: Helper, arguments: &[Value]) -> Value {
        let site = self.safepoint();
        self.call_for(helper, arguments, WORD, site)
    }

    pub(super) fn check(&mut self, check: Check, value: Value) {
        let site = self.throwing_site();
        let trap = self.ir.ins().trapz(value, check.code());
        self.mark(trap, site);
    }

    /// A slot's reference, after a null check if it needs one.
    pub(super) fn checked_reference(&mut self, slot: usize) -> Value {
        let reference = self.value(slot);
        if !std::mem::replace(&mut self.state.operand(slot).is_not_null, true) {
            self.check(Check::NotNull, reference);
        }
        reference
    }

    pub(super) fn initialize(&mut self, initialization: Option<Initialization>) {
        let Some(Initialization { class, flag }) = initialization else { return };
        let site = self.safepoint();
        let flag = self.ir.address(flag);
        let is_done = self.ir.ins().atomic_load(I8, trusted(), flag);
        let is_due = self.ir.is_zero(is_done);
        let done = self.ir.start_unlikely(is_due);
        let class = self.ir.word(class.0);
        self.call(Helper::Initialize, &[class], None, site);
        self.ir.jump_and_start(done);
    }

    pub(super) fn poll(&mut self) {
        let site = self.safepoint_outside_handlers();
        let thread = self.ir.ins().get_pinned_reg(WORD);
        let is_requested = self.ir.ins().load(I32, trusted(), thread, Thread::POLL);
        let done = self.ir.start_unlikely(is_requested);
        self.call(Helper::Poll, &[], None, site);
        self.ir.jump_and_start(done);
    }
}
