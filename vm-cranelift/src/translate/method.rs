//! The pass over a method's blocks and instructions.

use cranelift_codegen::ir::{self, Function, InstBuilder, StackSlotData, StackSlotKind};
use cranelift_codegen::isa::CallConv;
use vm_classfile::descriptor::{FieldType, MethodDescriptor, ValueKind};
use vm_classfile::frames::{BlockId, ControlFlow, Liveness, Locals};
use vm_classfile::instruction::{Opcode, Operands};
use vm_classfile::{LocalSlot, Method};

use super::state::{Operand, Slot, State};
use super::tables::Tables;
use super::translator::{Entry, Translator};
use crate::ir::{Ir, WORD, type_of};
use crate::{Error, Helper, Result, Runtime, Target};

/// Bounds the time for a method whose every instruction looks at every slot.
const MAX_STEPS_TIMES_SLOTS: usize = 1 << 28;

/// Fills an empty function.
pub(crate) fn translate(
    method: Method<'_>,
    flow: &ControlFlow<'_>,
    runtime: &mut dyn Runtime,
    target: Target,
    func: &mut Function,
) -> Result<Tables> {
    let (liveness, deepest) = (&Liveness::of(flow), flow.frames().deepest_stack());
    let slots = liveness.slots().len() + deepest;
    if flow.instructions().len().saturating_mul(slots) > MAX_STEPS_TIMES_SLOTS {
        return Err(Error::too_large("it has too many instructions for its slots"));
    }
    let descriptor = MethodDescriptor::parse(method.descriptor())?;
    let this = (!method.flags().is_static()).then_some(ValueKind::Reference);
    let parameters = this.into_iter().chain(descriptor.parameters().map(FieldType::kind));
    let result = descriptor.result();
    let frame = func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3));
    let this = this.and_then(|_| liveness.number(LocalSlot(0))).map_or(Locals::NONE, Locals::only);

    let mut translator = Translator {
        method,
        result,
        layout: runtime.layout(),
        runtime,
        target,
        flow,
        liveness,
        ir: Ir::new(
            func,
            CallConv::SystemV,
            parameters.clone().map(type_of),
            result.map(|it| type_of(it.kind())),
        ),
        state: State::new(liveness.slots().len(), deepest),
        entries: std::iter::repeat_with(Entry::default).take(flow.blocks().len()).collect(),
        block: BlockId::ENTRY,
        step: 0,
        frame,
        homes: vec![None; slots],
        never_null: this - liveness.written(),
        is_locked: false,
        jump_arguments: 0,
        tables: Tables::new(frame),
    };
    translator.enter_method(parameters);
    for block in flow.blocks() {
        translator.translate_block(block)?;
    }
    Ok(translator.tables)
}

