//! Direct calls.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{FuncRef, Inst, InstBuilder, SigRef, SourceLoc, Type, Value};
use cranelift_codegen::isa::CallConv;

use super::translator::Translator;
use crate::{Helper, Symbol, Thread};

/// The frame is ready for one call or check, which must be the next thing to change the state.
/// Calls on paths that exclude each other may share it.
#[derive(Clone)]
#[must_use]
pub(super) struct Ready(pub(super) SourceLoc);

impl Translator<'_> {
    fn import(&mut self, symbol: Symbol, signature: SigRef) -> FuncRef {
        /// Searching no further keeps a method of many calls linear.
        const RECENT: usize = 16;
        let imports = &self.ir.func.dfg.ext_funcs;
        let mut recent = imports.iter().rev().take(RECENT);
        let symbols = &mut self.whole.tables.symbols;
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
        let keeps_all = matches!(symbol, Symbol::Helper(Helper::Poll) | Symbol::Aside(_));
        let convention = if keeps_all { CallConv::PreserveAll } else { CallConv::SystemV };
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

    /// Calls a helper [aside](Symbol::Aside) for its result.
    pub(super) fn call_aside(
        &mut self,
        helper: Helper,
        arguments: &[Value],
        result: Type,
        site: impl Into<Option<Ready>>,
    ) -> Value {
        self.call(Symbol::Aside(helper), arguments, None, site);
        self.ir.load_of_thread(result, Thread::RESULT)
    }
}
