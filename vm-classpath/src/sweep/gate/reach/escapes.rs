//! Under which handlers the code of an object or a lambda runs, unless it outlives them all.

use vm_classfile::CodeOffset;
use vm_classfile::descriptor::{FieldType, MethodDescriptor};
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::link::{self, Dispatch, Resolved};
use vm_classfile::pool::MemberRef;

use super::explorer::Doubts;
use crate::sweep::link::{Fate, Fuel, Guards, Handlers, May, Outcome, Routine};
use crate::sweep::link::{State, Trace, Value, callee};
use crate::sweep::{ClassId, Classes};

/// How many calls deep an object is followed.
const MAX_DEPTH: usize = 6;

/// Methods of the JDK that are done with their arguments when they return.
#[rustfmt::skip]
const USE_AT_ONCE: [&str; 15] = [
    "append", "computeIfAbsent", "computeIfPresent", "doPrivileged", "equals", "forEach",
    "forEachRemaining", "max", "min", "print", "println", "removeIf", "replaceAll", "sort",
    "valueOf",
];
/// Types that only hold code, until a method that gives something else runs it.
const PIPELINES: [&str; 4] =
    ["java/util/stream/", "java/util/function/", "java/util/Comparator", "java/util/Iterator"];
/// Methods of the JDK that hand their receiver to another thread.
const START: [&str; 2] = ["start", "fork"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Made {
    Object(ClassId),
    Lambda,
    /// It makes the providers when it is iterated.
    ServiceLoader,
}

/// Follows one thing from where it is made.
pub(super) struct Watch<'w, 'a> {
    pub classes: &'w mut Classes<'a>,
    pub doubts: &'w Doubts,
    pub fuel: &'w Fuel,
    pub made: Made,
}

/// A method that has it.
pub(super) struct Frame<'f> {
    pub routine: Routine<'f>,
    pub guards: &'f Guards,
    /// What can run, if not all can.
    pub live: Option<&'f Trace>,
}

/// What a method, or one call, does with a thing that does not escape.
#[derive(Default)]
struct Handling {
    /// Of an error in its code, if any of that may run.
    fate: Option<Fate>,
    result: May,
}

impl Handling {
    const RUNS_IT: Self = Self { fate: Some(Fate::PASSED_ON), result: May::NOTHING };
}

impl Watch<'_, '_> {
    /// What becomes of an error in the code of what is made at `site`.
    pub(super) fn fate(&mut self, frame: &Frame<'_>, site: CodeOffset) -> Fate {
        match self.follow(frame, State::entering(frame.routine.method, []), Some(site), 0) {
            Some(Handling { fate, result }) if !result.leads_to_followed() => {
                fate.unwrap_or_else(|| frame.guards.at(site))
            }
            _ => Fate::UNGUARDED,
        }
    }

    /// `None` if it escapes.
    fn follow(
        &mut self,
        frame: &Frame<'_>,
        state: State,
        site: Option<CodeOffset>,
        depth: usize,
    ) -> Option<Handling> {
        let (mut handling, mut has_escaped) = (Handling::default(), false);
        frame.routine.trace_from(
            CodeOffset(0),
            state,
            Handlers::Entered,
            self.fuel,
            |it, operands, _| {
                if has_escaped || frame.live.is_some_and(|live| !live.passes(it.offset)) {
                    return Outcome::Ends;
                }
                if Some(it.offset) == site {
                    return Outcome::Gives(May::FOLLOWED);
                }
                let outcome = self.observe(frame, it, operands, depth, &mut handling);
                has_escaped = outcome.is_none();
                outcome.unwrap_or(Outcome::Ends)
            },
        )?;
        (!has_escaped).then_some(handling)
    }

