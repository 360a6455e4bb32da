//! Inferred frames and reference maps against what `javac` wrote in each `StackMapTable`.

use anyhow::{Context as _, Result, bail, ensure};
use vm_classfile::attribute::{AttributeValue, FrameChange, StackMapType};
use vm_classfile::descriptor::{FieldType, MethodDescriptor, ValueKind};
use vm_classfile::frames::{CallPath, Frames, ReferenceMaps, SlotKind};
use vm_classfile::{ClassFile, CodeOffset, LocalSlot, Method};

use super::java::Java;
use crate::support::Context;

#[derive(Default)]
struct Totals {
    methods: usize,
    frames: usize,
    slots: usize,
    unreachable: usize,
}

pub fn compare(context: &Context, java: &Java<'_>) -> Result<String> {
    let mut totals = Totals::default();
    for entry in java.classes.entries() {
        for listed in entry.classes()?.iter().step_by(if context.quick { 50 } else { 1 }) {
            let bytes = entry.read_listed(listed)?;
            let class = ClassFile::parse(&bytes)?;
            for method in class.methods().filter(|method| method.code().is_some()) {
                check(method, &mut totals)
                    .with_context(|| format!("{} {method:?}", class.name()))?;
            }
        }
    }
    let Totals { methods, frames, slots, unreachable } = totals;
    ensure!(slots > 0, "nothing was compared");
    Ok(format!(
        "{methods} methods; {slots} slots of {frames} frames agree; {unreachable} frames are in dead code"
    ))
}

/// A declared value, which may take two slots; `None` is `top`.
type Declared = Option<ValueKind>;

fn declared(declared: StackMapType) -> Declared {
    match declared {
        StackMapType::Top => None,
        StackMapType::Int => Some(ValueKind::Int),
        StackMapType::Float => Some(ValueKind::Float),
        StackMapType::Long => Some(ValueKind::Long),
        StackMapType::Double => Some(ValueKind::Double),
        _ => Some(ValueKind::Reference),
    }
}

/// The slot of each value that is not `top`.
fn slots(values: &[Declared]) -> impl Iterator<Item = (usize, ValueKind)> {
    let mut next = 0;
    values.iter().filter_map(move |value| {
        let slot = next;
        next += value.map_or(1, ValueKind::slots);
        Some((slot, (*value)?))
    })
}

fn check(method: Method<'_>, totals: &mut Totals) -> Result<()> {
    let frames = Frames::of(method)?;
    let maps = ReferenceMaps::try_from(frames.clone())?;
    totals.methods += 1;
    let table = method.code().and_then(|code| code.attributes().get("StackMapTable"));
    let Some(Ok(AttributeValue::StackMapTable(rows))) = table.map(|it| it.decode()) else {
        return Ok(());
    };
    let this = (!method.flags().is_static()).then_some(ValueKind::Reference);
    let parameters = MethodDescriptor::parse(method.descriptor())?.parameters();
    let mut locals: Vec<_> =
        this.into_iter().chain(parameters.map(FieldType::kind)).map(Some).collect();
    let mut next = 0;
    for row in rows {
        let offset = CodeOffset(next + u32::from(row.offset_delta));
        next = offset.0 + 1;
        let mut stack = Vec::new();
        match row.change {
            FrameChange::Same => {}
            FrameChange::SameLocals(only) => stack.push(declared(only)),
            FrameChange::Chop(count) => locals.truncate(locals.len() - usize::from(count)),
            FrameChange::Append(more) => locals.extend(more.map(declared)),
            FrameChange::Full { locals: all, stack: values } => {
                (locals, stack) = (all.map(declared).collect(), values.map(declared).collect());
            }
            other => bail!("{other:?} is unknown"),
        }
        let at = frames.at(CallPath::MAIN, offset).zip(maps.at(CallPath::MAIN, offset));
        let Some((frame, map)) = at else {
            totals.unreachable += 1;
            continue;
        };
        let in_locals = slots(&locals).map(|(slot, kind)| {
            let slot = LocalSlot(slot as u16);
            (kind, Some(frame.local(slot)), map.locals().any(|it| it == slot))
        });
        let on_stack = slots(&stack).map(|(slot, kind)| {
            (kind, frame.stack().get(slot).copied(), map.stack().any(|it| it == slot))
        });
        for (kind, inferred, is_mapped) in in_locals.chain(on_stack) {
            let agrees = inferred == Some(SlotKind::Value(kind));
            ensure!(agrees && is_mapped == (kind == ValueKind::Reference), "{kind:?} at {offset}");
            totals.slots += 1;
        }
        totals.frames += 1;
    }
    Ok(())
}
