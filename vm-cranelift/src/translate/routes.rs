//! How a call finds its code, and the call itself.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{BlockArg, InstBuilder, Type, Value};
use vm_classfile::descriptor::FieldType;

use super::narrow::result_type;
use super::symbols::Ready;
use super::translator::Translator;
use crate::ir::{WORD, trusted};
use crate::runtime::Route;
use crate::{
    Address, Callee, Error, ErrorKind, Helper, Itable, MethodWord, Resolution, Result, Symbol,
};

/// A call whose arguments are on the stack.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// The slot of its first argument.
    pub(super) first: usize,
    pub(super) has_receiver: bool,
    pub(super) result: Option<FieldType<'a>>,
}

/// Where a call goes.
pub(super) enum Destination {
    Symbol(Symbol),
    Cell(Value),
    /// What a vtable has.
    Entry(Value),
    /// That, or 0 for [`Helper::Invoke`].
    Late(Value),
    Leaf(Address),
}

impl Translator<'_> {
    pub(super) fn destination(&mut self, callee: Callee, call: Call<'_>) -> Result<Destination> {
        Ok(match callee.route {
            Route::Direct(word) => Destination::Symbol(Symbol::Method(word)),
            Route::Cell(cell) => Destination::Cell(self.ir.address(cell)),
            Route::Leaf(function) => Destination::Leaf(function),
            Route::Found(finder, word) => {
                let itable = callee.itable.filter(|_| call.has_receiver);
                Destination::Entry(self.find(finder, word, itable, call.first))
            }
            _ if !call.has_receiver => {
                return Err(Error::new(
                    ErrorKind::Answer,
                    "a static callee cannot depend on a receiver",
                ));
            }
            Route::Vtable(offset) => {
                let class = self.class_of(call.first);
                Destination::Entry(self.ir.ins().load(WORD, trusted(), class, offset.0))
            }
            Route::Selected(word) => {
                let arguments = [self.value(call.first), self.ir.word(word.0)];
                Destination::Entry(self.get_from(Helper::SelectMethod, &arguments))
            }
        })
    }

    fn find(
        &mut self,
        finder: Address,
        word: MethodWord,
        itable: Option<Itable>,
        first: usize,
    ) -> Value {
        let ends = [first, self.state.slots.len().saturating_sub(1).max(first)].map(|slot| {
            match self.state.slots.get(slot) {
                Some(Some(operand)) if operand.is_reference() => self.value(slot),
                _ => self.ir.word(0),
            }
        });
        let ask_finder = |this: &mut Self| {
            let (finder, word) = (this.ir.address(finder), this.ir.word(word.0));
            let call = this.ir.call_address(finder, &[ends[0], ends[1], word], &[WORD]);
            this.ir.func.dfg.first_result(call)
        };
        let Some(Itable { probe, entry, named }) = itable else { return ask_finder(self) };

        let (class, missed, done) =
            (self.class_of(first), self.ir.new_block(), self.ir.new_block());
        for probe in named.into_iter().chain([probe]) {
            let ((is_miss, _), hit) = (self.misses(class, probe), self.ir.new_block());
            self.ir.ins().brif(is_miss, missed, [], hit, []);
            self.ir.start(hit);
        }
        let offset = self.ir.ins().uload32(trusted(), class, probe.offset.0 + 4);
        let table = self.ir.ins().iadd(class, offset);
        let found = self.ir.ins().load(WORD, trusted(), table, entry);
        self.leave_with(done, found);
        self.ir.start(missed);
        self.ir.func.layout.set_cold(missed);
        let found = ask_finder(self);
        self.leave_with(done, found);
        self.ir.start(done);
        self.ir.func.dfg.append_block_param(done, WORD)
    }

    /// Where a call goes that is not resolved yet.
    pub(super) fn late_destination(&mut self, call: Call<'_>) -> Destination {
        let Some(resolution) = self.resolution() else {
            return Destination::Symbol(Helper::Invoke.into());
        };
        let receiver = call.has_receiver.then(|| (self.value(call.first), self.safepoint()));
        let (kind, word) = self.read_resolution(resolution);
        let (done, nowhere) = (self.ir.new_block(), self.ir.word(0));
        // `Invoke` also throws for a null receiver, after any error of linking.
        for needed in [Some(kind), receiver.as_ref().map(|it| it.0)].into_iter().flatten() {
            let next = self.ir.new_block();
            self.ir.ins().brif(needed, next, [], done, &[nowhere.into()]);
            self.ir.start(next);
        }
        if let Some((receiver, site)) = receiver {
            let is = |this: &mut Self, wanted: u32| {
                this.ir.ins().icmp_imm_u(IntCC::Equal, kind, i64::from(wanted))
            };
            let is_selected = is(self, Resolution::SELECTED);
            let other = self.ir.start_unlikely(is_selected);
            let entry = self.call_for(Helper::SelectMethod, &[receiver, word], WORD, site);
            self.leave_with(done, entry);

            self.ir.start(other);
            let (is_virtual, in_vtable, other) =
                (is(self, Resolution::VTABLE), self.ir.new_block(), self.ir.new_block());
            self.ir.ins().brif(is_virtual, in_vtable, [], other, []);
            self.ir.start(in_vtable);
            let class = self.ir.class_of(receiver, self.whole.layout.class);
            let address = self.ir.ins().iadd(class, word);
            let entry = self.ir.ins().load(WORD, trusted(), address, 0);
            self.leave_with(done, entry);
            self.ir.start(other);
        }
        let entry = match self.whole.layout.called_cell {
            Some(_) => word,
            None => self.ir.ins().load(WORD, trusted(), word, 0),
        };
        self.leave_with(done, entry);
        self.ir.start(done);
        Destination::Late(self.ir.func.dfg.append_block_param(done, WORD))
    }

    /// Replaces the arguments with the result.
    pub(super) fn make_call(&mut self, to: Destination, call: Call<'_>) {
        let arguments = self.pop_from(call.first);
        let site = (!matches!(to, Destination::Leaf(_))).then(|| self.safepoint());
        self.state.has_called |= site.is_some();
        let value = self.call_to(to, &arguments, call.result.map(result_type), site);
        if let Some((result, value)) = call.result.zip(value) {
            self.push_result(result, value);
        }
    }

    fn call_to(
        &mut self,
        to: Destination,
        arguments: &[Value],
        result: Option<Type>,
        site: Option<Ready>,
    ) -> Option<Value> {
        let called_cell = self.whole.layout.called_cell;
        let code = match to {
            Destination::Symbol(symbol) => {
                if let (Symbol::Helper(_), Some(called)) = (symbol, called_cell) {
                    let none = self.ir.word(0);
                    self.ir.store_in_thread(none, called);
                }
                let call = self.call(symbol, arguments, result, site);
                return self.ir.func.dfg.inst_results(call).first().copied();
            }
            Destination::Late(entry) => return self.call_late(entry, arguments, result, site),
            Destination::Leaf(function) => self.ir.address(function),
            Destination::Entry(code) if called_cell.is_none() => code,
            Destination::Cell(cell) | Destination::Entry(cell) => {
                called_cell.inspect(|&called| self.ir.store_in_thread(cell, called));
                self.ir.ins().load(WORD, trusted(), cell, 0)
            }
        };
        let call = self.ir.call_address(code, arguments, result.as_slice());
        site.into_iter().for_each(|site| self.mark(call, site));
        self.ir.func.dfg.inst_results(call).first().copied()
    }

    fn call_late(
        &mut self,
        entry: Value,
        arguments: &[Value],
        result: Option<Type>,
        site: Option<Ready>,
    ) -> Option<Value> {
        let (is_due, done) = (self.ir.is_zero(entry), self.ir.new_block());
        let resolved = self.ir.start_unlikely(is_due);
        let helper = Destination::Symbol(Helper::Invoke.into());
        for (to, next) in [(helper, resolved), (Destination::Entry(entry), done)] {
            let value = self.call_to(to, arguments, result, site.clone());
            self.ir.ins().jump(done, value.map(BlockArg::from).as_slice());
            self.ir.start(next);
        }
        result.map(|it| self.ir.func.dfg.append_block_param(done, it))
    }
}
