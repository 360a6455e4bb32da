//! Leaving for the interpreter.
//!
//! An exit only stores what is not in the frame yet. All then share one call, so that an exit with
//! few values costs less to compile than the call that it spares.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, SourceLoc};
use vm_classfile::CodeOffset;

use super::state::Operand;
use super::symbols::Ready;
use super::tables::Home;
use super::translator::Translator;
use crate::code::Site;
use crate::ir::{WORD, type_of};
use crate::{FrameOffset, Helper, MachineOffset, Source};

/// Once the exits have this many values in all, what has never run is translated after all.
const MAX_VALUES: usize = 8_000;

impl Translator<'_> {
    /// Ends the path. The interpreter does the current instruction, whose operands are untouched.
    pub(super) fn exit(&mut self) {
        self.forget_dead();
        self.send_home(|_, it| small(it).is_none());
        let (newest, slots) = (self.scope(None), &self.state.slots);
        let scopes = self.whole.callers.iter().chain([&newest]);
        let ends = scopes.clone().skip(1).map(|it| it.base).chain([slots.len()]);
        let mut monitor = self.whole.is_locked.then(|| in_frame(Home::MONITOR));
        for (scope, end) in scopes.zip(ends) {
            let (&stack, locals) = scope.slots.split_last().expect("it has a stack");
            let numbered = slots[scope.base..end].iter().zip(locals.iter().copied().chain(stack..));
            let values =
                numbered.filter_map(|(operand, slot)| Some((slot, source(operand.as_ref()?)?)));
            self.whole.tables.exits.add_frame(scope.inlined, scope.offset, monitor.take(), values);
        }
        self.whole.has_exits = self.whole.tables.exits.value_count() < MAX_VALUES;
        let number = self.ir.int(self.whole.tables.exits.close() as i32);
        let exit = *self.whole.exit.get_or_insert_with(|| self.ir.new_block());
        self.ir.ins().jump(exit, &[number.into()]);
        self.is_open = false;
    }

    /// Whether the current instruction, which is not resolved, is better left to the interpreter.
    pub(super) fn is_unreached(&mut self) -> bool {
        self.whole.has_exits && self.look_up(|vm, site| vm.is_unreached(site))
    }

    /// Says whether that has ended the path.
    pub(super) fn exit_if_unreached(&mut self) -> bool {
        let is_unreached = self.is_unreached();
        if is_unreached {
            self.exit();
        }
        is_unreached
    }

    /// Adds the call that the exits share, at the end of the compiled method.
    pub(super) fn finish_exits(&mut self) {
        let Some(exit) = self.whole.exit else { return };
        self.ir.is_cold = true;
        self.ir.start(exit);
        let number = self.ir.func.dfg.append_block_param(exit, I32);
        let sites = &mut self.whole.tables.sites;
        let site = Ready(SourceLoc::new(sites.len() as u32));
        sites.push(Site {
            return_offset: MachineOffset(0),
            offset: CodeOffset(0),
            roots: 0..0,
            handlers: 0..0,
            is_locked: false,
            is_exit: true,
            inlining: None,
        });
        let bits = self.call_for(Helper::Resume, &[number], WORD, site);
        let result = self.result.map(|it| self.ir.low_bits(bits, type_of(it.kind())));
        self.ir.ins().return_(result.as_slice());
    }
}

/// A constant that needs no place in the frame.
fn small(operand: &Operand) -> Option<i32> {
    if operand.is_null() { Some(0) } else { operand.integer()?.try_into().ok() }
}

fn source(operand: &Operand) -> Option<Source> {
    small(operand).map(Source::Small).or(operand.home.map(in_frame))
}

fn in_frame(home: Home) -> Source {
    Source::Frame(FrameOffset(home.offset()))
}
