//! Writes the body of a method.

use alloc::vec::Vec;

use super::assemble::{Assembler, Label};
use super::body::Body;
use super::count::count;
use super::frame::{FrameType, FrameWriter, STACK_MAP_TABLE};
use super::pool::PoolBuilder;
use super::{Attr, Const};
use crate::attribute::Handler;
use crate::descriptor::Primitive;
use crate::encode::{Encode, Put};
use crate::error::{ensure, error};
use crate::instruction::slots;
use crate::instruction::{Encoding, Opcode};
use crate::{PoolIndex, Result};

/// The body of a method. Instructions are appended in order.
///
/// `max_stack`, `max_locals` and, from version 50 on, the `StackMapTable` are computed unless
/// they are given. For code that is to fail verification, give [frames](Self::frame) or ask for
/// [none](Self::no_frames): they cannot be computed for it if it branches.
#[derive(Debug)]
pub struct CodeBuilder<'a> {
    pool: &'a mut PoolBuilder,
    body: Body,
    assembler: Assembler,
    handlers: Vec<([Label; 3], Option<PoolIndex>)>,
    lines: Vec<(Label, u16)>,
    variables: Vec<Variable>,
    frames: Vec<(Label, Vec<FrameType>, Vec<FrameType>)>,
}

#[derive(Debug)]
struct Variable {
    start: Label,
    end: Label,
    name: PoolIndex,
    descriptor: PoolIndex,
    slot: u16,
}

/// Instructions.
impl CodeBuilder<'_> {
    /// An opcode without operands.
    pub fn op(&mut self, opcode: Opcode) -> &mut Self {
        self.put(opcode)
    }

    /// Several opcodes without operands.
    pub fn ops(&mut self, opcodes: impl IntoIterator<Item = Opcode>) -> &mut Self {
        opcodes.into_iter().fold(self, Self::op)
    }

    /// Any bytes.
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.put(bytes.as_ref())
    }

    /// Pushes an `int` with the shortest instruction.
    pub fn int(&mut self, value: i32) -> &mut Self {
        match value {
            -1..=5 => self.put((Opcode::Iconst0 as i32 + value) as u8),
            -128..=127 => self.put((Opcode::Bipush, value as u8)),
            -32768..=32767 => self.put((Opcode::Sipush, value as i16)),
            _ => self.ldc(value),
        }
    }

    /// `ldc`, `ldc_w` or `ldc2_w`, as the constant needs. Text becomes a `String`.
    pub fn ldc(&mut self, value: impl Into<Const>) -> &mut Self {
        let index = self.pool.value(value);
        match (slots::value_slots(self.pool.view(), index), u8::try_from(index.0)) {
            (2, _) => self.put((Opcode::Ldc2W, index)),
            (_, Ok(narrow)) => self.put((Opcode::Ldc, narrow)),
            (_, Err(_)) => self.put((Opcode::LdcW, index)),
        }
    }

    /// A load, a store or `ret`, in its shortest form: `local(Iload, 1)` is `iload_1`.
    pub fn local(&mut self, opcode: Opcode, slot: u16) -> &mut Self {
        use Opcode::{Aload, Astore, Iload, Iload0, Istore, Istore0, Wide};
        let implied = [(Iload..=Aload, Iload0), (Istore..=Astore, Istore0)]
            .into_iter()
            .find(|(family, _)| family.contains(&opcode))
            .map(|(family, first)| first as u8 + 4 * (opcode as u8 - *family.start() as u8));
        match (implied, u8::try_from(slot)) {
            (Some(first), Ok(slot @ 0..4)) => self.put(first + slot),
            (_, Ok(slot)) => self.put((opcode, slot)),
            (_, Err(_)) => self.put((Wide, opcode, slot)),
        }
    }

    /// `iinc`, with `wide` if it needs that.
    pub fn iinc(&mut self, slot: u16, amount: i16) -> &mut Self {
        match (u8::try_from(slot), i8::try_from(amount)) {
            (Ok(slot), Ok(amount)) => self.put((Opcode::Iinc, slot, amount as u8)),
            _ => self.put(Opcode::Wide).put((Opcode::Iinc, slot, amount)),
        }
    }

    /// An instruction on a constant of any kind. Text becomes a `Class`, as for `new`,
    /// `anewarray`, `checkcast` and `instanceof`. The further operands of `invokeinterface` and
    /// `invokedynamic` are filled in.
    pub fn op_with(&mut self, opcode: Opcode, constant: impl Into<Const>) -> &mut Self {
        let index = self.pool.class(constant);
        match (opcode.encoding(), u8::try_from(index.0)) {
            (Encoding::NarrowPool, Ok(narrow)) => self.put((opcode, narrow)),
            (Encoding::NarrowPool, Err(_)) => self.put((Opcode::LdcW, index)),
            (Encoding::InvokeDynamic, _) => self.put((opcode, index, 0_u16)),
            (Encoding::InvokeInterface, _) => {
                let descriptor = slots::descriptor(self.pool.view(), index);
                let slots = 1 + slots::method_slots(descriptor).0;
                self.put((opcode, index)).put((slots as u8, 0_u8))
            }
            _ => self.put((opcode, index)),
        }
    }

    /// `getfield`, `putfield`, `getstatic` or `putstatic`.
    pub fn field(
        &mut self,
        opcode: Opcode,
        class: impl Into<Const>,
        name: impl Into<Const>,
        descriptor: impl Into<Const>,
    ) -> &mut Self {
        self.op_with(opcode, Const::field(class, name, descriptor))
    }

    /// A call. Only `invokeinterface` gets an `InterfaceMethodref`: for other calls to an
    /// interface, pass [`Const::interface_method`] to [`op_with`](Self::op_with).
    pub fn invoke(
        &mut self,
        opcode: Opcode,
        class: impl Into<Const>,
        name: impl Into<Const>,
        descriptor: impl Into<Const>,
    ) -> &mut Self {
        let method = match opcode {
            Opcode::Invokeinterface => Const::interface_method(class, name, descriptor),
            _ => Const::method(class, name, descriptor),
        };
        self.op_with(opcode, method)
    }

    /// `newarray`.
    pub fn newarray(&mut self, element: Primitive) -> &mut Self {
        self.put((Opcode::Newarray, element as u8))
    }

    /// `multianewarray`.
    pub fn multianewarray(&mut self, class: impl Into<Const>, dimensions: u8) -> &mut Self {
        self.op_with(Opcode::Multianewarray, class).put(dimensions)
    }

    /// A jump, `jsr` included. Beyond 32 KiB it becomes `goto_w` or `jsr_w`, or the opposite
    /// condition around a `goto_w`.
    pub fn jump(&mut self, opcode: Opcode, target: Label) -> &mut Self {
        self.pool.defer(self.assembler.jump(opcode, target));
        self
    }

    /// `tableswitch`, with a target for each key from `low` on.
    pub fn tableswitch(
        &mut self,
        low: i32,
        targets: impl IntoIterator<Item = Label>,
        default: Label,
    ) -> &mut Self {
        let cases = targets.into_iter().zip(0..).map(|(to, row)| (low.wrapping_add(row), to));
        self.assembler.switch(Opcode::Tableswitch, cases.collect(), default);
        self
    }

    /// `lookupswitch`, with the cases in the given order. A VM wants the keys to ascend.
    pub fn lookupswitch(
        &mut self,
        cases: impl IntoIterator<Item = (i32, Label)>,
        default: Label,
    ) -> &mut Self {
        self.assembler.switch(Opcode::Lookupswitch, Vec::from_iter(cases), default);
        self
    }

    fn put(&mut self, value: impl Encode) -> &mut Self {
        self.assembler.bytes().put(value);
        self
    }
}

