//! Computes a `StackMapTable` from the types that the verifier infers.

use alloc::vec;
use alloc::vec::Vec;

use super::OBJECT;
use super::body::Body;
use crate::hierarchy::superclasses;
use crate::instruction::{Instructions, Opcode};
use crate::{CodeOffset, Hierarchy, JavaStr, JavaString, Result, Version};

/// The nearest class that both `a` and `b` extend, for
/// [`build_with`](super::ClassBuilder::build_with). The names mean what they mean to `from`.
///
/// With an interface the answer is `java/lang/Object`, which a verifier takes for any interface.
pub fn common_superclass<H: Hierarchy>(
    vm: &mut H,
    from: &H::Class,
    a: JavaStr<'_>,
    b: JavaStr<'_>,
) -> Result<JavaString, H::Error> {
    let mut lineage = |name| {
        let class = if vm.name(from) == name { from.clone() } else { vm.load(from, name)? };
        Ok([class.clone()].into_iter().chain(superclasses(vm, &class)).collect::<Vec<_>>())
    };
    let (a, b) = (lineage(a)?, lineage(b)?);
    let shared = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).last();
    Ok(shared.map_or(OBJECT.into(), |(class, _)| vm.name(class).into()))
}

/// Whether frames are to be computed. Version 50 alone may go without them, as subroutines must.
pub(super) fn is_wanted(body: &Body, version: Version) -> bool {
    let opcodes = || Instructions::new(&body.bytecode).flatten().map(|it| it.opcode.general());
    body.computes_frames
        && version.release() >= 6
        && frame_offsets(body).contains(&true)
        && (version.release() > 6 || !opcodes().any(|it| matches!(it, Opcode::Jsr | Opcode::Ret)))
}

/// For each offset, whether the type checker needs a frame there.
fn frame_offsets(body: &Body) -> Vec<bool> {
    let mut needed = vec![false; body.bytecode.len()];
    let mut mark = |offset: CodeOffset| {
        if let Some(needed) = needed.get_mut(offset.index()) {
            *needed = true;
        }
    };
    body.handlers.iter().for_each(|handler| mark(handler.target));
    for instruction in Instructions::new(&body.bytecode).flatten() {
        instruction.targets().for_each(&mut mark);
        if !instruction.opcode.falls_through() {
            mark(instruction.end);
        }
    }
    needed
}
