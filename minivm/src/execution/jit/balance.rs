//! Whether a method leaves each monitor that it enters, on every path.
//!
//! The interpreter looks for locks that are left over when a frame ends. Compiled code does not, so a
//! method that might leave one stays interpreted, as on HotSpot. No compiler of Java makes such a method.

use vm_classfile::Method;
use vm_classfile::frames::{BlockId, ControlFlow};
use vm_classfile::instruction::{Instruction, Opcode, Operands};

pub fn has_balanced_locks(method: Method<'_>) -> bool {
    let may_lock =
        method.code().is_some_and(|code| code.bytecode().contains(&(Opcode::Monitorenter as u8)));
    !may_lock || check(method).is_some()
}

/// Succeeds if each block is always reached with the same number of locks, and the method ends with none.
fn check(method: Method<'_>) -> Option<()> {
    let (code, flow) = (method.code()?, ControlFlow::of(method).ok()?);
    let (mut depths, mut pending) =
        (vec![None; flow.blocks().len()], vec![(BlockId::ENTRY, 0_u32)]);
    while let Some((block, mut depth)) = pending.pop() {
        if let Some(known) = depths[block.index()].replace(depth) {
            (known == depth).then_some(())?;
            continue;
        }
        let (path, mut thrown_at) = (flow.frame(block).path(), None);
        for instruction in &flow.instructions()[flow.block(block).steps()] {
            if may_throw(instruction) && thrown_at.replace(depth) != Some(depth) {
                let mut is_caught = false;
                for handler in code.handlers_at(instruction.offset) {
                    pending.push((flow.block_at(path, handler.target)?, depth));
                    is_caught = handler.catch_type.is_none();
                    if is_caught {
                        break;
                    }
                }
                (is_caught || depth == 0).then_some(())?;
            }
            match instruction.opcode {
                Opcode::Monitorenter => depth += 1,
                Opcode::Monitorexit => depth = depth.checked_sub(1)?,
                opcode if is_return(opcode) && depth > 0 => return None,
                _ => {}
            }
        }
        pending.extend(flow.successors(block).iter().map(|&next| (next, depth)));
    }
    Some(())
}

/// It need only be right for what a compiler puts around `monitorenter` and `monitorexit`.
fn may_throw(instruction: &Instruction<'_>) -> bool {
    !matches!(instruction.operands, Operands::Local(_) | Operands::Branch(_))
        && !is_return(instruction.opcode)
}

fn is_return(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return)
}
