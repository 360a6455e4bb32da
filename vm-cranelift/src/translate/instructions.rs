//! The pass over a method's blocks and instructions.

use std::mem;

use vm_classfile::descriptor::ValueKind;
use vm_classfile::frames::BlockId;
use vm_classfile::instruction::{Opcode, Operands};

use super::control::is_return;
use super::state::Path;
use super::translator::Translator;
use crate::{Constant, Helper, Result};

/// A block that is rarer than this lies out of the way.
const COLD: f32 = 0.002;

impl Translator<'_> {
    /// Takes the current path through the method, and all that part from it.
    pub(super) fn translate_blocks(&mut self) -> Result<()> {
        let (entry, frequency) = (self.order.blocks[0], self.frequency);
        // The compiled method is measured by its hottest block, and an inlined one by its call.
        let (measured, unit) = match self.inlined {
            Some(_) => (&[entry][..], frequency),
            None => (&self.order.blocks[..], 1.0),
        };
        let per_run = measured
            .iter()
            .filter_map(|&it| self.runs(it))
            .max()
            .map(|runs| unit / runs.max(1) as f32);
        self.go_to(entry);
        while let Some(&block) = self.order.blocks.get(self.next) {
            let paths = mem::take(&mut self.entries[self.next].paths);
            self.next += 1;
            if !paths.is_empty() {
                self.whole.jump_values -=
                    paths.iter().map(|it| it.state.slots.len()).sum::<usize>();
                let runs = self.runs(block);
                self.frequency =
                    runs.zip(per_run).map_or(frequency, |(runs, per_run)| runs as f32 * per_run);
                self.translate_block(block, paths, runs == Some(0) && block != entry)?;
            }
        }
        Ok(())
    }

    fn runs(&mut self, block: BlockId) -> Option<u32> {
        self.runtime.runs(self.inlined, self.flow.frame(block).offset())
    }

    fn translate_block(
        &mut self,
        block: BlockId,
        paths: Vec<Path>,
        is_unreached: bool,
    ) -> Result<()> {
        self.move_to(block);
        // A mere return is less than an exit, and keeps each path's result apart for the caller.
        if is_return(self.instruction().opcode) {
            for path in paths {
                self.resume(path);
                self.leave_method();
            }
            return Ok(());
        }
        self.merge(paths);
        if self.frequency < COLD {
            self.make_cold();
        } else if self.order.written_in_loop(block).is_some() {
            self.ir.is_cold = false;
        }
        if is_unreached && self.whole.has_exits {
            self.exit();
            return Ok(());
        }
        self.order.written_in_loop(block).inspect(|&written| self.open_loop(written));
        let end = self.current_block().steps().end;
        while self.is_open && self.step < end {
            self.translate_instruction()?;
            self.check_size()?;
            self.step += 1;
        }
        if self.is_open {
            self.step = end - 1;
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
            Operands::InvokeDynamic { site, .. } => self.invoke(opcode, site)?,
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
            AconstNull => self.push_constant(Constant::Null),
            Pop => self.state.discard(1),
            Pop2 => self.state.discard(2),
            Dup => self.duplicate(1, 0),
            DupX1 => self.duplicate(1, 1),
            DupX2 => self.duplicate(1, 2),
            Dup2 => self.duplicate(2, 0),
            Dup2X1 => self.duplicate(2, 1),
            Dup2X2 => self.duplicate(2, 2),
            Swap => {
                let top = self.state.below(0);
                self.state.slots.swap(top - 1, top);
            }
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                self.load_element(opcode);
            }
            Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore => {
                self.store_element(opcode);
            }
            Arraylength => self.array_length(),
            Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return => self.leave_method(),
            Athrow => {
                let exception = self.pop(ValueKind::Reference);
                self.throw_by(Helper::Throw, &[exception]);
            }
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
