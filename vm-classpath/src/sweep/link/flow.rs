//! Which instructions of a method can run.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use vm_classfile::CodeOffset;
use vm_classfile::attribute::Code;
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::pool::{MemberRef, Pool};

/// The instructions that can run, if control passes from one to the next only where `passes` agrees.
pub(super) fn live(
    code: &Code<'_>,
    mut passes: impl FnMut(&Instruction<'_>, CodeOffset) -> bool,
) -> BTreeSet<CodeOffset> {
    let (mut live, mut pending) = (BTreeSet::new(), vec![CodeOffset(0)]);
    let mut handlers = Vec::from_iter(code.handlers().filter(|it| it.start < it.end));
    while !pending.is_empty() {
        while let Some(offset) = pending.pop() {
            if live.insert(offset)
                && let Ok(from) = Instruction::decode(code.bytecode(), offset)
            {
                pending.extend(successors(&from).filter(|&to| passes(&from, to)));
            }
        }
        let entered = handlers.extract_if(.., |it| live.range(it.start..it.end).next().is_some());
        pending.extend(entered.map(|it| it.target));
    }
    live
}

/// The instructions that are written after the one at an offset.
pub(in crate::sweep) fn after<'a>(
    code: &Code<'a>,
    offset: CodeOffset,
) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
    let bytecode = code.bytecode();
    let decode = move |offset| Instruction::decode(bytecode, offset).ok();
    std::iter::successors(decode(offset), move |it| decode(it.end)).skip(1)
}

/// Where a test of one value goes on if that is false or null, and where if it is not.
pub(super) fn sides(test: &Instruction<'_>) -> Option<(CodeOffset, CodeOffset)> {
    match test.opcode {
        Opcode::Ifeq | Opcode::Ifnull => Some((test.targets().next()?, test.end)),
        Opcode::Ifne | Opcode::Ifnonnull => Some((test.end, test.targets().next()?)),
        _ => None,
    }
}

pub(in crate::sweep) fn returns(instruction: &Instruction<'_>) -> bool {
    (Opcode::Ireturn as u8..=Opcode::Return as u8).contains(&(instruction.opcode as u8))
}

pub(super) fn successors<'a>(
    instruction: &Instruction<'a>,
) -> impl Iterator<Item = CodeOffset> + use<'a> {
    let returns_here = matches!(instruction.opcode, Opcode::Jsr | Opcode::JsrW);
    instruction
        .targets()
        .chain((instruction.opcode.falls_through() || returns_here).then_some(instruction.end))
}

/// The method that an instruction calls.
pub(in crate::sweep) fn callee<'a>(
    pool: Pool<'a>,
    instruction: &Instruction<'_>,
) -> Option<MemberRef<'a>> {
    use Opcode::*;
    let is_call = matches!(
        instruction.opcode,
        Invokestatic | Invokespecial | Invokevirtual | Invokeinterface
    );
    pool.member(instruction.pool_index().filter(|_| is_call)?).ok()
}

pub(super) fn is_exit(method: MemberRef<'_>) -> bool {
    (method.class == "java/lang/System" || method.class == "java/lang/Runtime")
        && (method.name == "exit" || method.name == "halt")
}

/// Whether a method can go on if a class turns out to be missing at this offset. A helper may tell
/// of that with an exception of its own.
pub(in crate::sweep) fn is_tried(code: &Code<'_>, pool: Pool<'_>, offset: CodeOffset) -> bool {
    let may_fit = |class: &[u8]| class.starts_with(b"java/lang/") || !class.starts_with(b"java");
    code.handlers_at(offset).any(|it| {
        let class = it.catch_type.and_then(|it| pool.class_name(it).ok());
        class.is_some_and(|it| may_fit(it.as_bytes())) && can_go_on(code, pool, it.target)
    })
}

/// Whether a handler can return or rejoin the code before it.
fn can_go_on(code: &Code<'_>, pool: Pool<'_>, handler: CodeOffset) -> bool {
    let (mut pending, mut seen) = (vec![handler], HashSet::new());
    while let Some(offset) = pending.pop() {
        let Ok(instruction) = Instruction::decode(code.bytecode(), offset) else { continue };
        if returns(&instruction) || offset < handler {
            return true;
        }
        if !callee(pool, &instruction).is_some_and(is_exit) {
            pending.extend(successors(&instruction).filter(|&it| seen.insert(it)));
        }
    }
    false
}
