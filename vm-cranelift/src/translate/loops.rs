//! The start of a loop, whose state must be settled before the jumps back to it are known.
//!
//! What the loop may change is a parameter of its header. Any other reference stays in its home,
//! where a call in the loop costs it nothing, and keeps what is known of it.

use std::rc::Rc;

use cranelift_codegen::ir::{BlockArg, InstBuilder};
use vm_classfile::frames::{BlockId, Locals};

use super::state::Operand;
use super::translator::{Header, Translator};
use crate::ir::type_of;

impl Translator<'_> {
    /// `written` has the locals that the loop may change.
    pub(super) fn open_loop(&mut self, written: Locals) {
        let locals = self.locals.clone();
        let stays = |slot: usize| {
            slot < locals.start || slot < locals.end && !written.may_contain(slot - locals.start)
        };
        self.send_home(|slot, it| stays(slot) && it.needs_root());
        // A handler in the loop jumps back with values of its own.
        let has_handlers = !self.flow.handlers().is_empty();
        let mut header =
            Header { block: self.ir.new_block(), parameters: Vec::new(), at_home: Vec::new() };
        let mut state = self.state.clone();
        for (slot, operand) in state.slots.iter_mut().enumerate() {
            let Some(operand) = operand else { continue };
            (operand.is_kept, operand.is_fresh) = (false, false);
            if stays(slot) && operand.is_reference() {
                operand.value = None;
                header.at_home.extend(operand.needs_root().then_some((slot, *operand)));
            } else if !stays(slot) || has_handlers && operand.facts.constant.is_none() {
                let parameter =
                    self.ir.func.dfg.append_block_param(header.block, type_of(operand.kind));
                *operand = self.new_operand(operand.kind, parameter);
                header.parameters.push(slot);
            }
        }
        // A later turn may have called.
        state.has_called = true;
        self.jump_to_header(&header);
        self.ir.start(header.block);
        self.state = state;
        self.entries[self.order.rank(self.block)].header = Some(Rc::new(header));
    }

    /// Ends the path with a poll and a jump back.
    pub(super) fn close_loop(&mut self, target: BlockId, header: &Header) {
        let (block, step) = (self.block, self.step);
        self.move_to(target);
        self.poll();
        self.jump_to_header(header);
        self.move_to(block);
        (self.step, self.is_open) = (step, false);
    }

    fn jump_to_header(&mut self, header: &Header) {
        let arguments: Vec<BlockArg> =
            header.parameters.iter().map(|&slot| self.value(slot).into()).collect();
        // One may lie where another belongs, so all are loaded before any is stored.
        let mut moves = Vec::new();
        for &(slot, Operand { home, .. }) in &header.at_home {
            if self.state.operand(slot).home != home {
                moves.extend(home.map(|home| (self.value(slot), home)));
            }
        }
        moves.into_iter().for_each(|(value, home)| self.store_in_frame(value, home));
        self.whole.jump_values += arguments.len();
        self.ir.ins().jump(header.block, &arguments);
    }
}
