//! Computes a `StackMapTable` from the types that the verifier infers.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::body::Body;
use super::count::count;
use super::frame::FrameWriter;
use super::pool::PoolBuilder;
use crate::attribute::{Handler, StackMapType};
use crate::descriptor::{MethodDescriptor, ValueKind};
use crate::error::{ensure, error};
use crate::instruction::{Instructions, Opcode};
use crate::superclasses::nearest_shared;
use crate::verify::{FrameTypes, MethodTypes, SlotType};
use crate::{CodeOffset, Hierarchy, JavaStr, JavaString, Method, Result, Version};

pub(super) const OBJECT: &str = "java/lang/Object";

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
    let mut load =
        |name| if vm.name(from) == name { Ok(from.clone()) } else { vm.load(from, name) };
    let (a, b) = (load(a)?, load(b)?);
    Ok(nearest_shared(vm, &a, &b).map_or(OBJECT.into(), |class| vm.name(&class).into()))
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

pub(super) fn add(
    pool: &mut PoolBuilder,
    body: &mut Body,
    method: Method<'_>,
    types: &MethodTypes,
) -> Result<()> {
    count(body.bytecode.len(), "bytes of code")?;
    let unreachable = unreachable_ranges(body, types)?;
    blank_out(body, &unreachable)?;

    let mut writer = FrameWriter::new(Some(entry_locals(pool, method)?.into()));
    // Most frames have the locals of the one before, and there may be 65,535 of those.
    let mut last: Option<(FrameTypes<'_>, Rc<[StackMapType]>)> = None;
    for (offset, _) in (0..).map(CodeOffset).zip(frame_offsets(body)).filter(|it| it.1) {
        if let Some(frame) = types.at(offset) {
            let locals = match last {
                Some((before, locals)) if frame.has_locals_of(before) => locals,
                _ => used_locals(pool, frame)?.into(),
            };
            last = Some((frame, locals.clone()));
            writer.push(offset, locals, &frame_types(pool, frame.stack())?)?;
        } else {
            let thrown = StackMapType::Object(pool.class("java/lang/Throwable"));
            writer.push(offset, Rc::default(), &[thrown])?;
        }
    }
    body.attributes.0.push(writer.finish(pool)?);
    Ok(())
}

fn unreachable_ranges(body: &Body, types: &MethodTypes) -> Result<Vec<Range<CodeOffset>>> {
    let needs_frame = frame_offsets(body);
    let (mut ranges, mut reachable) = (Vec::<Range<CodeOffset>>::new(), true);
    for instruction in Instructions::new(&body.bytecode) {
        let instruction = instruction?;
        if needs_frame[instruction.offset.index()] {
            reachable = types.at(instruction.offset).is_some();
        }
        if reachable {
            let is_subroutine = matches!(instruction.opcode.general(), Opcode::Jsr | Opcode::Ret);
            ensure!(!is_subroutine, Verify, "frames cannot describe jsr and ret");
        } else if let Some(last) = ranges.last_mut().filter(|it| it.end == instruction.offset) {
            last.end = instruction.end;
        } else {
            ranges.push(instruction.offset..instruction.end);
        }
    }
    Ok(ranges)
}

/// The type checker looks at unreachable code too, and no types can be inferred for it. So each
/// stretch becomes `nop`s and an `athrow` that no handler covers. All offsets stay.
fn blank_out(body: &mut Body, unreachable: &[Range<CodeOffset>]) -> Result<()> {
    if unreachable.is_empty() {
        return Ok(());
    }
    for range in unreachable {
        body.bytecode[range.start.index()..range.end.index()].fill(Opcode::Nop as u8);
        body.bytecode[range.end.index() - 1] = Opcode::Athrow as u8;
    }
    body.max_stack = body.max_stack.max(Some(1));
    for handler in core::mem::take(&mut body.handlers) {
        let mut start = handler.start;
        let first = unreachable.partition_point(|gap| gap.end <= handler.start);
        for gap in unreachable[first..].iter().take_while(|gap| gap.start < handler.end) {
            body.handlers.extend(part_of(handler, start..gap.start));
            start = gap.end;
        }
        body.handlers.extend(part_of(handler, start..handler.end));
        count(body.handlers.len(), "handlers")?;
    }
    Ok(())
}

fn part_of(handler: Handler, Range { start, end }: Range<CodeOffset>) -> Option<Handler> {
    (start < end).then_some(Handler { start, end, ..handler })
}

/// The frame that the first row of the table is compared with.
fn entry_locals(pool: &mut PoolBuilder, method: Method<'_>) -> Result<Vec<StackMapType>> {
    let mut locals = Vec::new();
    if method.is_constructor() && method.class().name() != OBJECT {
        locals.push(StackMapType::UninitializedThis);
    } else if !method.flags().is_static() {
        locals.push(StackMapType::Object(pool.class(method.class().name())));
    }
    for parameter in MethodDescriptor::parse(method.descriptor())?.parameters() {
        locals.push(match (parameter.class_name(), parameter.kind()) {
            (Some(class), _) => StackMapType::Object(pool.class(class)),
            (None, ValueKind::Long) => StackMapType::Long,
            (None, ValueKind::Double) => StackMapType::Double,
            (None, ValueKind::Float) => StackMapType::Float,
            (None, _) => StackMapType::Int,
        });
    }
    Ok(locals)
}

fn used_locals(pool: &mut PoolBuilder, frame: FrameTypes<'_>) -> Result<Vec<StackMapType>> {
    let mut locals = frame_types(pool, frame.locals())?;
    let used = locals.iter().rposition(|&local| local != StackMapType::Top);
    locals.truncate(used.map_or(0, |last| last + 1));
    Ok(locals)
}

/// From one type for each slot to one for each value.
fn frame_types<'a>(
    pool: &mut PoolBuilder,
    mut slots: impl Iterator<Item = SlotType<'a>>,
) -> Result<Vec<StackMapType>> {
    let mut types = Vec::new();
    while let Some(slot) = slots.next() {
        if matches!(slot, SlotType::Long | SlotType::Double) {
            slots.next();
        }
        types.push(match slot {
            SlotType::Top => StackMapType::Top,
            SlotType::Int => StackMapType::Int,
            SlotType::Float => StackMapType::Float,
            SlotType::Long => StackMapType::Long,
            SlotType::Double => StackMapType::Double,
            SlotType::Null => StackMapType::Null,
            SlotType::UninitializedThis => StackMapType::UninitializedThis,
            SlotType::Uninitialized(new) => StackMapType::Uninitialized(new),
            SlotType::Object(class) => StackMapType::Object(pool.class(class)),
            _ => return Err(error!(Verify, "frames cannot describe a return address")),
        });
    }
    Ok(types)
}