    fn observe(
        &mut self,
        frame: &Frame<'_>,
        it: &Instruction<'_>,
        operands: &[Value],
        depth: usize,
        handling: &mut Handling,
    ) -> Option<Outcome> {
        let (pool, last) =
            (frame.routine.pool(), operands.last().map_or(May::NOTHING, |it| it.may));
        match (it.opcode, callee(pool, it)) {
            (Opcode::Areturn, _) => handling.result = handling.result | last,
            _ if !operands.iter().any(|it| it.may.leads_to_followed()) => {}
            (Opcode::Putfield | Opcode::Putstatic | Opcode::Aastore | Opcode::Athrow, _)
                if last.leads_to_followed() =>
            {
                return None;
            }
            (Opcode::Invokedynamic, _) => {
                let descriptor = pool.dynamic(it.pool_index()?).ok()?.descriptor;
                if !descriptor.as_bytes().ends_with(b")Ljava/lang/String;") {
                    return Some(Outcome::Gives(May::HOLDER));
                }
                handling.add(frame.guards.beyond(it.offset));
            }
            (_, Some(named)) => {
                let Handling { fate, result } =
                    self.call(frame.routine, it, named, operands, depth)?;
                let is_at_site = named.name == "<init>" || self.made == Made::ServiceLoader;
                let around = if is_at_site { Guards::at } else { Guards::beyond };
                fate.into_iter()
                    .for_each(|inner| handling.add(inner.within(around(frame.guards, it.offset))));
                if result.leads_to_followed() {
                    return Some(Outcome::Gives(result));
                }
            }
            _ => {}
        }
        Some(Outcome::Usual)
    }

    fn call(
        &mut self,
        routine: Routine<'_>,
        it: &Instruction<'_>,
        named: MemberRef<'_>,
        operands: &[Value],
        depth: usize,
    ) -> Option<Handling> {
        // A call that cannot be linked does nothing.
        let Some(Resolved::Call(call)) = routine.resolve(self.classes, it) else {
            return Some(Handling::default());
        };
        let (receiver, arguments) =
            operands.split_at_checked(usize::from(call.dispatch != Dispatch::Static))?;
        let is_passed = arguments.iter().any(|it| it.may.leads_to_followed());
        let is_receiver = receiver.iter().any(|it| it.may.leads_to_followed());
        let (method, is_certain) = match (call.dispatch, self.made) {
            (Dispatch::Static | Dispatch::Direct, _) => (call.method, true),
            (_, Made::Object(class)) if is_receiver => (
                link::implementation(self.classes, &call.method, &class).unwrap_or(call.method),
                true,
            ),
            _ => (call.method, false),
        };
        if self.classes.is_from_jdk(*method.class()) {
            return in_jdk(named, operands, is_passed);
        }
        if is_passed && !is_certain || depth == MAX_DEPTH {
            return None;
        }
        let Some(routine) = Routine::at(self.classes, *method.class(), method.position()) else {
            return (!is_passed).then_some(Handling::RUNS_IT);
        };
        let guards = &Guards::of(self.classes, routine, self.fuel, |it| self.doubts.is_thrown(it));
        let state = State::entering(routine.method, operands.iter().map(|it| it.may));
        let mut handling =
            self.follow(&Frame { routine, guards, live: None }, state, None, depth + 1)?;
        if is_receiver && named.name != "<init>" {
            handling.add(Fate::PASSED_ON);
        }
        Some(handling)
    }
}

impl Handling {
    fn add(&mut self, fate: Fate) {
        self.fate = Some(self.fate.map_or(fate, |it| it.or(fate)));
    }
}

fn in_jdk(method: MemberRef<'_>, operands: &[Value], is_passed: bool) -> Option<Handling> {
    let is_among = |names: &[&str]| names.iter().any(|&it| method.name == it);
    let is_pipeline = |name: &[u8]| PIPELINES.iter().any(|it| name.starts_with(it.as_bytes()));
    if method.name == "requireNonNull" {
        return Some(Handling { fate: None, result: operands[0].may });
    }
    if method.name == "clone" {
        return Some(Handling { fate: None, result: May::FOLLOWED });
    }
    if is_among(&["<init>", "getClass"]) && method.class == "java/lang/Object" {
        return Some(Handling::default());
    }
    let descriptor = MethodDescriptor::parse(method.descriptor).ok()?;
    let takes_data = descriptor
        .parameters()
        .any(|it| it.class_name().is_some_and(|it| it == "java/lang/Object"));
    let takes_code = !takes_data
        && (is_pipeline(method.class.as_bytes()) || method.class == "java/util/Optional");
    let is_key = method.name.as_bytes().starts_with(b"compute")
        && operands.get(1).is_some_and(|it| it.may.leads_to_followed());
    if is_passed && !takes_code && !is_among(&USE_AT_ONCE) || is_key || is_among(&START) {
        return None;
    }
    Some(match descriptor.result() {
        Some(FieldType::Object(name)) if is_pipeline(name.as_bytes()) => {
            Handling { fate: None, result: May::ANY | May::HOLDER }
        }
        _ => Handling::RUNS_IT,
    })
}
