//! Method bodies and their stack maps.

use alloc::format;
use core::fmt::{self, Display, from_fn};

use super::attribute::Owner;
use super::constant::Constants;
use super::printer::Printer;
use super::text::joined;
use crate::attribute::{Attribute, Code, FrameChange, Handler, List, StackMapFrame, StackMapType};
use crate::descriptor::Primitive;
use crate::instruction::{Instruction, Opcode, Operands, Switch};
use crate::reader::Reader;
use crate::{CodeOffset, PoolIndex};

impl Printer<'_> {
    /// Prints the instructions even if the attribute ends before they do.
    pub(super) fn code(&mut self, attribute: Attribute<'_>, arguments: usize) -> fmt::Result {
        let mut reader = Reader::new(attribute.bytes());
        let (Some(stack), Some(locals), Some(length)) = (reader.u16(), reader.u16(), reader.u32())
        else {
            return self.raw_attribute(attribute, "malformed");
        };
        self.line("Code:")?;
        self.indented(|printer| {
            printer.line(format_args!("stack={stack}, locals={locals}, args_size={arguments}"))?;
            printer.instructions(reader.take(length as usize).unwrap_or(reader.rest()))?;
            let Some(code) = Code::read(attribute) else {
                return printer.line("<the attribute ends too early>");
            };
            if !code.handlers().is_empty() {
                printer.section("Exception table:", [code.handlers()], Self::handlers)?;
            }
            printer.attributes(code.attributes(), attribute.end(), Owner::Other)
        })
    }

    fn instructions(&mut self, bytecode: &[u8]) -> fmt::Result {
        let mut offset = CodeOffset(0);
        while let Some(byte) = bytecode.get(offset.index()) {
            match Instruction::decode(bytecode, offset) {
                Ok(instruction) => {
                    self.instruction(instruction)?;
                    offset = instruction.end;
                }
                Err(error) => {
                    self.explained(format_args!("{offset:4}: <{byte:#04x}>"), error.message())?;
                    offset.0 += 1;
                }
            }
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: Instruction<'_>) -> fmt::Result {
        let Instruction { offset, opcode, wide, operands, .. } = instruction;
        let head = format!("{offset:4}: {opcode}{}", if wide { "_w" } else { "" });
        let operands = match operands {
            _ if opcode.encoding().length() == Some(1) => return self.line(head),
            Operands::None => return self.line(head),
            Operands::Switch(switch) => return self.switch(&head, opcode, switch),
            Operands::Int(value) => format!("{value}"),
            Operands::Local(slot) => format!("{slot}"),
            Operands::Increment(slot, amount) => format!("{slot}, {amount}"),
            Operands::Branch(target) => format!("{}", signed(target)),
            Operands::Pool(index) => format!("{index}"),
            Operands::InvokeInterface { method, count, reserved: 0 } => {
                format!("{method},  {count}")
            }
            Operands::InvokeInterface { method, count, reserved } => {
                format!("{method},  {count}, {reserved}")
            }
            Operands::InvokeDynamic { site, reserved } => format!("{site},  {reserved}"),
            Operands::MultiArray(class, dimensions) => format!("{class},  {dimensions}"),
            Operands::ArrayType(number) => Primitive::from_array_type(number)
                .map_or_else(|| format!("<invalid {number}>"), |element| element.name().into()),
        };
        let text = format_args!("{head:19} {operands}");
        match instruction.pool_index() {
            Some(it) => self.explained(text, self.constants.typed(it, self.class.this_class())),
            None => self.line(text),
        }
    }

    fn switch(&mut self, head: &str, opcode: Opcode, switch: Switch<'_>) -> fmt::Result {
        let keys = || switch.cases().map(|(key, _)| key);
        match (opcode, keys().next(), keys().last()) {
            (Opcode::Tableswitch, Some(low), Some(high)) => {
                self.line(format_args!("{head:19} {{ // {low} to {high}"))?;
            }
            _ => self.line(format_args!("{head:19} {{ // {}", keys().len()))?,
        }
        for (key, target) in switch.cases() {
            self.line(format_args!("{key:18}: {}", signed(target)))?;
        }
        self.line(format_args!("{:>18}: {}", "default", signed(switch.default_target())))?;
        self.line("      }")
    }

    fn handlers(&mut self, handlers: List<'_, Handler>) -> fmt::Result {
        self.line(" from    to  target type")?;
        for Handler { start, end, target, catch_type } in handlers {
            let offsets = format!("{start:5} {end:5} {target:5}  ");
            match catch_type.map(|class| self.constants.value(class)) {
                Some(class) => self.line(format_args!("{offsets} Class {class}"))?,
                None => self.line(format_args!("{offsets} any"))?,
            }
        }
        Ok(())
    }

    pub(super) fn stack_map(&mut self, frames: List<'_, StackMapFrame<'_>>) -> fmt::Result {
        let heading = format!("StackMapTable: number_of_entries = {}", frames.len());
        let mut next = 0;
        self.section(heading, frames, |printer, frame| {
            let offset = next + u64::from(frame.offset_delta);
            next = offset + 1;
            let (number, kind) = (frame.frame_type, frame_kind(frame.frame_type));
            let text = format_args!("frame_type = {number} /* {kind} */");
            printer.explained(text, format_args!("at {offset}"))?;
            printer.indented(|printer| printer.frame(frame))
        })
    }

    fn frame(&mut self, frame: StackMapFrame<'_>) -> fmt::Result {
        if frame.frame_type >= 128 {
            self.line(format_args!("offset_delta = {}", frame.offset_delta))?;
        }
        match frame.change {
            FrameChange::Same | FrameChange::Chop(_) => Ok(()),
            FrameChange::SameLocals(only) => self.types("stack", [only].into_iter()),
            FrameChange::Append(locals) => self.types("locals", locals),
            FrameChange::Full { locals, stack } => {
                self.types("locals", locals)?;
                self.types("stack", stack)
            }
        }
    }

    fn types(
        &mut self,
        name: &str,
        types: impl ExactSizeIterator<Item = StackMapType> + Clone,
    ) -> fmt::Result {
        if types.len() == 0 {
            return self.line(format_args!("{name} = []"));
        }
        let constants = self.constants;
        let types = joined(types.map(|it| stack_map_type(constants, it)), ", ");
        self.line(format_args!("{name} = [ {types} ]"))
    }
}

/// A jump to before the start of the code has wrapped around.
fn signed(target: CodeOffset) -> i32 {
    target.0 as i32
}

fn frame_kind(frame_type: u8) -> &'static str {
    match frame_type {
        0..=63 => "same",
        64..=246 => "same_locals_1_stack_item",
        247 => "same_locals_1_stack_item_frame_extended",
        248..=250 => "chop",
        251 => "same_frame_extended",
        252..=254 => "append",
        255 => "full_frame",
    }
}

fn stack_map_type(constants: Constants<'_>, of: StackMapType) -> impl Display {
    from_fn(move |out| match of {
        StackMapType::Top => out.write_str("top"),
        StackMapType::Int => out.write_str("int"),
        StackMapType::Float => out.write_str("float"),
        StackMapType::Double => out.write_str("double"),
        StackMapType::Long => out.write_str("long"),
        StackMapType::Null => out.write_str("null"),
        StackMapType::UninitializedThis => out.write_str("this"),
        StackMapType::Object(class) => constants.typed(class, PoolIndex(0)).fmt(out),
        StackMapType::Uninitialized(new) => write!(out, "uninitialized {new}"),
    })
}
