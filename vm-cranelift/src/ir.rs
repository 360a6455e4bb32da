//! Appends Cranelift's instructions to a function.
//!
//! The translator joins paths itself, so it needs no SSA builder.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, AliasRegion, AliasRegionData, Block, BlockArg, BlockCall, DataFlowGraph,
    ExceptionTableData, ExceptionTableItem, ExceptionTag, ExtFuncData, ExternalName, FuncRef,
    Function, Inst, InstBuilder, InstBuilderBase, InstructionData, MemFlagsData, SigRef, Signature,
    TrapCode, Type, UserExternalName, Value,
};
use cranelift_codegen::isa::CallConv;
use vm_classfile::descriptor::ValueKind;

use crate::{Address, ClassField, ThreadOffset};

/// References, addresses and the VM's words.
pub(crate) const WORD: Type = I64;
/// Ends a block after a call that does not return.
const UNREACHABLE: TrapCode = TrapCode::unwrap_user(1);

/// The flags of every load and store, atomic or not. It is aligned, follows the checks that make
/// it valid, and lies in the function's one alias region.
///
/// The region keeps stores alive. Without one, the optimiser takes no call, fence or other store
/// to read what was stored, and drops the store if each path to a `return` overwrites it. Our
/// exceptions take no path that it sees, nor do other threads.
pub(crate) fn trusted() -> MemFlagsData {
    MemFlagsData::trusted().with_alias_region(Some(AliasRegion::from_u32(0)))
}

pub(crate) fn type_of(kind: ValueKind) -> Type {
    match kind {
        ValueKind::Int => I32,
        ValueKind::Long | ValueKind::Reference => I64,
        ValueKind::Float => F32,
        ValueKind::Double => F64,
    }
}

/// A function, and the block that is being filled.
pub(crate) struct Ir<'f> {
    pub(crate) func: &'f mut Function,
    pub(crate) block: Block,
    /// Whether the blocks that are started from now on seldom run.
    pub(crate) is_cold: bool,
}

impl<'f> Ir<'f> {
    /// Starts the entry block of an empty function.
    pub(crate) fn new(
        func: &'f mut Function,
        convention: CallConv,
        parameters: impl IntoIterator<Item = Type>,
        results: impl IntoIterator<Item = Type>,
    ) -> Self {
        let block = func.dfg.make_block();
        func.layout.append_block(block);
        func.dfg.alias_regions.push(AliasRegionData { user_id: 0, description: "memory".into() });
        func.signature.call_conv = convention;
        func.signature.returns.extend(results.into_iter().map(AbiParam::new));
        for parameter in parameters {
            func.signature.params.push(AbiParam::new(parameter));
            func.dfg.append_block_param(block, parameter);
        }
        Self { func, block, is_cold: false }
    }