/// Labels, tables and limits.
impl CodeBuilder<'_> {
    /// A label that is to be [placed](Self::place) later.
    pub fn label(&mut self) -> Label {
        self.assembler.label()
    }

    /// Several labels: `let [start, end] = code.labels();`
    pub fn labels<const N: usize>(&mut self) -> [Label; N] {
        core::array::from_fn(|_| self.label())
    }

    /// Puts a label before the next instruction.
    pub fn place(&mut self, label: Label) -> &mut Self {
        self.pool.defer(self.assembler.place(label));
        self
    }

    /// A new label before the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    /// Adds a handler for one class of exceptions, from `start` to just before `end`.
    pub fn catch(
        &mut self,
        start: Label,
        end: Label,
        target: Label,
        class: impl Into<Const>,
    ) -> &mut Self {
        self.handlers.push(([start, end, target], Some(self.pool.class(class))));
        self
    }

    /// Adds a handler for all exceptions, from `start` to just before `end`.
    pub fn catch_all(&mut self, start: Label, end: Label, target: Label) -> &mut Self {
        self.handlers.push(([start, end, target], None));
        self
    }

    /// Starts a source line at the next instruction.
    pub fn line(&mut self, line: u16) -> &mut Self {
        let start = self.here();
        self.lines.push((start, line));
        self
    }

    /// Adds a row to the `LocalVariableTable`.
    pub fn variable(
        &mut self,
        start: Label,
        end: Label,
        slot: u16,
        name: impl Into<Const>,
        descriptor: impl Into<Const>,
    ) -> &mut Self {
        let (name, descriptor) = (self.pool.name(name), self.pool.name(descriptor));
        self.variables.push(Variable { start, end, name, descriptor, slot });
        self
    }

    /// States the frame at the next instruction. No frame of this method is computed then.
    pub fn frame(
        &mut self,
        locals: impl IntoIterator<Item = FrameType>,
        stack: impl IntoIterator<Item = FrameType>,
    ) -> &mut Self {
        let at = self.here();
        self.frames.push((at, Vec::from_iter(locals), Vec::from_iter(stack)));
        self
    }

    /// Computes no `StackMapTable`, and drops the one that the code had.
    pub fn no_frames(&mut self) -> &mut Self {
        self.body.computes_frames = false;
        self.remove_attribute(STACK_MAP_TABLE)
    }

    /// Drops the limits and the `StackMapTable` that the code had, so that they are computed.
    pub fn recompute(&mut self) -> &mut Self {
        (self.body.max_stack, self.body.max_locals) = (None, None);
        self.body.computes_frames = true;
        self.remove_attribute(STACK_MAP_TABLE)
    }

    /// States `max_stack`.
    pub fn max_stack(&mut self, slots: u16) -> &mut Self {
        self.body.max_stack = Some(slots);
        self
    }

    /// States `max_locals`.
    pub fn max_locals(&mut self, slots: u16) -> &mut Self {
        self.body.max_locals = Some(slots);
        self
    }

    /// States both limits. Such code may also be longer than 65,535 bytes.
    pub fn limits(&mut self, max_stack: u16, max_locals: u16) -> &mut Self {
        self.max_stack(max_stack).max_locals(max_locals)
    }

    /// Adds an attribute to the `Code` attribute. A `StackMapTable` is not computed as well.
    pub fn attribute(&mut self, attribute: Attr) -> &mut Self {
        self.body.attributes.add(self.pool, attribute);
        self
    }

    /// Removes the attributes of the code that have this name.
    pub fn remove_attribute(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.body.attributes.remove(self.pool, name.as_ref());
        self
    }

    /// Removes all handlers.
    pub fn remove_handlers(&mut self) -> &mut Self {
        self.handlers.clear();
        self.body.handlers.clear();
        self
    }

    /// The bytes that the code had before [editing](super::MemberBuilder::edit_code). New
    /// instructions follow them. No offset in any table is adjusted when they change.
    pub fn old_bytecode(&mut self) -> &mut Vec<u8> {
        &mut self.assembler.start
    }

    /// Adds a constant, and returns its index. Text becomes a `Utf8`.
    pub fn constant(&mut self, constant: impl Into<Const>) -> PoolIndex {
        self.pool.name(constant)
    }
}

