//! Follows an error that was caught: it may be thrown again, wrapped, or kept for later.

use vm_classfile::CodeOffset;
use vm_classfile::descriptor::{FieldType, MethodDescriptor};
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::link::{Dispatch, Resolved};
use vm_classfile::pool::MemberRef;

use super::caught::Caught;
use super::flow::{callee, is_exit, returns};
use super::trace::{Fuel, Handlers, Outcome, Routine};
use super::values::{May, State, Value};
use crate::sweep::{ClassId, Classes};

/// How many calls deep an error is followed.
const MAX_DEPTH: usize = 2;
/// Methods of the JDK that keep their argument in the receiver.
const STORES: [&str; 9] = [
    "add",
    "addLast",
    "push",
    "offer",
    "put",
    "set",
    "compareAndSet",
    "initCause",
    "addSuppressed",
];
/// Those that have it thrown at whoever waits.
const FAILS_FUTURE: [&str; 3] = ["completeExceptionally", "setException", "failedFuture"];

/// Where other code finds an error later.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::sweep) enum Keeper {
    Field(ClassId, usize),
    ResultOf(ClassId, usize),
}

impl Keeper {
    pub(super) fn of(resolved: Resolved<ClassId>) -> Option<Self> {
        match resolved {
            Resolved::Field(it) => Some(Self::Field(*it.class(), it.position())),
            Resolved::Call(it) => Some(Self::ResultOf(*it.method.class(), it.method.position())),
            _ => None,
        }
    }
}

/// What some way through the code does.
#[derive(Default)]
pub(super) struct Endings {
    pub throws_it: bool,
    /// Or it hands the error to code that is not known.
    pub wraps_it: bool,
    pub exits: bool,
    /// It throws something else, because of the error.
    gives_up: bool,
    returns: bool,
    returns_it: bool,
    /// The error is passed on or stored, if only to be logged.
    pub uses_it: bool,
    /// A test of its type could go either way.
    pub depends_on_type: bool,
    pub keepers: Vec<Keeper>,
}

impl Endings {
    pub fn never_go_on(&self) -> bool {
        self.gives_up && !self.returns
    }

    pub fn is_survived(&self) -> bool {
        !(self.throws_it || self.wraps_it || self.exits || self.never_go_on())
    }

    fn keep(&mut self, keepers: impl IntoIterator<Item = Keeper>) {
        for keeper in keepers {
            self.keepers.extend((!self.keepers.contains(&keeper)).then_some(keeper));
        }
    }
}

pub(super) struct Pursuit<'c, 'a> {
    pub classes: &'c mut Classes<'a>,
    pub fuel: &'c Fuel,
    /// What the error may be.
    pub error: Caught,
    /// Where it is read from, if it is not on the stack at the start.
    pub source: Option<Keeper>,
}

impl Pursuit<'_, '_> {
    /// `is_usual` says which instructions run without the error too: it is not to blame for those.
    pub fn run(
        &mut self,
        routine: Routine<'_>,
        start: (CodeOffset, State),
        is_usual: &dyn Fn(CodeOffset) -> bool,
    ) -> Option<Endings> {
        let mut endings = self.run_at(routine, start, is_usual, 0)?;
        let result = Keeper::ResultOf(routine.class, routine.method.position());
        endings.keep(endings.returns_it.then_some(result));
        Some(endings)
    }

    pub fn reads_source(&mut self, routine: Routine<'_>, it: &Instruction<'_>) -> bool {
        let reads = matches!(it.opcode, Opcode::Getstatic | Opcode::Getfield)
            || callee(routine.pool(), it).is_some();
        reads && self.source.is_some() && self.keeper(routine, it) == self.source
    }

    fn keeper(&mut self, routine: Routine<'_>, it: &Instruction<'_>) -> Option<Keeper> {
        Keeper::of(routine.resolve(self.classes, it)?)
    }

    fn run_at(
        &mut self,
        routine: Routine<'_>,
        (offset, state): (CodeOffset, State),
        is_usual: &dyn Fn(CodeOffset) -> bool,
        depth: usize,
    ) -> Option<Endings> {
        let mut endings = Endings::default();
        routine.trace_from(
            offset,
            state,
            Handlers::LeftOut,
            self.fuel,
            |it, operands, state| {
                if self.reads_source(routine, it) {
                    return Outcome::Gives(May::FOLLOWED);
                }
                let step = Step { routine, it, operands, is_usual: is_usual(it.offset), depth };
                self.observe(&step, state, &mut endings)
            },
        )?;
        Some(endings)
    }

    fn observe(&mut self, step: &Step<'_>, state: &mut State, endings: &mut Endings) -> Outcome {
        let Step { routine, it, operands, .. } = *step;
        let last = operands.last().map_or(May::NOTHING, |it| it.may);
        match it.opcode {
            _ if returns(it) => {
                endings.returns = true;
                // As in `System.exit(run())`, a status may stand for the error.
                let is_status = routine.method.descriptor().as_bytes().ends_with(b")I")
                    && !last.meets(May::FALSE);
                endings.returns_it |= last.leads_to_followed() || is_status && !step.is_usual;
                endings.uses_it |= last.leads_to_followed();
            }
            Opcode::Athrow if last.meets(May::FOLLOWED) => endings.throws_it = true,
            Opcode::Athrow if last.meets(May::HOLDER) || !step.is_usual => {
                let is_alike = step.makes_linkage_error(operands[0]);
                endings.wraps_it |= !is_alike && last.meets(May::HOLDER);
                endings.gives_up = true;
                endings.throws_it |= is_alike;
            }
            Opcode::Instanceof if last == May::FOLLOWED => {
                let class = it.pool_index().and_then(|it| routine.pool().class_name(it).ok());
                let named = Caught::by(class.unwrap_or_default()).spelled_out();
                match self.error.among(named) {
                    Caught::NOTHING => return Outcome::Gives(May::FALSE),
                    errors if errors == self.error => return Outcome::Gives(May::TRUE),
                    _ => endings.depends_on_type = true,
                }
            }
            Opcode::Putstatic | Opcode::Putfield if last.leads_to_followed() => {
                endings.uses_it = true;
                endings.keep(self.keeper(routine, it));
            }
            Opcode::Aastore if last.leads_to_followed() => self.store(step, state, endings),
            Opcode::Invokedynamic => endings.uses_it |= step.has_error(),
            _ => {
                if let Some(called) = callee(routine.pool(), it) {
                    return self.call(step, called, state, endings);
                }
            }
        }
        Outcome::Usual
    }

