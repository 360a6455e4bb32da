//! Jumps, branches and returns.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use vm_classfile::descriptor::{FieldType, ValueKind};
use vm_classfile::frames::{BlockId, SlotKind};
use vm_classfile::instruction::Opcode;

use super::state::Path;
use super::translator::Translator;
use crate::Constant;

impl Translator<'_> {
    /// Ends the path with a jump to a block.
    pub(super) fn go_to(&mut self, target: BlockId) {
        let (frame, rank) = (self.flow.frame(target), self.order.rank(target));
        self.forget_all_but(self.liveness.before(self.flow.block(target).steps().start));
        // Other paths may have other kinds there.
        let locals = self.liveness.slots().iter().map(|&slot| frame.local(slot));
        let slots = self.state.slots[self.locals.start..].iter_mut();
        for (slot, kind) in slots.zip(locals.chain(frame.stack().iter().copied())) {
            if !matches!(kind, SlotKind::Value(_)) {
                *slot = None;
            }
        }
        if let Some(header) = self.entries[rank].header.clone() {
            return self.close_loop(target, &header);
        }
        self.whole.jump_values += self.state.slots.len();
        let path = self.suspend();
        self.entries[rank].paths.push(path);
        self.next = self.next.min(rank);
    }

    pub(super) fn send(&mut self, path: Path, target: BlockId) {
        self.resume(path);
        self.go_to(target);
    }

    /// Goes to the only successor: at `goto`, `jsr` or `ret`, or where a block simply ends.
    pub(super) fn jump(&mut self) {
        self.go_to(self.flow.successors(self.block)[0]);
    }

    pub(super) fn branch(&mut self, opcode: Opcode) {
        use Opcode::*;
        match opcode {
            Goto => self.jump(),
            Jsr => {
                self.state.slots.push(None);
                self.jump();
            }
            Ifnull | Ifnonnull => self.branch_on_null(opcode == Ifnull),
            Ifeq | Ifne | Iflt | Ifge | Ifgt | Ifle => {
                self.push_constant(Constant::Int(0));
                self.branch_on_pair(opcode);
            }
            _ => self.branch_on_pair(opcode),
        }
    }

    fn branch_on_pair(&mut self, opcode: Opcode) {
        let first = self.state.below(1);
        if let Some(order) = self.known_order(first) {
            self.state.discard(2);
            return self.take_branch(holds(relation(opcode), order));
        }
        let pair = self.pop_from(first);
        let condition = self.ir.ins().icmp(relation(opcode), pair[0], pair[1]);
        self.branch_if(condition);
    }

    /// The sign of the difference of two operands; for references, 0 if they are the same.
    fn known_order(&mut self, first: usize) -> Option<i32> {
        let [left, right] = [first, first + 1].map(|slot| *self.state.operand(slot));
        match (left.facts.constant?, right.facts.constant?) {
            (Constant::Int(left), Constant::Int(right)) => Some(left.cmp(&right) as i32),
            (one @ Constant::Null, other) | (one, other @ Constant::Null) => {
                Some((one != other).into())
            }
            _ => Some(
                (self.ask(first..first + 2, |vm, site| vm.fold(site))? == Constant::Int(0)).into(),
            ),
        }
    }

    /// Ends the block, whose last instruction is a branch that always goes one way.
    fn take_branch(&mut self, is_taken: bool) {
        self.go_to(self.flow.successors(self.block)[usize::from(!is_taken)]);
    }

    /// Ends the block with the branch that is its last instruction.
    pub(super) fn branch_if(&mut self, condition: Value) {
        let (taken, other) = self.fork(condition);
        let successors = self.flow.successors(self.block);
        self.send(taken, successors[0]);
        self.send(other, successors[1]);
    }

    /// Ends the path, and gives one on which the condition holds and one on which it fails.
    pub(super) fn fork(&mut self, condition: Value) -> (Path, Path) {
        (self.split_off(condition), self.suspend())
    }

    /// Ends the path, and gives those on which a slot has null and an object, if it may.
    pub(super) fn fork_on_null(&mut self, slot: usize) -> (Option<Path>, Option<Path>) {
        match self.state.operand(slot) {
            it if it.is_null() => (Some(self.suspend()), None),
            it if it.facts.is_not_null => (None, Some(self.suspend())),
            _ => {
                let reference = self.value(slot);
                let is_null = self.ir.is_zero(reference);
                let (null, mut object) = self.fork(is_null);
                object.state.learn(slot, |it| it.facts.is_not_null = true);
                (Some(null), Some(object))
            }
        }
    }

    fn branch_on_null(&mut self, jumps_if_null: bool) {
        let (null, object) = self.fork_on_null(self.state.below(0));
        for (path, is_taken) in [(null, jumps_if_null), (object, !jumps_if_null)] {
            if let Some(path) = path {
                self.resume(path);
                self.state.discard(1);
                self.take_branch(is_taken);
            }
        }
    }

    /// Goes on after the current instruction, which has ended on these paths.
    ///
    /// If the next one tests the result, each path does that for itself. So an `instanceof` or an
    /// inlined predicate becomes mere branches, and what they show stays known.
    pub(super) fn join(&mut self, paths: Vec<Path>) {
        use Opcode::*;
        let is_constant = |path: &Path| path.state.top(ValueKind::Int).facts.constant.is_some();
        match self.next_opcode() {
            Some(next @ (Ifeq | Ifne | Ifnull | Ifnonnull | Ireturn | Areturn))
                if paths.len() > 1 && paths.iter().any(is_constant) =>
            {
                self.step += 1;
                for path in paths {
                    self.resume(path);
                    if matches!(next, Ireturn | Areturn) {
                        self.leave_method()
                    } else {
                        self.branch(next)
                    }
                }
            }
            _ => self.merge(paths),
        }
    }

    pub(super) fn leave_method(&mut self) {
        // Final fields must be visible before the object is.
        if !self.whole.processor.keeps_order
            && self.method.is_constructor()
            && self.has_final_fields()
        {
            self.ir.ins().fence();
        }
        if let Some(FieldType::Primitive(primitive)) = self.result {
            self.narrow_top(primitive);
        }
        let result = self.state.slots.len() - self.result.map_or(0, |it| it.kind().slots());
        self.state.slots.drain(self.locals.end..result);
        self.state.slots[self.locals.clone()].fill(None);
        let path = self.suspend();
        self.returns.push(path);
    }

    fn has_final_fields(&self) -> bool {
        self.method.class().fields().any(|it| it.flags().is_final() && !it.flags().is_static())
    }
}

pub(super) fn is_return(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return)
}

/// What a branch tests.
pub(super) fn relation(branch: Opcode) -> IntCC {
    use Opcode::*;
    match branch {
        Ifeq | IfIcmpeq | IfAcmpeq => IntCC::Equal,
        Iflt | IfIcmplt => IntCC::SignedLessThan,
        Ifge | IfIcmpge => IntCC::SignedGreaterThanOrEqual,
        Ifgt | IfIcmpgt => IntCC::SignedGreaterThan,
        Ifle | IfIcmple => IntCC::SignedLessThanOrEqual,
        _ => IntCC::NotEqual,
    }
}

/// Whether a number has this relation to 0.
fn holds(relation: IntCC, number: i32) -> bool {
    match relation {
        IntCC::Equal => number == 0,
        IntCC::SignedLessThan => number < 0,
        IntCC::SignedGreaterThanOrEqual => number >= 0,
        IntCC::SignedGreaterThan => number > 0,
        IntCC::SignedLessThanOrEqual => number <= 0,
        _ => number != 0,
    }
}
