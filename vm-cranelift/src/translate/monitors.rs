//! Entering and leaving monitors.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Value};
use vm_classfile::descriptor::ValueKind;

use super::state::Path;
use super::tables::Home;
use super::translator::Translator;
use crate::ir::{WORD, trusted};
use crate::{Constant, Helper, Symbol, ThinLocks};

/// The bytes of an entry in a thread's stack of locks.
const ENTRY: i32 = 16;

#[derive(Clone, Copy)]
enum Change {
    Take,
    Release,
}

impl Translator<'_> {
    /// `monitorenter` or `monitorexit`, by its helper.
    pub(super) fn use_monitor(&mut self, helper: Helper) {
        let object = self.checked_reference(self.state.below(0));
        self.state.discard(1);
        let Some(locks) = self.whole.layout.thin_locks else {
            let site = self.safepoint();
            self.call(helper, &[object], None, site);
            return;
        };
        let (slow, cursor) = (self.side_path(), self.ir.load_of_thread(WORD, locks.cursor));
        let moved = match helper {
            Helper::MonitorEnter => self.lock_thin(locks, object, cursor, &slow),
            _ => self.unlock_thin(locks, object, cursor, &slow),
        };
        self.ir.store_in_thread(moved, locks.cursor);
        self.detour(slow, |this| {
            let site = this.safepoint();
            this.call(Symbol::Aside(helper), &[object], None, site);
        });
    }

    /// Gives the new cursor.
    fn lock_thin(&mut self, locks: ThinLocks, object: Value, cursor: Value, slow: &Path) -> Value {
        let limit = self.ir.load_of_thread(WORD, locks.limit);
        let is_full = self.ir.ins().icmp(IntCC::Equal, cursor, limit);
        self.leave_if(is_full, slow);
        self.change_lock(locks, object, Change::Take, slow);
        let frame = self.ir.ins().get_frame_pointer(WORD);
        self.ir.ins().store(trusted(), object, cursor, 0);
        self.ir.ins().store(trusted(), frame, cursor, ENTRY / 2);
        self.ir.ins().iadd_imm_s(cursor, i64::from(ENTRY))
    }

    /// Gives the new cursor.
    fn unlock_thin(
        &mut self,
        locks: ThinLocks,
        object: Value,
        cursor: Value,
        slow: &Path,
    ) -> Value {
        let newest = self.ir.ins().load(WORD, trusted(), cursor, -ENTRY);
        let is_other = self.ir.ins().icmp(IntCC::NotEqual, newest, object);
        self.leave_if(is_other, slow);
        self.change_lock(locks, object, Change::Release, slow);
        self.ir.ins().iadd_imm_s(cursor, i64::from(-ENTRY))
    }

    fn change_lock(&mut self, locks: ThinLocks, object: Value, change: Change, slow: &Path) {
        let (free, owner) = (self.ir.int(0), self.ir.load_of_thread(I32, locks.owner));
        // Without a count the step spoils the owner, and so leads to the helper.
        let one_hold = 1_i32.wrapping_shl(locks.nesting.trailing_zeros());
        let (from, to, step) = match change {
            Change::Take => (free, owner, one_hold),
            Change::Release => (owner, free, one_hold.wrapping_neg()),
        };
        let word = self.ir.ins().iadd_imm_u(object, i64::from(locks.word.0));
        let found = self.ir.ins().load(I32, trusted(), word, 0);
        let is_unusual = self.ir.ins().icmp(IntCC::NotEqual, found, from);
        let nested = self.split_off(is_unusual);
        self.swap_lock(word, [from, to], slow);
        self.detour(nested, |this| {
            let (step, rest) = (this.ir.int(step), this.ir.int(!locks.nesting as i32));
            let next = this.ir.ins().iadd(found, step);
            let [before, after] = [found, next].map(|it| this.ir.ins().bxor(it, owner));
            let differences = this.ir.ins().bor(before, after);
            let is_not_own = this.ir.ins().band(differences, rest);
            this.leave_if(is_not_own, slow);
            this.swap_lock(word, [found, next], slow);
        });
    }

    fn swap_lock(&mut self, word: Value, [from, to]: [Value; 2], slow: &Path) {
        let found = self.ir.ins().atomic_cas(trusted(), word, from, to);
        let has_failed = self.ir.ins().icmp(IntCC::NotEqual, found, from);
        self.leave_if(has_failed, slow);
    }

    /// Enters the monitor of a synchronized method, which is on its receiver unless it is static.
    pub(super) fn lock_method(&mut self, receiver: Option<Value>) {
        let is_thin = self.whole.layout.thin_locks.is_some();
        let object = if is_thin && self.push_monitor(receiver) {
            self.duplicate(1, 0);
            self.use_monitor(Helper::MonitorEnter);
            self.pop(ValueKind::Reference)
        } else {
            let receiver = receiver.unwrap_or_else(|| self.ir.word(0));
            self.get_from(Helper::LockMethod, &[receiver])
        };
        self.hold_monitor(object);
    }

    /// Says whether the object is known.
    fn push_monitor(&mut self, receiver: Option<Value>) -> bool {
        match receiver {
            Some(receiver) => self.push_object(receiver),
            None => match self.runtime.class_object() {
                Some(root) => self.push_constant(Constant::Object(root)),
                None => return false,
            },
        }
        true
    }

    pub(super) fn hold_monitor(&mut self, object: Value) {
        self.store_in_frame(object, Home::MONITOR);
        self.whole.is_locked = true;
    }

    pub(super) fn unlock_method(&mut self) {
        if std::mem::take(&mut self.whole.is_locked) {
            let object = self.load_from_frame(ValueKind::Reference, Home::MONITOR);
            self.push_object(object);
            self.use_monitor(Helper::MonitorExit);
        }
    }
}