    /// The error goes into the first operand. If that is a caller's, nobody knows what becomes of it.
    fn store(&mut self, step: &Step<'_>, state: &mut State, endings: &mut Endings) {
        let (holder, pool) = (step.operands[0], step.routine.pool());
        state.put_into(holder);
        endings.uses_it = true;
        let origin = holder.origin.and_then(|it| step.routine.instruction(it));
        let read = origin.and_then(|it| pool.member(it.pool_index()?).ok());
        let is_captured = read.is_some_and(|it| it.name.as_bytes().starts_with(b"val$"));
        endings.wraps_it |= step.depth == 0 && (origin.is_none() || is_captured);
        endings
            .keep(origin.filter(|_| read.is_some()).and_then(|it| self.keeper(step.routine, &it)));
    }

    fn call(
        &mut self,
        step: &Step<'_>,
        called: MemberRef<'_>,
        state: &mut State,
        endings: &mut Endings,
    ) -> Outcome {
        let has_error = step.has_error();
        endings.uses_it |= has_error;
        if is_exit(called) {
            let is_usual =
                step.is_usual && step.operands.last().is_some_and(|it| it.may.meets(May::FALSE));
            endings.exits |= !is_usual;
            endings.returns |= is_usual;
            return Outcome::Ends;
        }
        if step.is_usual && !has_error {
            return Outcome::Usual;
        }
        let Some(Resolved::Call(call)) = step.routine.resolve(self.classes, step.it) else {
            return Outcome::Usual;
        };
        let (class, is_static) = (*call.method.class(), call.dispatch == Dispatch::Static);
        let is_of_jdk = self.classes.is_from_jdk(class);
        let is_among = |names: &[&str]| is_of_jdk && names.iter().any(|&it| called.name == it);
        endings.wraps_it |= has_error && is_among(&FAILS_FUTURE);
        let is_passed = step.operands.iter().skip(1).any(|it| it.may.leads_to_followed());
        if is_passed && !is_static && (called.name == "<init>" || is_among(&STORES)) {
            self.store(step, state, endings);
        }

        let owner = called.class.to_string_lossy();
        let is_callback = if is_of_jdk {
            owner.starts_with("java/util/function/")
        } else {
            !owner.contains("Log")
        };
        endings.wraps_it |=
            is_passed && is_callback && call.method.flags().is_abstract() && step.depth == 0;

        let is_read = !is_of_jdk && step.depth < MAX_DEPTH;
        let routine = is_read.then(|| Routine::at(self.classes, class, call.method.position()));
        let Some(inside) = routine.flatten().and_then(|routine| {
            let state = State::entering(routine.method, step.operands.iter().map(|it| it.may));
            self.run_at(routine, (CodeOffset(0), state), &|_| false, step.depth + 1)
        }) else {
            let gives_it = has_error && may_hold_error(called);
            return if gives_it { Outcome::Gives(May::ANY | May::HOLDER) } else { Outcome::Usual };
        };
        endings.throws_it |= inside.throws_it && has_error;
        endings.wraps_it |= inside.wraps_it;
        endings.depends_on_type |= inside.depends_on_type;
        endings.keep(inside.keepers);
        // A method that only throws may be there to be overridden.
        let is_bound = is_static || call.dispatch == Dispatch::Direct;
        if !inside.returns && (inside.exits || is_bound) {
            endings.exits |= inside.exits;
            endings.gives_up = true;
            return Outcome::Ends;
        }
        if inside.returns_it { Outcome::Gives(May::ANY | May::HOLDER) } else { Outcome::Usual }
    }
}

/// An instruction with its operands.
#[derive(Clone, Copy)]
struct Step<'s> {
    routine: Routine<'s>,
    it: &'s Instruction<'s>,
    operands: &'s [Value],
    is_usual: bool,
    depth: usize,
}

impl Step<'_> {
    fn has_error(&self) -> bool {
        self.operands.iter().any(|it| it.may.leads_to_followed())
    }

    /// Whether a value is a new linkage error, which a handler further out may name as well.
    fn makes_linkage_error(&self, value: Value) -> bool {
        let new = value.origin.and_then(|it| self.routine.instruction(it));
        let index = new.filter(|it| it.opcode == Opcode::New).and_then(|it| it.pool_index());
        index.and_then(|it| self.routine.pool().class_name(it).ok()).is_some_and(|class| {
            Caught::by(class).by_name() != Caught::NOTHING
                || class == "java/lang/ExceptionInInitializerError"
        })
    }
}

/// Whether a method gives an object that is not mere text.
fn may_hold_error(method: MemberRef<'_>) -> bool {
    let result = MethodDescriptor::parse(method.descriptor).ok().and_then(MethodDescriptor::result);
    let is_text = |name: &[u8]| name.starts_with(b"java/lang/String") || name == b"java/lang/Class";
    matches!(result, Some(FieldType::Object(name)) if !is_text(name.as_bytes()))
}
