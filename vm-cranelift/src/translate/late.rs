//! Instructions that are resolved only after they are compiled.
//!
//! The paths of one instruction share the state. So all that changes it, such as loading a slot
//! or preparing a site, comes before they part.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::translator::Translator;
use crate::ir::{WORD, trusted};
use crate::{Address, Helper, Resolution};

impl Translator<'_> {
    /// The address of the current instruction's [`Resolution`], if the VM has one.
    pub(super) fn resolution(&mut self) -> Option<Address> {
        self.look_up(|vm, site| vm.resolution(site))
    }

    /// Its kind, which is 0 while it is not set, and its word.
    pub(super) fn read_resolution(&mut self, resolution: Address) -> (Value, Value) {
        let resolution = self.ir.address(resolution);
        let kind = self.ir.ins().atomic_load(I32, trusted(), resolution);
        (kind, self.ir.ins().load(WORD, trusted(), resolution, Resolution::WORD))
    }

    /// What `helper` gives; or, once the instruction is resolved, what `known` makes of the word.
    pub(super) fn resolve(
        &mut self,
        helper: Helper,
        arguments: &[Value],
        known: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let Some(resolution) = self.resolution() else { return self.get_from(helper, arguments) };
        let site = self.safepoint();
        let (kind, word) = self.read_resolution(resolution);
        let (is_due, done) = (self.ir.is_zero(kind), self.ir.new_block());
        let resolved = self.ir.start_unlikely(is_due);
        let answer = self.call_for(helper, arguments, WORD, site);
        self.leave_with(done, answer);
        self.ir.start(resolved);
        let answer = known(self, word);
        self.leave_with(done, answer);
        self.ir.start(done);
        self.ir.func.dfg.append_block_param(done, WORD)
    }

    pub(super) fn leave_with(&mut self, block: Block, value: Value) {
        self.ir.ins().jump(block, &[value.into()]);
    }
}
