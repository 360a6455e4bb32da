//! What a handler does with the errors that it catches.

use hashbrown::{HashMap, HashSet};
use vm_classfile::attribute::Code;
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::link::Members;
use vm_classfile::pool::{MemberRef, Pool};
use vm_classfile::{CodeOffset, Hierarchy};

use super::caught::Caught;
use super::flow::{after, live, returns, sides, successors};
use crate::sweep::{ClassId, Classes};

/// How many calls deep a handler's way out of the program is looked for.
const MAX_DEPTH: usize = 2;

/// What becomes of errors. Those in neither set pass on to the next handler.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::sweep) struct Fate {
    pub survived: Caught,
    /// These end the program or are wrapped, so no handler further out sees them by their name.
    pub lost: Caught,
}

/// A place on a way through a handler.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    offset: CodeOffset,
    /// Whether the handler's variable still has the error.
    is_held: bool,
    /// Whether the error was caught or loaded since the last branch. A `throw` is then about it.
    is_in_hand: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Exits,
    Throws,
}

/// An error is survived if some way through the handler goes on, and none throws it.
pub(super) fn fate(
    classes: &mut Classes<'_>,
    class: ClassId,
    code: &Code<'_>,
    pool: Pool<'_>,
    handler: CodeOffset,
) -> Fate {
    let decode = |offset| Instruction::decode(code.bytecode(), offset).ok();
    let variable = decode(handler).filter(is_store).map(|it| it.operands);
    let [mut goes_on, mut thrown, mut wrapped, mut exits] = [Caught::NOTHING; 4];
    let mut pending =
        vec![(Step { offset: handler, is_held: true, is_in_hand: true }, Caught::ALL)];
    let mut seen = HashMap::<Step, Caught>::new();
    while let Some((mut step, errors)) = pending.pop() {
        let known = seen.entry(step).or_default();
        let errors = errors.without(*known);
        *known = known.and(errors);
        let Some(instruction) = decode(step.offset).filter(|_| errors != Caught::NOTHING) else {
            continue;
        };
        if returns(&instruction) || step.offset < handler {
            goes_on = goes_on.and(errors);
            continue;
        }
        let depth = if step.is_in_hand { MAX_DEPTH } else { 0 };
        match ending(classes, class, pool, &instruction, depth) {
            Some(Ending::Exits) => exits = exits.and(errors),
            Some(Ending::Throws) if step.is_in_hand => thrown = thrown.and(errors),
            Some(Ending::Throws) => {}
            None => {
                if wraps(code, pool, &instruction) {
                    wrapped = wrapped.and(errors);
                }
                if step.is_held && step.offset != handler && Some(instruction.operands) == variable
                {
                    step.is_held = is_load(&instruction);
                    if let Some((named, (no, yes))) =
                        type_test(code, pool, step.offset).filter(|_| step.is_held)
                    {
                        let to = |offset| Step { offset, is_in_hand: false, ..step };
                        pending.extend([
                            (to(no), errors.without(named)),
                            (to(yes), errors.among(named)),
                        ]);
                        continue;
                    }
                    step.is_in_hand |= step.is_held;
                }
                step.is_in_hand &= instruction.targets().next().is_none();
                pending.extend(
                    successors(&instruction).map(|offset| (Step { offset, ..step }, errors)),
                );
            }
        }
    }
    let survived = goes_on.without(thrown);
    Fate { survived, lost: wrapped.and(exits).without(survived) }
}

fn is_store(it: &Instruction<'_>) -> bool {
    use Opcode::*;
    matches!(it.opcode, Astore | Astore0 | Astore1 | Astore2 | Astore3)
}

fn is_load(it: &Instruction<'_>) -> bool {
    use Opcode::*;
    matches!(it.opcode, Aload | Aload0 | Aload1 | Aload2 | Aload3)
}

/// If a load is that of `if (e instanceof X)`: the errors that are an `X`, and the two [`sides`].
fn type_test(
    code: &Code<'_>,
    pool: Pool<'_>,
    load: CodeOffset,
) -> Option<(Caught, (CodeOffset, CodeOffset))> {
    let mut next = after(code, load);
    let test = next.next().filter(|it| it.opcode == Opcode::Instanceof)?;
    let named = Caught::by(pool.class_name(test.pool_index()?).ok()?);
    Some((named.spelled_out(), sides(&next.next()?)?))
}

/// Whether this is the constructor in `throw new X(..)`, and `X` is no linkage error.
fn wraps(code: &Code<'_>, pool: Pool<'_>, instruction: &Instruction<'_>) -> bool {
    let is_other = |it: MemberRef<'_>| {
        it.name == "<init>"
            && Caught::by(it.class).by_name() == Caught::NOTHING
            && it.class != "java/lang/ExceptionInInitializerError"
    };
    callee(pool, instruction).is_some_and(is_other)
        && after(code, instruction.offset).next().is_some_and(|it| it.opcode == Opcode::Athrow)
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

fn is_exit(method: MemberRef<'_>) -> bool {
    (method.class == "java/lang/System" || method.class == "java/lang/Runtime")
        && (method.name == "exit" || method.name == "halt")
}

/// How an instruction ends its method, if it always does.
fn ending(
    classes: &mut Classes<'_>,
    from: ClassId,
    pool: Pool<'_>,
    instruction: &Instruction<'_>,
    depth: usize,
) -> Option<Ending> {
    if instruction.opcode == Opcode::Athrow {
        return Some(Ending::Throws);
    }
    let callee = callee(pool, instruction)?;
    if is_exit(callee) {
        return Some(Ending::Exits);
    }
    let depth = depth.checked_sub(1)?;
    let class = classes.load(&from, callee.class).ok().filter(|&it| !classes.is_from_jdk(it))?;
    let position = classes.find_method(&class, callee.name, callee.descriptor)?;
    let method = classes.file(class).ok()?.method(position)?;
    let (code, pool) = (method.code()?, method.class().pool());
    let mut exits = false;
    let live = live(&code, |it, _| {
        let ending = ending(classes, class, pool, it, depth);
        exits |= ending == Some(Ending::Exits);
        ending.is_none()
    });
    let mut live = live.iter().filter_map(|&it| Instruction::decode(code.bytecode(), it).ok());
    // A method that only throws may be there to be overridden.
    let is_bound = instruction.opcode == Opcode::Invokestatic
        || instruction.opcode == Opcode::Invokespecial
        || method.flags().is_private();
    let ending = if exits { Some(Ending::Exits) } else { is_bound.then_some(Ending::Throws) };
    ending.filter(|_| !live.any(|it| returns(&it)))
}

/// Whether a method can go on after some exception at this offset.
pub(in crate::sweep) fn is_tried(code: &Code<'_>, pool: Pool<'_>, offset: CodeOffset) -> bool {
    code.handlers_at(offset).any(|it| it.catch_type.is_some() && can_go_on(code, pool, it.target))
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
