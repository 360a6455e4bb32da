//! Calls and checks: the places where the VM sees the frame.

use std::ops::Range;

use cranelift_codegen::ir::{InstBuilder, SourceLoc, Value};

use super::symbols::Ready;
use super::tables::{Check, Home, Tables};
use super::translator::{Cover, Translator};
use crate::code::Site;
use crate::ir::WORD;
use crate::{Helper, MachineOffset};

impl Translator<'_> {
    /// Prepares for a call that may collect or throw. Afterwards no reference is in a register.
    pub(super) fn safepoint(&mut self) -> Ready {
        self.forget_dead();
        let (start, Cover { handlers, needed, locals }) =
            (self.whole.tables.roots.len(), self.whole.cover.clone());
        self.keep_for_handlers();
        let in_use = self.send_home(|_, it| it.needs_root());
        let homes = (0..).zip(in_use).filter(|it| it.1).map(|it| Home(it.0));
        self.whole.tables.roots.extend(homes);
        for (slot, operand) in self.state.slots.iter_mut().enumerate() {
            if let Some(operand) = operand.as_mut().filter(|it| it.is_reference()) {
                (operand.value, operand.is_fresh) = (None, false);
                operand.is_kept &=
                    !handlers.is_empty() && slot < locals && needed.may_contain(slot);
            }
        }
        self.add_site(start, handlers)
    }

    /// Prepares for a call that always throws, or a check. Only a handler needs anything.
    pub(super) fn throwing_site(&mut self) -> Ready {
        let start = self.whole.tables.roots.len();
        self.keep_for_handlers();
        self.add_site(start, self.whole.cover.handlers.clone())
    }

    /// Puts the locals where the handlers expect them, and adds the roots among those places.
    fn keep_for_handlers(&mut self) {
        let Cover { ref handlers, needed, locals } = self.whole.cover;
        let locals = if handlers.is_empty() { 0 } else { locals };
        for local in (0..locals).filter(|&it| needed.may_contain(it)) {
            let Some(operand) = self.state.slots[local] else { continue };
            if !operand.is_kept {
                let value = self.value(local);
                self.store_in_frame(value, Home::of_local(local));
                self.state.slots[local].iter_mut().for_each(|it| it.is_kept = true);
            }
            if operand.is_reference() {
                self.whole.tables.roots.push(Home::of_local(local));
            }
        }
    }

    /// Notes a site whose roots have been added from `start` on.
    fn add_site(&mut self, start: usize, handlers: Range<usize>) -> Ready {
        let offset = self.whole.callers.first().map_or(self.instruction().offset, |it| it.offset);
        let (inlining, is_locked) = (self.inlining(), self.whole.is_locked);
        let Tables { sites, roots, .. } = &mut self.whole.tables;
        roots.extend(is_locked.then_some(Home::MONITOR));
        let mut run = start as u32..roots.len() as u32;
        if let Some(Site { roots: before, .. }) = sites.last()
            && roots[before.start as usize..before.end as usize] == roots[start..]
        {
            roots.truncate(start);
            run = before.clone();
        }
        sites.push(Site {
            return_offset: MachineOffset(0),
            offset,
            roots: run,
            handlers: handlers.start as u32..handlers.end as u32,
            is_locked,
            is_exit: false,
            inlining,
        });
        Ready(SourceLoc::new(sites.len() as u32 - 1))
    }

    /// Calls a helper that may collect, for its result.
    pub(super) fn get_from(&mut self, helper: Helper, arguments: &[Value]) -> Value {
        let site = self.safepoint();
        self.call_for(helper, arguments, WORD, site)
    }

    /// Ends the path with a helper that throws.
    pub(super) fn throw_by(&mut self, helper: Helper, arguments: &[Value]) {
        let site = self.throwing_site();
        self.call(helper, arguments, None, site);
        self.ir.unreachable();
        self.is_open = false;
    }

    pub(super) fn check(&mut self, check: Check, value: Value) {
        let site = self.throwing_site();
        let trap = self.ir.ins().trapz(value, check.code());
        self.mark(trap, site);
    }

    pub(super) fn check_not_null(&mut self, slot: usize) {
        if !self.state.operand(slot).facts.is_not_null {
            let reference = self.value(slot);
            self.check(Check::NotNull, reference);
            self.state.learn(slot, |it| it.facts.is_not_null = true);
        }
    }

    /// A slot's reference, after a null check if it needs one.
    pub(super) fn checked_reference(&mut self, slot: usize) -> Value {
        self.check_not_null(slot);
        self.value(slot)
    }
}
