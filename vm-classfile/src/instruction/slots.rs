//! How many stack slots an instruction moves. Broken code gets some number, and never an error.

use super::decode::{Instruction, Operands};
use crate::descriptor::{FieldType, MethodDescriptor, ValueKind};
use crate::opcode::Opcode;
use crate::pool::{Pool, Tag};
use crate::{JavaStr, PoolIndex};

/// The slots that a method's parameters take, without `this`, and those of its result.
pub(crate) fn method_slots(descriptor: JavaStr<'_>) -> (usize, usize) {
    MethodDescriptor::parse(descriptor).map_or((0, 0), |method| {
        (method.parameter_slots(), method.result().map_or(0, |result| result.kind().slots()))
    })
}

/// The slots that loading this constant, or the field that it names, pushes.
pub(crate) fn value_slots(pool: Pool<'_>, index: PoolIndex) -> usize {
    match pool.tag(index) {
        Some(Tag::Long | Tag::Double) => 2,
        Some(Tag::Dynamic | Tag::Fieldref) => {
            FieldType::parse(descriptor(pool, index)).map_or(1, |field| field.kind().slots())
        }
        _ => 1,
    }
}

/// The descriptor of a member reference, a dynamic constant or a call site.
pub(crate) fn descriptor(pool: Pool<'_>, index: PoolIndex) -> JavaStr<'_> {
    let of_member = pool.member(index).map(|member| member.descriptor);
    of_member.or_else(|_| pool.dynamic(index).map(|site| site.descriptor)).unwrap_or_default()
}

impl Instruction<'_> {
    /// How many stack slots it pops, and how many it pushes. The kinds of `dup` only push, and
    /// `swap` does neither. Code that does not verify gets some numbers, and never an error.
    ///
    /// ```
    /// use vm_classfile::instruction::Opcode::*;
    /// use vm_classfile::{AccessFlags, ClassFile, build::ClassBuilder};
    ///
    /// let mut class = ClassBuilder::new("A");
    /// class.method(AccessFlags::STATIC, "f", "(JI)D", |code| {
    ///     code.ops([Lload0, Iload2]).invoke(Invokestatic, "A", "f", "(JI)D").op(Dreturn);
    /// });
    /// let bytes = class.build()?;
    /// let file = ClassFile::parse(&bytes)?;
    /// let code = file.method(0).and_then(|it| it.code()).ok_or("no code")?;
    /// let slots = code.instructions().flatten().map(|it| it.stack_slots(file.pool()));
    /// assert!(slots.eq([(0, 2), (0, 1), (3, 2), (2, 0)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stack_slots(&self, pool: Pool<'_>) -> (usize, usize) {
        stack_effect(pool, self)
    }
}

/// The slots that an instruction pops and pushes.
pub(crate) fn stack_effect(pool: Pool<'_>, instruction: &Instruction<'_>) -> (usize, usize) {
    use Opcode::*;
    if let Some(effect) = instruction.opcode.stack_effect() {
        let pops = effect.pops.iter().map(|kind| kind.slots()).sum();
        return (pops, effect.pushes.map_or(0, ValueKind::slots));
    }
    let index = instruction.pool_index().unwrap_or_default();
    match (instruction.opcode, instruction.operands) {
        (Ldc | LdcW | Ldc2W | Getstatic, _) => (0, value_slots(pool, index)),
        (Putstatic, _) => (value_slots(pool, index), 0),
        (Getfield, _) => (1, value_slots(pool, index)),
        (Putfield, _) => (1 + value_slots(pool, index), 0),
        (Invokestatic | Invokedynamic, _) => method_slots(descriptor(pool, index)),
        (Invokevirtual | Invokespecial | Invokeinterface, _) => {
            let (parameters, result) = method_slots(descriptor(pool, index));
            (1 + parameters, result)
        }
        (_, Operands::MultiArray(_, dimensions)) => (dimensions.into(), 1),
        (Pop, _) => (1, 0),
        (Pop2, _) => (2, 0),
        (Dup | DupX1 | DupX2 | Jsr | JsrW, _) => (0, 1),
        (Dup2 | Dup2X1 | Dup2X2, _) => (0, 2),
        _ => (0, 0),
    }
}
