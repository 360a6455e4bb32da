//! The code between Rust and compiled methods.

use std::iter::repeat_n;
use std::mem::offset_of;

use cranelift_codegen::FinalizedMachExceptionHandler;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8};
use cranelift_codegen::ir::{InstBuilder, StackSlot, StackSlotData, StackSlotKind, Type, Value};
use cranelift_codegen::isa::CallConv;

use super::frames::{Landing, Position};
use super::gate::STACK_WORDS;
use super::memory::CodeMemory;
use super::native::{self, FLOAT_REGISTERS, INTEGER_REGISTERS};
use super::upcall::{Service, Upcall};
use crate::ir::{Ir, WORD, trusted};
use crate::{Address, Compiler, Error, Helper, Layout, Result, Thread};

/// Any result is in one of these registers.
const RESULTS: [Type; 2] = [WORD, F64];

pub(super) struct Stubs {
    /// One for each of [`STACK_WORDS`].
    pub(super) entries: [EntryStub; 2],
    /// One for each of [`Helper::ALL`].
    pub(super) helpers: Vec<Address>,
    /// One for each of [`Helper::ASIDE`].
    pub(super) asides: Vec<Address>,
    pub(super) remainder: Address,
}

#[derive(Clone, Copy)]
pub(super) struct EntryStub {
    pub(super) address: Address,
    pub(super) end: Address,
    pub(super) handler: Address,
    pub(super) frame_size: usize,
}

impl Stubs {
    pub(super) fn new(memory: &mut CodeMemory, layout: Layout, service: Service) -> Result<Self> {
        let mut writer = Writer { compiler: Compiler::default(), memory };
        let entries = [writer.entry(STACK_WORDS[0])?, writer.entry(STACK_WORDS[1])?];
        let mut write = |helpers: &[Helper], is_aside| -> Result<_> {
            helpers.iter().map(|&helper| writer.helper(helper, is_aside, layout, service)).collect()
        };
        let (helpers, asides) = (write(Helper::ALL, false)?, write(Helper::ASIDE, true)?);
        Ok(Self { entries, helpers, asides, remainder: writer.remainder()? })
    }

    pub(super) fn aside(&self, helper: Helper) -> Address {
        self.asides
            [Helper::ASIDE.iter().position(|&it| it == helper).expect("no other is called so")]
    }
}

struct Writer<'a> {
    compiler: Compiler,
    memory: &'a mut CodeMemory,
}

impl Writer<'_> {
    fn start(
        &mut self,
        convention: CallConv,
        parameters: &[Type],
        results: &[Type],
    ) -> (Ir<'_>, Vec<Value>) {
        self.compiler.context.clear();
        let func = &mut self.compiler.context.func;
        let ir = Ir::new(func, convention, parameters.iter().copied(), results.iter().copied());
        let parameters = ir.func.dfg.block_params(ir.block).to_vec();
        (ir, parameters)
    }

    fn install(&mut self) -> Result<Address> {
        self.memory.append(self.compiler.generate()?.code_buffer())
    }

    /// See [`Gate`](super::Gate).
    fn entry(&mut self, stack_words: usize) -> Result<EntryStub> {
        const OUTER_THREAD: i32 = 0;
        const WORDS: i32 = 8;

        let (mut ir, parameters) = self.start(CallConv::SystemV, &[WORD; 3], &[WORD]);
        let (thread, code, words) = (parameters[0], parameters[1], parameters[2]);
        let kept = area(&mut ir, 16);
        // Rust expects this register back, and Cranelift does not save a pinned one.
        let outer_thread = ir.ins().get_pinned_reg(WORD);
        ir.ins().stack_store(WORD, outer_thread, kept, OUTER_THREAD);
        ir.ins().stack_store(WORD, words, kept, WORDS);
        ir.ins().set_pinned_reg(thread);
        let leave = |ir: &mut Ir<'_>, results: &[Value], has_thrown: bool| {
            let words = ir.ins().stack_load(WORD, WORD, kept, WORDS);
            for (&result, place) in results.iter().zip([0, INTEGER_REGISTERS]) {
                ir.ins().store(trusted(), result, words, 8 * place as i32);
            }
            let outer_thread = ir.ins().stack_load(WORD, WORD, kept, OUTER_THREAD);
            ir.ins().set_pinned_reg(outer_thread);
            let has_thrown = ir.word(has_thrown.into());
            ir.ins().return_(&[has_thrown]);
        };

        let handler = ir.new_block();
        ir.declare_handlers([(0, handler)]);
        let types = registers().chain(repeat_n(WORD, stack_words));
        let load = |(it, place): (Type, i32)| ir.ins().load(it, trusted(), words, 8 * place);
        let arguments: Vec<_> = types.zip(0..).map(load).collect();
        let results = call(&mut ir, code, &arguments, &RESULTS);
        leave(&mut ir, &results, false);
        ir.start(handler);
        let exception = ir.func.dfg.append_block_param(handler, WORD);
        leave(&mut ir, &[exception], true);

        let code = &self.compiler.generate()?.buffer;
        let handler = code.call_sites().find_map(|call| call.exception_handlers.first());
        let (Some(FinalizedMachExceptionHandler::Tag(_, handler)), Some(frame)) =
            (handler, code.frame_layout())
        else {
            return Err(Error::internal("an entry stub has no handler"));
        };
        let address = self.memory.append(code.data())?;
        Ok(EntryStub {
            address,
            end: address.plus(code.data().len() as i64),
            handler: address.plus(i64::from(*handler)),
            frame_size: frame.frame_to_fp_offset as usize,
        })
    }

    fn helper(
        &mut self,
        helper: Helper,
        is_aside: bool,
        layout: Layout,
        service: Service,
    ) -> Result<Address> {
        let (convention, taken, results) = match helper {
            _ if is_aside => (CallConv::PreserveAll, 2, &[][..]),
            Helper::Invoke => (CallConv::SystemV, native::REGISTERS, &RESULTS[..]),
            Helper::Poll => (CallConv::PreserveAll, 0, &[][..]),
            _ => (CallConv::SystemV, INTEGER_REGISTERS, &[WORD][..]),
        };
        let types: Vec<_> = registers().take(taken).collect();
        let (mut ir, mut arguments) = self.start(convention, &types, results);
        if !is_aside {
            answer_common_cases(&mut ir, helper, layout, &arguments);
        }
        arguments.resize(taken.max(INTEGER_REGISTERS), ir.word(0));
        let upcall = describe_call(&mut ir, helper, &arguments);
        let (service, address) =
            (ir.address(Address::of(service as *const ())), ir.ins().stack_addr(WORD, upcall, 0));
        let result = call(&mut ir, service, &[address], &[WORD])[0];

        let landing = |ir: &mut Ir<'_>, field: usize| {
            ir.ins().stack_load(WORD, WORD, upcall, (offset_of!(Upcall, landing) + field) as i32)
        };
        let handler = landing(&mut ir, offset_of!(Landing, address));
        let returns = ir.start_unlikely(handler);
        let frame = landing(&mut ir, offset_of!(Landing, frame_pointer));
        let stack = landing(&mut ir, offset_of!(Landing, stack_pointer));
        let resume = ir.address(Address::of(native::resume as *const ()));
        call(&mut ir, resume, &[result, handler, frame, stack], &[]);
        ir.unreachable();

        ir.start(returns);
        if is_aside {
            ir.store_in_thread(result, Thread::RESULT);
        }
        let results: Vec<_> = results.iter().map(|&it| ir.reinterpret(result, it)).collect();
        ir.ins().return_(&results);
        self.install()
    }

    /// Rust's code may be too far away for a direct call.
    fn remainder(&mut self) -> Result<Address> {
        extern "C" fn remainder(x: f64, y: f64) -> f64 {
            x % y
        }
        let (mut ir, operands) = self.start(CallConv::SystemV, &[F64; 2], &[F64]);
        let remainder = ir.address(Address::of(remainder as *const ()));
        let result = call(&mut ir, remainder, &operands, &[F64]);
        ir.ins().return_(&result);
        self.install()
    }
}