impl Translator<'_> {
    fn enter_method(&mut self, parameters: impl Iterator<Item = ValueKind>) {
        let entry = self.ir.block;
        self.declare_handlers();
        let has_receiver = !self.method.flags().is_static();
        let mut slot = 0;
        for (position, kind) in parameters.enumerate() {
            if let Some(local) = self.liveness.number(LocalSlot(slot)) {
                let mut operand =
                    Operand::new(kind, self.ir.func.dfg.block_params(entry)[position]);
                operand.is_not_null = has_receiver && position == 0;
                self.state.slots[local] = Slot::Holds(operand);
            }
            slot += kind.slots() as u16;
        }
        if self.method.flags().is_synchronized() {
            let receiver = has_receiver.then(|| self.ir.func.dfg.block_params(entry)[0]);
            self.lock_method(receiver);
        }
        if self.layout.polls && self.may_recurse() && !self.current_block().is_loop_header() {
            self.poll();
        }
        self.go_to(BlockId::ENTRY, 0);
    }

    /// A method that calls none soon returns to one that has polled, or polls in its loops.
    fn may_recurse(&self) -> bool {
        use Opcode::*;
        self.flow.instructions().iter().any(|it| {
            matches!(
                it.opcode,
                Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic
            )
        })
    }

    fn lock_method(&mut self, receiver: Option<ir::Value>) {
        let receiver = receiver.unwrap_or_else(|| self.ir.word(0));
        let site = self.safepoint_outside_handlers();
        let object = self.call_for(Helper::LockMethod, &[receiver], WORD, site);
        self.tables.monitor = self.new_home();
        self.store_in_frame(object, self.tables.monitor);
        self.is_locked = true;
    }

    fn translate_block(&mut self, block: BlockId) -> Result<()> {
        let steps = self.flow.block(block).steps();
        (self.block, self.step) = (block, steps.start);
        self.enter_block()?;
        while self.step < steps.end {
            self.translate_instruction()?;
            self.check_size()?;
            self.step += 1;
        }
        let last = &self.flow.instructions()[steps.end - 1];
        if last.opcode.falls_through() && !matches!(last.operands, Operands::Branch(_)) {
            self.jump();
        }
        Ok(())
    }

    fn translate_instruction(&mut self) -> Result<()> {
        use Opcode::*;
        let opcode = self.instruction().opcode.general();
        match self.instruction().operands {
            Operands::Int(value) => self.push_number(opcode, value),
            Operands::Local(slot) => match opcode {
                Iload | Lload | Fload | Dload | Aload => self.load_local(slot),
                Ret => self.jump(),
                _ => self.store_local(slot, if matches!(opcode, Lstore | Dstore) { 2 } else { 1 }),
            },
            Operands::Increment(slot, amount) => self.increment(slot, amount),
            Operands::Branch(_) => self.branch(opcode),
            Operands::Switch(switch) => self.switch(switch)?,
            Operands::ArrayType(code) => self.new_primitive_array(code)?,
            Operands::MultiArray(class, dimensions) => self.new_multi_array(class, dimensions)?,
            Operands::InvokeInterface { method, .. } => self.invoke(opcode, method)?,
            Operands::InvokeDynamic { site, .. } => self.invoke_dynamic(site)?,
            Operands::Pool(index) => match opcode {
                Getstatic | Putstatic | Getfield | Putfield => self.access_field(opcode, index)?,
                Invokevirtual | Invokespecial | Invokestatic => self.invoke(opcode, index)?,
                New => self.new_object(index)?,
                Anewarray => self.new_object_array(index)?,
                Checkcast => self.check_cast(index)?,
                Instanceof => self.instance_of(index)?,
                _ => self.load_constant(index)?,
            },
            _ => self.translate_plain(opcode)?,
        }
        Ok(())
    }

    /// An instruction without operands.
    fn translate_plain(&mut self, opcode: Opcode) -> Result<()> {
        use Opcode::*;
        match opcode {
            Nop => {}
            AconstNull => {
                let null = self.ir.ins().iconst(WORD, 0);
                self.push(ValueKind::Reference, null);
            }
            Pop => self.state.discard(1),
            Pop2 => self.state.discard(2),
            Dup => self.duplicate(1, 0),
            DupX1 => self.duplicate(1, 1),
            DupX2 => self.duplicate(1, 2),
            Dup2 => self.duplicate(2, 0),
            Dup2X1 => self.duplicate(2, 1),
            Dup2X2 => self.duplicate(2, 2),
            Swap => self.swap(),
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                self.load_element(opcode);
            }
            Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore => {
                self.store_element(opcode);
            }
            Arraylength => self.array_length(),
            Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return => self.leave_method(),
            Athrow => self.throw(),
            Monitorenter => self.use_monitor(Helper::MonitorEnter),
            Monitorexit => self.use_monitor(Helper::MonitorExit),
            Lcmp | Fcmpl | Fcmpg | Dcmpl | Dcmpg => self.compare(opcode),
            Idiv | Irem => self.divide(ValueKind::Int, opcode == Irem),
            Ldiv | Lrem => self.divide(ValueKind::Long, opcode == Lrem),
            _ => self.calculate(opcode)?,
        }
        Ok(())
    }
}