    /// The same, for a while.
    pub(crate) fn reborrow(&mut self) -> Ir<'_> {
        Ir { func: self.func, block: self.block, is_cold: self.is_cold }
    }

    pub(crate) fn ins(&mut self) -> Append<'_> {
        Append { func: self.func, block: self.block }
    }

    pub(crate) fn new_block(&mut self) -> Block {
        self.func.dfg.make_block()
    }

    /// Goes on at the end of a block. A new one is placed after all others.
    pub(crate) fn start(&mut self, block: Block) {
        if !self.func.layout.is_block_inserted(block) {
            self.func.layout.append_block(block);
            if self.is_cold {
                self.func.layout.set_cold(block);
            }
        }
        self.block = block;
    }

    /// Branches to a rarely run block if `condition` holds, and goes on there. Gives the block
    /// for the usual case.
    pub(crate) fn start_unlikely(&mut self, condition: Value) -> Block {
        let (unlikely, usual) = (self.new_block(), self.new_block());
        self.ins().brif(condition, unlikely, [], usual, []);
        self.start(unlikely);
        self.func.layout.set_cold(unlikely);
        usual
    }

    pub(crate) fn jump_and_start(&mut self, block: Block) {
        self.ins().jump(block, []);
        self.start(block);
    }

    pub(crate) fn unreachable(&mut self) {
        self.ins().trap(UNREACHABLE);
    }

    /// Gives numbered handlers, which take the exception as their parameter, their only edges:
    /// from a call that is never made.
    ///
    /// No value may live across these edges. Then the unwinder may enter a handler from any call.
    /// This one clobbers every register, so the function saves all that its caller expects back,
    /// and the unwinder need restore none.
    pub(crate) fn declare_handlers(&mut self, handlers: impl IntoIterator<Item = (usize, Block)>) {
        let thread = self.ins().get_pinned_reg(WORD);
        let never = self.is_zero(thread);
        let body = self.start_unlikely(never);

        let (after, signature) = (self.new_block(), self.signature(CallConv::Tail, &[], &[]));
        let pool = &mut self.func.dfg.value_lists;
        let returned = BlockCall::new(after, [], pool);
        let caught = handlers.into_iter().map(|(number, handler)| {
            let edge = BlockCall::new(handler, [BlockArg::TryCallExn(0)], pool);
            ExceptionTableItem::Tag(ExceptionTag::from_u32(number as u32), edge)
        });
        let table = ExceptionTableData::new(signature, returned, caught);
        let (table, nowhere) = (self.func.dfg.exception_tables.push(table), self.word(0));
        self.ins().try_call_indirect(nowhere, &[], table);
        self.start(after);
        self.func.layout.set_cold(after);
        self.unreachable();
        self.start(body);
    }

    pub(crate) fn int(&mut self, value: i32) -> Value {
        self.ins().iconst(I32, i64::from(value as u32))
    }

    pub(crate) fn word(&mut self, value: u64) -> Value {
        self.ins().iconst(WORD, value as i64)
    }

    pub(crate) fn address(&mut self, address: Address) -> Value {
        self.word(address.0)
    }

    /// Reads a word of the VM's thread.
    pub(crate) fn load_of_thread(&mut self, of: Type, offset: ThreadOffset) -> Value {
        let thread = self.ins().get_pinned_reg(WORD);
        self.ins().load(of, trusted(), thread, offset.0)
    }

    pub(crate) fn store_in_thread(&mut self, value: Value, offset: ThreadOffset) {
        let thread = self.ins().get_pinned_reg(WORD);
        self.ins().store(trusted(), value, thread, offset.0);
    }

    /// Calls an address in the C convention.
    pub(crate) fn call_address(
        &mut self,
        address: Value,
        arguments: &[Value],
        results: &[Type],
    ) -> Inst {
        let signature = self.signature(CallConv::SystemV, arguments, results);
        self.ins().call_indirect(signature, address, arguments)
    }

    /// The low bits of a word, as another type.
    pub(crate) fn low_bits(&mut self, word: Value, to: Type) -> Value {
        let bits =
            if to.bits() < WORD.bits() { self.ins().ireduce(to.as_int(), word) } else { word };
        self.reinterpret(bits, to)
    }

    pub(crate) fn is_zero(&mut self, value: Value) -> Value {
        self.ins().icmp_imm_s(IntCC::Equal, value, 0)
    }

    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.func.dfg.value_type(value)
    }

    /// The same bits as another type of the same size.
    pub(crate) fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        if self.type_of(value) == to {
            value
        } else {
            self.ins().bitcast(to, MemFlagsData::new(), value)
        }
    }

    pub(crate) fn class_of(&mut self, object: Value, field: ClassField) -> Value {
        match field {
            ClassField::Word(offset) => {
                self.ins().load(WORD, trusted(), object, i32::from(offset.0))
            }
            ClassField::Narrow(offset) => {
                self.ins().uload32(trusted(), object, i32::from(offset.0))
            }
            ClassField::Numbered { offset, table } => {
                let number = self.ins().uload32(trusted(), object, i32::from(offset.0));
                let (table, distance) = (self.address(table), self.ins().ishl_imm_u(number, 3));
                let entry = self.ins().iadd(table, distance);
                self.ins().load(WORD, trusted(), entry, 0)
            }
        }
    }

    /// The signature of a call with these arguments. Cranelift works out the registers of each
    /// signature, so calls share them.
    pub(crate) fn signature(
        &mut self,
        convention: CallConv,
        arguments: &[Value],
        results: &[Type],
    ) -> SigRef {
        /// Searching no further keeps a method of many signatures linear.
        const RECENT: usize = 32;
        let dfg = &self.func.dfg;
        let params = arguments.iter().map(|&it| AbiParam::new(dfg.value_type(it)));
        let returns = results.iter().copied().map(AbiParam::new);
        let known = dfg.signatures.iter().rev().take(RECENT).find(|(_, it)| {
            it.call_conv == convention
                && it.params.len() == arguments.len()
                && it.params.iter().copied().eq(params.clone())
                && it.returns.iter().copied().eq(returns.clone())
        });
        if let Some((known, _)) = known {
            return known;
        }
        let (params, returns) = (params.collect(), returns.collect());
        self.func.import_signature(Signature { params, returns, call_conv: convention })
    }

    /// A nearby function, which relocations name by this number.
    pub(crate) fn import(&mut self, number: usize, signature: SigRef) -> FuncRef {
        let name = UserExternalName::new(0, number as u32);
        let name = ExternalName::User(self.func.declare_imported_user_function(name));
        self.func.import_function(ExtFuncData {
            name,
            signature,
            colocated: true,
            patchable: false,
        })
    }
}

/// Builds one instruction at the end of a block.
pub(crate) struct Append<'f> {
    func: &'f mut Function,
    block: Block,
}

impl<'f> InstBuilderBase<'f> for Append<'f> {
    fn data_flow_graph(&self) -> &DataFlowGraph {
        &self.func.dfg
    }

    fn data_flow_graph_mut(&mut self) -> &mut DataFlowGraph {
        &mut self.func.dfg
    }

    fn build(mut self, data: InstructionData, control: Type) -> (Inst, &'f mut DataFlowGraph) {
        (self.build_aux_inst(data, control), &mut self.func.dfg)
    }

    fn build_aux_inst(&mut self, data: InstructionData, control: Type) -> Inst {
        let inst = self.func.dfg.make_inst(data);
        self.func.dfg.make_inst_results(inst, control);
        self.func.layout.append_inst(inst, self.block);
        inst
    }
}