/// Answers for null, and for an object of the very class that is asked about.
fn answer_common_cases(ir: &mut Ir<'_>, helper: Helper, layout: Layout, arguments: &[Value]) {
    use Helper::*;
    let answer_if = |ir: &mut Ir<'_>, condition: Value, answer: u64| {
        let (known, unknown) = (ir.new_block(), ir.new_block());
        ir.ins().brif(condition, known, [], unknown, []);
        ir.start(known);
        let answer = ir.word(answer);
        ir.ins().return_(&[answer]);
        ir.start(unknown);
    };
    if let InstanceOf | CheckCast | CheckStore | ResolveTestedClass = helper {
        let is_null = ir.is_zero(arguments[0]);
        answer_if(ir, is_null, 0);
    }
    if let InstanceOf | CheckCast = helper {
        let class = ir.class_of(arguments[0], layout.class);
        let is_exact = ir.ins().icmp(IntCC::Equal, class, arguments[1]);
        answer_if(ir, is_exact, 1);
    }
}

/// Fills an [`Upcall`] in the frame.
fn describe_call(ir: &mut Ir<'_>, helper: Helper, arguments: &[Value]) -> StackSlot {
    let (frame, zero) = (ir.ins().get_frame_pointer(WORD), ir.word(0));
    let (caller, landing) = (offset_of!(Upcall, caller), offset_of!(Upcall, landing));
    let fields = [
        (offset_of!(Upcall, helper), ir.ins().iconst(I8, helper as i64)),
        (offset_of!(Upcall, thread), ir.ins().get_pinned_reg(WORD)),
        (caller + offset_of!(Position, frame_pointer), ir.ins().load(WORD, trusted(), frame, 0)),
        (caller + offset_of!(Position, return_address), ir.ins().get_return_address(WORD)),
        (
            offset_of!(Upcall, stack_arguments),
            ir.ins().iadd_imm_u(frame, size_of::<Position>() as i64),
        ),
        (landing + offset_of!(Landing, address), zero),
        (landing + offset_of!(Landing, frame_pointer), zero),
        (landing + offset_of!(Landing, stack_pointer), zero),
    ];
    let registers = (offset_of!(Upcall, registers)..).step_by(8).zip(arguments.iter().copied());
    let upcall = area(ir, size_of::<Upcall>());
    for (offset, value) in registers.chain(fields) {
        ir.ins().stack_store(WORD, value, upcall, offset as i32);
    }
    upcall
}

/// The type of each register for arguments.
fn registers() -> impl Iterator<Item = Type> {
    repeat_n(WORD, INTEGER_REGISTERS).chain(repeat_n(F64, FLOAT_REGISTERS))
}

fn area(ir: &mut Ir<'_>, size: usize) -> StackSlot {
    ir.func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size as u32, 3))
}

fn call(ir: &mut Ir<'_>, address: Value, arguments: &[Value], results: &[Type]) -> Vec<Value> {
    let call = ir.call_address(address, arguments, results);
    ir.func.dfg.inst_results(call).to_vec()
}