impl<'a> CodeBuilder<'a> {
    pub(super) fn new(pool: &'a mut PoolBuilder, mut body: Body) -> Self {
        let assembler = Assembler::new(core::mem::take(&mut body.bytecode));
        let (handlers, lines, variables, frames) = Default::default();
        Self { pool, body, assembler, handlers, lines, variables, frames }
    }

    pub(super) fn finish(mut self) -> Result<Body> {
        self.body.bytecode = self.assembler.assemble()?;
        if self.body.max_stack.and(self.body.max_locals).is_none() {
            count(self.body.bytecode.len(), "bytes of code")?;
        }
        for &([start, end, target], catch_type) in &self.handlers {
            let [start, end, target] = [start, end, target].map(|at| self.assembler.offset(at));
            let handler = Handler { start: start?, end: end?, target: target?, catch_type };
            self.body.handlers.push(handler);
        }
        self.add_line_numbers()?;
        self.add_variables()?;
        self.add_frames()?;
        if self.body.attributes.position(self.pool, STACK_MAP_TABLE).is_some() {
            self.body.computes_frames = false;
        }
        Ok(self.body)
    }

    fn add_line_numbers(&mut self) -> Result<()> {
        let mut rows = Vec::new();
        for &(start, line) in &self.lines {
            rows.put((self.assembler.offset(start)?, line));
        }
        self.add_table("LineNumberTable", self.lines.len(), &rows)
    }

    fn add_variables(&mut self) -> Result<()> {
        let mut rows = Vec::new();
        for variable in &self.variables {
            let start = self.assembler.offset(variable.start)?;
            let length = self.assembler.offset(variable.end)?.0.checked_sub(start.0);
            let length =
                length.ok_or_else(|| error!(ClassFormat, "a variable ends before it starts"))?;
            rows.put((start, length as u16));
            rows.put((variable.name, variable.descriptor, variable.slot));
        }
        self.add_table("LocalVariableTable", self.variables.len(), &rows)
    }

    fn add_table(&mut self, name: &str, length: usize, rows: &[u8]) -> Result<()> {
        if length > 0 {
            self.attribute(Attr::new(name).u16(count(length, "rows")?).bytes(rows));
        }
        Ok(())
    }

    fn add_frames(&mut self) -> Result<()> {
        if self.frames.is_empty() {
            return Ok(());
        }
        let has_table = self.body.attributes.position(self.pool, STACK_MAP_TABLE).is_some();
        ensure!(!has_table, ClassFormat, "frames are stated for code that has a StackMapTable");
        let mut writer = FrameWriter::new(None);
        for (at, locals, stack) in &self.frames {
            let mut resolve = |types: &[FrameType]| -> Result<Vec<_>> {
                let offset_of = |label| self.assembler.offset(label);
                types.iter().map(|it| it.resolve(self.pool, offset_of)).collect()
            };
            writer.push(self.assembler.offset(*at)?, resolve(locals)?.into(), &resolve(stack)?)?;
        }
        self.body.attributes.0.push(writer.finish(self.pool)?);
        Ok(())
    }
}
