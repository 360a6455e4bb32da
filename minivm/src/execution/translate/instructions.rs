//! The pass over a method's instructions.

use vm_classfile::descriptor::{FieldType, MethodDescriptor, ValueKind};
use vm_classfile::frames::{BlockId, CallPath, ControlFlow};
use vm_classfile::instruction::{Opcode, Operands};
use vm_classfile::pool::Constant;
use vm_classfile::{CodeOffset, Error, ErrorKind, PoolIndex, Result};

use super::operands::{Operand, Translator, Watched};
use crate::model::{Code, Method, MethodRef, Op, Pc, Program, Register, Slot, Storage};
use crate::options::Execution;
use crate::process::options;

/// The method's program, which is made at the first need.
pub fn program_of(method: MethodRef) -> Result<&'static Program> {
    if let Some(program) = method.program.get() {
        return Ok(program);
    }
    let (program, _) = translate(method, None)?;
    Ok(method.program.get_or_init(|| program))
}

/// Where the interpreter takes over from compiled code, which has written the whole operand stack.
pub struct Resumption {
    pub pc: Pc,
    /// The places on the stack that the ops will read in another register, each with that register.
    pub copies: Vec<(Register, Register)>,
}

/// That of a frame that is to do the instruction at an offset, or that `is_calling` there.
///
/// It is seldom needed, so the method is translated again to find it.
pub fn resumption(method: MethodRef, offset: CodeOffset, is_calling: bool) -> Resumption {
    let (program, watched) = translate(method, Some(offset)).expect("it has been translated");
    let Watched { ops, stack } = watched.expect("the instruction has ops of its own");
    let start = method.program.get().expect("it has been translated").start();
    let pc = start.plus(if is_calling { ops.end - 1 } else { ops.start });
    let end = if is_calling { pc.op().b } else { Register::MAX };
    let places = (program.locals as Register..end).zip(stack);
    let copy = |(place, operand)| {
        if let Operand::Copy(original) = operand { Some((place, original)) } else { None }
    };
    Resumption { pc, copies: places.filter_map(copy).collect() }
}

/// Also says what has become of the instruction at an offset.
fn translate(method: MethodRef, watched: Option<CodeOffset>) -> Result<(Program, Option<Watched>)> {
    let flow = &ControlFlow::of(method.file)?;
    let locals = method.file.code().map_or(0, |code| code.max_locals());
    if locals + flow.frames().deepest_stack() + Method::SPARE_REGISTERS > usize::from(Register::MAX)
    {
        return Err(Error::new(
            ErrorKind::Linkage,
            format_args!("the frame of {method} is too large"),
        ));
    }
    // With a trace, the slow path sees each start and end of the method.
    let must_enter = !options().trace.is_empty() || method.is_synchronized();
    let is_counted = options().execution == Execution::Tiered;
    let is_profiled = is_counted && flow.blocks().all(|it| flow.frame(it).path() == CallPath::MAIN);
    let mut translator = Translator {
        method,
        flow,
        locals,
        must_leave: must_enter
            || flow.instructions().iter().any(|it| it.opcode == Opcode::Monitorenter),
        block: BlockId::ENTRY,
        step: 0,
        stack: Vec::new(),
        ops: Vec::with_capacity(flow.instructions().len()),
        sites: Vec::with_capacity(flow.instructions().len()),
        jumps: Vec::new(),
        detours: Vec::new(),
        counters: is_profiled.then(Vec::new),
        watched_offset: watched,
        watched: None,
    };
    if is_counted {
        translator.emit(Code::CountCall, [0; 3], Op::with_limit(options().calls_to_compile));
    }
    if must_enter {
        translator.emit(Code::Enter, [0; 3], 0);
    }
    let mut starts = Vec::with_capacity(flow.blocks().len());
    for block in flow.blocks() {
        starts.push(translator.ops.len());
        translator.translate_block(block)?;
    }
    let watched = translator.watched.take();
    Ok((translator.finish(&starts), watched))
}

/// The op that has an instruction's own name.
macro_rules! namesakes {
    ($opcode:expr; $($name:ident)*) => {
        match $opcode {
            $(Opcode::$name => Code::$name,)*
            other => unreachable!("{other:?} has operands"),
        }
    };
}

