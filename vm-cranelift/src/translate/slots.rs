//! Moves values between the locals, the stack, registers and homes.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{InstBuilder, Value};
use vm_classfile::LocalSlot;
use vm_classfile::descriptor::ValueKind;
use vm_classfile::frames::Locals;

use super::memory::Place;
use super::state::{Identity, Operand};
use super::tables::Home;
use super::translator::Translator;
use crate::ir::{WORD, trusted, type_of};
use crate::{Constant, Facts};

impl Translator<'_> {
    pub(super) fn new_identity(&mut self) -> Identity {
        self.whole.identities += 1;
        Identity(self.whole.identities)
    }

    /// One of which nothing is known.
    pub(super) fn new_operand(
        &mut self,
        kind: ValueKind,
        value: impl Into<Option<Value>>,
    ) -> Operand {
        Operand {
            identity: self.new_identity(),
            kind,
            value: value.into(),
            home: None,
            is_kept: false,
            is_fresh: false,
            min_length: 0,
            facts: Facts::default(),
        }
    }

    /// A slot's value, in a register.
    pub(super) fn value(&mut self, slot: usize) -> Value {
        let Operand { value, facts, home, kind, .. } = *self.state.operand(slot);
        let loaded = match (value, facts.constant) {
            (Some(value), _) => return value,
            // Making a number again is cheaper than keeping it.
            (_, Some(Constant::Int(number))) => return self.ir.int(number),
            (_, Some(Constant::Long(number))) => return self.ir.word(number as u64),
            (_, Some(Constant::Float(bits))) => {
                return self.ir.ins().f32const(Ieee32::with_bits(bits));
            }
            (_, Some(Constant::Double(bits))) => {
                return self.ir.ins().f64const(Ieee64::with_bits(bits));
            }
            (_, Some(Constant::Null)) => return self.ir.word(0),
            (_, Some(Constant::Object(root))) => {
                let root = self.ir.address(root);
                self.read(Place::at(root), None)
            }
            (_, None) => self.load_from_frame(kind, home.expect("a value lies somewhere")),
        };
        self.state.learn(slot, |it| it.value = Some(loaded));
        loaded
    }

    /// The values in the slots from this one on, deepest first.
    pub(super) fn values_from(&mut self, first: usize) -> Vec<Value> {
        let mut values = Vec::new();
        for slot in first..self.state.slots.len() {
            if self.state.slots[slot].is_some() {
                values.push(self.value(slot));
            }
        }
        values
    }

    pub(super) fn push(&mut self, kind: ValueKind, value: Value) {
        let operand = self.new_operand(kind, value);
        self.state.push(operand);
    }

    /// Pushes a reference that is not null.
    pub(super) fn push_object(&mut self, object: Value) {
        let operand = self.new_operand(ValueKind::Reference, object);
        self.state
            .push(Operand { facts: Facts { is_not_null: true, ..Facts::default() }, ..operand });
    }

    pub(super) fn push_constant(&mut self, constant: Constant) {
        let operand = self.new_operand(constant.kind(), None);
        self.state.push(Operand { facts: constant.into(), ..operand });
    }

    pub(super) fn pop(&mut self, kind: ValueKind) -> Value {
        let value = self.value(self.state.below(kind.slots() - 1));
        self.state.discard(kind.slots());
        value
    }

    /// Takes the values from this slot on off the stack, deepest first.
    pub(super) fn pop_from(&mut self, first: usize) -> Vec<Value> {
        let values = self.values_from(first);
        self.state.slots.truncate(first);
        values
    }

    /// Where the state has a local; `None` if no instruction names it.
    pub(super) fn local(&self, slot: LocalSlot) -> Option<usize> {
        Some(self.locals.start + self.liveness.number(slot)?)
    }

    fn named_local(&self, slot: LocalSlot) -> usize {
        self.local(slot).expect("each local that an instruction names has a number")
    }

    pub(super) fn load_local(&mut self, slot: LocalSlot) {
        self.state.push(*self.state.operand(self.named_local(slot)));
    }

    pub(super) fn store_local(&mut self, slot: LocalSlot, width: usize) {
        let (local, stored) =
            (self.named_local(slot), self.state.slots[self.state.below(width - 1)]);
        self.state.slots[local] = stored.map(|it| Operand { is_kept: false, ..it });
        self.state.discard(width);
    }

    pub(super) fn increment(&mut self, slot: LocalSlot, amount: i16) {
        let before = self.value(self.named_local(slot));
        let after = self.ir.ins().iadd_imm_s(before, i64::from(amount));
        self.push(ValueKind::Int, after);
        self.store_local(slot, 1);
    }

    /// Copies the top `copied` slots to below the `skipped` ones under them.
    pub(super) fn duplicate(&mut self, copied: usize, skipped: usize) {
        let (bottom, end) = (self.state.below(copied + skipped - 1), self.state.slots.len());
        self.state.slots.extend_from_within(end - copied..);
        self.state.slots[bottom..end].rotate_right(copied);
    }

    /// Empties each of the method's locals that is not among these.
    pub(super) fn forget_all_but(&mut self, live: Locals) {
        for (number, slot) in self.state.slots[self.locals.clone()].iter_mut().enumerate() {
            if !live.may_contain(number) {
                *slot = None;
            }
        }
    }

    /// Empties the locals that nothing reads from this instruction on.
    pub(super) fn forget_dead(&mut self) {
        self.forget_all_but(self.liveness.before(self.step));
    }

    /// Gives a home to each operand that is wanted there. Says of each home whether it is in use.
    pub(super) fn send_home(&mut self, is_wanted: impl Fn(usize, &Operand) -> bool) -> Vec<bool> {
        let mut in_use = Vec::new();
        let take = |in_use: &mut Vec<bool>, Home(number)| {
            in_use.resize(in_use.len().max(number as usize + 1), false);
            in_use[number as usize] = true;
        };
        self.state.operands().filter_map(|it| it.home).for_each(|home| take(&mut in_use, home));
        let mut free = Home(self.whole.fixed_homes);
        for slot in 0..self.state.slots.len() {
            if self.state.slots[slot]
                .as_ref()
                .is_some_and(|it| it.home.is_none() && is_wanted(slot, it))
            {
                while in_use.get(free.0 as usize) == Some(&true) {
                    free.0 += 1;
                }
                let value = self.value(slot);
                self.store_in_frame(value, free);
                self.state.learn(slot, |it| it.home = Some(free));
                take(&mut in_use, free);
            }
        }
        in_use
    }

    pub(super) fn load_from_frame(&mut self, kind: ValueKind, home: Home) -> Value {
        let frame = self.frame_address(home);
        self.ir.ins().load(type_of(kind), trusted(), frame, home.offset())
    }

    pub(super) fn store_in_frame(&mut self, value: Value, home: Home) {
        let frame = self.frame_address(home);
        self.ir.ins().store(trusted(), value, frame, home.offset());
    }

    /// It makes the frame large enough for this home.
    fn frame_address(&mut self, home: Home) -> Value {
        let frame = self.whole.tables.frame;
        let size = &mut self.ir.func.sized_stack_slots[frame].size;
        *size = (*size).max(home.offset() as u32 + WORD.bytes());
        let known = self.whole.frame_address.filter(|it| it.0 == self.ir.block).map(|it| it.1);
        let address = known.unwrap_or_else(|| self.ir.ins().stack_addr(WORD, frame, 0));
        self.whole.frame_address = Some((self.ir.block, address));
        address
    }
}