impl Translator<'_> {
    fn translate_block(&mut self, block: BlockId) -> Result<()> {
        let steps = self.flow.block(block).steps();
        (self.block, self.step) = (block, steps.start);
        self.stack.clear();
        self.stack.resize(self.flow.frame(block).stack().len(), Operand::Written);
        let mut first_op = self.ops.len();
        self.count_block();
        while self.step < steps.end {
            let stack = (Some(self.instruction().offset) == self.watched_offset)
                .then(|| self.stack.clone());
            self.translate_instruction()?;
            if let Some(stack) = stack {
                self.watched = Some(Watched { ops: first_op..self.ops.len(), stack });
            }
            first_op = self.ops.len();
            self.step += 1;
        }
        self.step = steps.end - 1;
        let is_switch = matches!(self.instruction().operands, Operands::Switch(_));
        if !is_switch && !self.flow.successors(block).is_empty() {
            self.go_on();
        }
        Ok(())
    }

    fn count_block(&mut self) {
        let Some(counters) = &mut self.counters else { return };
        let is_loop_header = self.flow.block(self.block).is_loop_header();
        if self.block == BlockId::ENTRY && !is_loop_header {
            // The count of the calls does for it.
            return counters.push(0);
        }
        counters.push(self.ops.len() as u32);
        match is_loop_header {
            true => {
                self.emit(Code::CountTurn, [0; 3], Op::with_limit(options().turns_to_compile()))
            }
            false => self.emit(Code::Count, [0; 3], 0),
        }
    }

    fn translate_instruction(&mut self) -> Result<()> {
        use Opcode::*;
        let instruction = self.instruction();
        let opcode = instruction.opcode.general();
        match (instruction.operands, opcode) {
            (Operands::Int(number), _) => self.push_number(instruction.opcode, number),
            (Operands::Local(local), Iload | Fload | Aload) => self.push(Operand::Copy(local.0), 1),
            (Operands::Local(local), Lload | Dload) => self.push(Operand::Copy(local.0), 2),
            (Operands::Local(local), Istore | Fstore | Astore) => self.store(local.0, 1),
            (Operands::Local(local), Lstore | Dstore) => self.store(local.0, 2),
            (Operands::Increment(local, amount), _) => {
                self.protect_copies(local.0, 1, 0);
                self.emit(Code::IaddK, [local.0, local.0, 0], Op::with_constant(amount.into()));
            }
            // The flow has a copy of a subroutine for each caller, so these are mere jumps.
            (_, Goto | GotoW | Ret) => {}
            (_, Jsr | JsrW) => self.push(Operand::Written, 1),
            (Operands::Branch(_), _) => self.branch(opcode),
            (Operands::Switch(switch), _) => self.switch(switch),
            (Operands::MultiArray(_, dimensions), _) => {
                self.call(dimensions.into(), Some(ValueKind::Reference))
            }
            (Operands::ArrayType(_), _) | (_, Anewarray) => {
                self.unresolved(1, Some(ValueKind::Reference))
            }
            (Operands::None, _) => self.translate_plain(opcode),
            _ => {
                self.translate_use(opcode, instruction.pool_index().expect("it has a constant"))?
            }
        }
        Ok(())
    }

    fn push_number(&mut self, opcode: Opcode, number: i32) {
        let kind = opcode.stack_effect().and_then(|it| it.pushes).unwrap_or(ValueKind::Int);
        let value = match kind {
            ValueKind::Long => i64::from(number).into(),
            ValueKind::Float => (number as f32).into(),
            ValueKind::Double => f64::from(number).into(),
            _ => number.into(),
        };
        self.push(Operand::Constant(value), kind.slots());
    }

    /// An instruction with a constant.
    fn translate_use(&mut self, opcode: Opcode, index: PoolIndex) -> Result<()> {
        use Opcode::*;
        let pool = self.method.file.class().pool();
        match opcode {
            New => self.unresolved(0, Some(ValueKind::Reference)),
            Instanceof => self.unresolved(1, Some(ValueKind::Int)),
            Checkcast => {
                let object = self.read(1);
                self.emit(Code::Unresolved, [0, object, 0], 0);
            }
            Getstatic | Getfield | Putstatic | Putfield => {
                let kind = FieldType::parse(pool.member(index)?.descriptor)?.kind();
                let receiver = usize::from(matches!(opcode, Getfield | Putfield));
                if matches!(opcode, Getstatic | Getfield) {
                    self.unresolved(receiver, Some(kind));
                    return Ok(());
                }
                let object = if receiver == 1 { self.read(kind.slots() + 1) } else { 0 };
                let value = self.read(kind.slots());
                self.emit(Code::Unresolved, [value, object, 0], 0);
                self.pop(kind.slots() + receiver);
            }
            Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic => {
                let descriptor = MethodDescriptor::parse(match opcode {
                    Invokedynamic => pool.dynamic(index)?.descriptor,
                    _ => pool.member(index)?.descriptor,
                })?;
                let receiver = usize::from(!matches!(opcode, Invokestatic | Invokedynamic));
                let slots = descriptor.parameter_slots() + receiver;
                if matches!(opcode, Invokevirtual | Invokeinterface) && self.counters.is_some() {
                    self.write(self.place(slots)..self.stack.len());
                    self.emit(Code::Observe, [0, self.register_of(self.place(slots)), 0], 0);
                }
                self.call(slots, descriptor.result().map(FieldType::kind));
            }
            _ => match pool.get(index)? {
                Constant::Integer(number) => self.push(Operand::Constant(number.into()), 1),
                Constant::Float(number) => self.push(Operand::Constant(number.into()), 1),
                Constant::Long(number) => self.push(Operand::Constant(number.into()), 2),
                Constant::Double(number) => self.push(Operand::Constant(number.into()), 2),
                Constant::Dynamic { .. } => {
                    self.unresolved(
                        0,
                        Some(FieldType::parse(pool.dynamic(index)?.descriptor)?.kind()),
                    );
                }
                _ => self.unresolved(0, Some(ValueKind::Reference)),
            },
        }
        Ok(())
    }

    /// For an instruction that takes no slot or one.
    fn unresolved(&mut self, slots: usize, result: Option<ValueKind>) {
        let operand = if slots == 0 { 0 } else { self.read(1) };
        self.compute(Code::Unresolved, [operand, 0], 0, slots, result);
    }

    /// For an instruction that needs its operands side by side.
    fn call(&mut self, slots: usize, result: Option<ValueKind>) {
        let first = self.place(slots);
        self.write(first..first + slots);
        self.compute(Code::Unresolved, [self.register_of(first), 0], 0, slots, result);
    }

    fn translate_plain(&mut self, opcode: Opcode) {
        use Opcode::*;
        match opcode {
            Nop => {}
            AconstNull => self.push(Operand::Constant(Slot::NULL), 1),
            Pop => self.pop(1),
            Pop2 => self.pop(2),
            Dup => self.duplicate(1, 0),
            DupX1 => self.duplicate(1, 1),
            DupX2 => self.duplicate(1, 2),
            Dup2 => self.duplicate(2, 0),
            Dup2X1 => self.duplicate(2, 1),
            Dup2X2 => self.duplicate(2, 2),
            Swap => self.swap(),
            Bastore => self.store_element(Code::Bastore, 1),
            Castore | Sastore => self.store_element(Code::Store16, 1),
            Iastore | Fastore => self.store_element(Code::Store32, 1),
            Lastore | Dastore => self.store_element(Code::Store64, 2),
            Aastore => self.store_element(Code::Aastore, 1),
            Athrow => self.consume(Code::Throw),
            Monitorenter => self.consume(Code::Lock),
            Monitorexit => self.consume(Code::Unlock),
            Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return => self.leave(),
            _ => self.calculate(opcode),
        }
    }

    fn consume(&mut self, code: Code) {
        let object = self.read(1);
        self.compute(code, [object, 0], 0, 1, None);
    }

    fn store_element(&mut self, code: Code, width: usize) {
        let registers = [width, width + 2, width + 1].map(|slots| self.read(slots));
        self.emit(code, registers, 0);
        self.pop(width + 2);
    }

    fn leave(&mut self) {
        let result = self.method.result;
        let is_in_range =
            |it: Storage| self.top_constant().is_some_and(|k| it.narrow(k.into()) == k.into());
        let narrowed = result.filter(|&it| it.size() < 4 && !is_in_range(it));
        let value = result.map_or(0, |it| self.read(it.slots()));
        if self.must_leave {
            self.emit(Code::Leave, [0; 3], 0);
        }
        match narrowed {
            Some(storage) => self.emit(Code::ReturnNarrow, [0, value, storage as u16], 0),
            None => self.emit(Code::Return, [0, value, 0], 0),
        }
    }

    /// An instruction that makes a value of one or two others.
    fn calculate(&mut self, opcode: Opcode) {
        let effect = opcode.stack_effect().expect("it is always the same");
        let slots = effect.pops.iter().map(|kind| kind.slots()).sum();
        let with_constant = self.top_constant().and_then(|constant| match opcode {
            Opcode::Iadd => Some((Code::IaddK, constant)),
            Opcode::Isub => Some((Code::IaddK, constant.wrapping_neg())),
            Opcode::Imul => Some((Code::ImulK, constant)),
            Opcode::Iand => Some((Code::IandK, constant)),
            Opcode::Ishl => Some((Code::IshlK, constant)),
            Opcode::Ishr => Some((Code::IshrK, constant)),
            Opcode::Iushr => Some((Code::IushrK, constant)),
            _ => None,
        });
        let first = self.read(slots);
        if let Some((code, constant)) = with_constant {
            return self.compute(
                code,
                [first, 0],
                Op::with_constant(constant),
                slots,
                effect.pushes,
            );
        }
        let second = effect.pops.get(1).map_or(0, |kind| self.read(kind.slots()));
        let code = match opcode {
            Opcode::Iaload | Opcode::Faload => Code::Load32,
            Opcode::Laload | Opcode::Daload | Opcode::Aaload => Code::Load64,
            _ => namesakes! { opcode;
                Iadd Isub Imul Idiv Irem Iand Ior Ixor Ishl Ishr Iushr Ineg
                Ladd Lsub Lmul Ldiv Lrem Land Lor Lxor Lshl Lshr Lushr Lneg
                Fadd Fsub Fmul Fdiv Frem Fneg Dadd Dsub Dmul Ddiv Drem Dneg
                I2l I2f I2d L2i L2f L2d F2i F2l F2d D2i D2l D2f I2b I2c I2s
                Lcmp Fcmpl Fcmpg Dcmpl Dcmpg Arraylength Baload Caload Saload
            },
        };
        self.compute(code, [first, second], 0, slots, effect.pushes);
    }
}
