//! What a program finds out when it looks for a class that is missing, and which code that keeps
//! from running.
//!
//! Initialisers and tests are run on sets of values, knowing only that the class is not there. So a
//! flag guards a branch only if it is certain to lead elsewhere.

use std::sync::Arc;

use hashbrown::HashMap;
use vm_classfile::CodeOffset;
use vm_classfile::attribute::Handler;
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::link::{Call, Dispatch, Member, Members, Resolved, Site};
use vm_classfile::pool::MemberRef;

use super::explorer::Explorer;
use super::flags::{Question, Summary, is_flag, own_flag};
use super::lookups::{call_of_jdk, field_of_jdk, is_loading, look_up};
use crate::sweep::ClassId;
use crate::sweep::link::{Fuel, Handlers, May, Outcome, Routine, State, Trace, Value};
use crate::sweep::link::{is_tried, returns};

/// How many calls and flags deep an answer is looked for.
const MAX_DEPTH: usize = 6;

/// One run of one method.
struct Probe<'r> {
    routine: Routine<'r>,
    depth: usize,
    /// Whether each callee is read to see if it fails, and not only those under a handler.
    is_thorough: bool,
    met_absence: bool,
}

impl<'r> Probe<'r> {
    fn new(routine: Routine<'r>, depth: usize, is_thorough: bool) -> Self {
        Self { routine, depth, is_thorough, met_absence: false }
    }
}

impl Explorer<'_> {
    /// Whether an instruction may tell its method that a class is missing.
    pub(super) fn asks_for_absent(
        &mut self,
        routine: Routine<'_>,
        site: Site,
        resolved: Resolved<ClassId>,
    ) -> bool {
        let (pool, index) = (routine.pool(), site.used.index());
        match resolved {
            Resolved::Field(field) => {
                matches!(site.opcode, Some(Opcode::Getstatic | Opcode::Getfield))
                    && self.flag(field, MAX_DEPTH).is_some()
            }
            Resolved::Call(call) => {
                let question =
                    || Question::about(*call.method.class(), call.method.position(), MAX_DEPTH - 1);
                is_bound(&call)
                    && pool.member(index).is_ok_and(is_test)
                    && !self.classes.is_from_jdk(*call.method.class())
                    && self.summary(question()).is_some_and(|it| it.met_absence)
            }
            _ => {
                pool.string(index).is_ok_and(|it| self.names_absent_class(routine, site.offset, it))
            }
        }
    }

    /// The instructions that can run. `failing` says of each that fails whether its error is caught.
    /// What follows one that is not is still to be judged, so only a thorough run stops there.
    pub(super) fn trace_absences(
        &mut self,
        routine: Routine<'_>,
        failing: &HashMap<CodeOffset, bool>,
        idle: &[Handler],
        is_thorough: bool,
    ) -> Option<Trace> {
        let (code, pool) = (routine.method.code()?, routine.pool());
        let mut probe = Probe::new(routine, MAX_DEPTH, is_thorough);
        routine.trace(Handlers::Except(idle), &Fuel::default(), |it, operands, _| {
            let (outcome, stops) = match failing.get(&it.offset) {
                Some(&is_caught) => (failure(it, operands), Some(is_caught)),
                None => (self.outcome(&mut probe, it, operands), None),
            };
            let stops = || is_thorough || stops.unwrap_or_else(|| is_tried(&code, pool, it.offset));
            if matches!(outcome, Outcome::Throws) && !stops() { Outcome::Usual } else { outcome }
        })
    }

    /// Whether the class's initialiser fails, or each of its constructors.
    pub(super) fn is_doomed(&mut self, class: ClassId) -> bool {
        let constructors = self.methods(&class).filter(|it| it.1.name == "<init>");
        let constructors = Vec::from_iter(constructors.map(|it| it.0.position()));
        self.fails_to_initialize(class, MAX_DEPTH)
            || constructors.into_iter().all(|it| self.always_fails(class, it, MAX_DEPTH))
    }

    fn always_fails(&mut self, class: ClassId, position: usize, depth: usize) -> bool {
        let question = Question { is_thorough: true, ..Question::about(class, position, depth) };
        self.summary(question).is_some_and(|it| it.always_fails())
    }

    fn fails_to_initialize(&mut self, class: ClassId, depth: usize) -> bool {
        Vec::from_iter(self.own_lineage(class).take(depth)).into_iter().any(|class| {
            self.initializer(class).is_some_and(|it| self.always_fails(class, it, depth - 1))
        })
    }

    fn summary(&mut self, question: Question) -> Option<Arc<Summary>> {
        if let Some(known) = self.memory.flags.summaries.get(&question) {
            return known.clone();
        }
        let summary = self.summarize(&question).map(Arc::new);
        self.memory.flags.summaries.insert(question, summary.clone());
        summary
    }

    fn summarize(&mut self, question: &Question) -> Option<Summary> {
        let &Question { class, position, depth, is_thorough, .. } = question;
        let routine = Routine::at(&self.classes, class, position)?;
        let mut probe = Probe::new(routine, depth, is_thorough);
        let mut state = State::entering(routine.method, question.arguments.iter().copied());

        // An initialiser's own flags are as good as its locals.
        let (writers, mut slots) =
            (self.memory.flags.writers(&self.classes, class), HashMap::new());
        if routine.method.is_class_initializer() {
            for (&field, _) in writers.iter().filter(|it| *it.1 == [position]) {
                slots.insert(field, state.locals.len());
                state.locals.push(Value::of(self.default_of(class, field)));
            }
        }
        let mut summary = Summary::default();
        routine.trace_from(
            CodeOffset(0),
            state,
            Handlers::Entered,
            &Fuel::default(),
            |it, operands, state| {
                let last = operands.last().map_or(May::ANY, |it| it.may);
                if returns(it) {
                    summary.result = summary.result | last;
                    slots
                        .iter()
                        .for_each(|(&field, &slot)| summary.store(field, state.locals[slot].may));
                }
                let field = own_flag(routine, it);
                match (it.opcode, field, field.and_then(|it| slots.get(&it))) {
                    (Opcode::Getstatic, _, Some(&slot)) => {
                        return Outcome::Gives(state.locals[slot].may);
                    }
                    (Opcode::Putstatic, _, Some(&slot)) => state.locals[slot] = Value::of(last),
                    (Opcode::Putstatic | Opcode::Putfield, Some(field), _) => {
                        summary.store(field, last)
                    }
                    _ => return self.outcome(&mut probe, it, operands),
                }
                Outcome::Usual
            },
        )?;
        Some(Summary { met_absence: probe.met_absence, ..summary })
    }

    fn default_of(&self, class: ClassId, field: usize) -> May {
        let is_number = self.classes.field(&class, field).is_some_and(|it| it.descriptor == "Z");
        if is_number { May::FALSE } else { May::NULL }
    }

    /// What a field holds, if a missing class decides that.
    fn flag(&mut self, field: Member<ClassId>, depth: usize) -> Option<May> {
        let (class, position) = (*field.class(), field.position());
        let declared = self.classes.field(&class, position)?;
        if !is_flag(declared.descriptor, declared.flags)
            || self.classes.is_from_jdk(class)
            || self.doubts.is_written(&field)
        {
            return None;
        }
        let writers = self.memory.flags.writers(&self.classes, class);
        let writers = writers.get(&position)?;
        let is_always_set =
            field.flags().is_final() || self.initializer(class).is_some_and(|it| *writers == [it]);
        let mut may = if is_always_set { May::NOTHING } else { self.default_of(class, position) };
        let mut met_absence = false;
        for &writer in writers {
            let summary = self.summary(Question::about(class, writer, depth.checked_sub(1)?))?;
            may = may | summary.stores.get(&position).copied().unwrap_or_default();
            met_absence |= summary.met_absence;
        }
        let is_known = met_absence && may != May::NOTHING && !May::ANY.is_within(may);
        self.memory.flags.trusted.extend(is_known.then_some(field));
        is_known.then_some(may)
    }

    fn outcome(
        &mut self,
        probe: &mut Probe<'_>,
        it: &Instruction<'_>,
        operands: &[Value],
    ) -> Outcome {
        let (routine, Some(index)) = (probe.routine, it.pool_index()) else {
            return Outcome::Usual;
        };
        if let Ok(text) = routine.pool().string(index) {
            let is_absent = self.names_absent_class(routine, it.offset, text);
            return Outcome::Gives(if is_absent { May::ABSENT_NAME } else { May::OTHER });
        }
        let is_thorough = probe.is_thorough || is_under_handler(routine, it.offset);
        let resolved = routine.resolve(&mut self.classes, it).filter(|resolved| {
            let class = match resolved {
                Resolved::New(class) => *class,
                Resolved::Field(field) if field.flags().is_static() => *field.class(),
                Resolved::Call(call) if call.dispatch == Dispatch::Static => *call.method.class(),
                _ => return true,
            };
            class == routine.class
                || self.prepare(class).is_ok()
                    && !(is_thorough && self.fails_to_initialize(class, probe.depth))
        });
        match (resolved, routine.pool().member(index)) {
            (None, _) => {
                probe.met_absence = true;
                failure(it, operands)
            }
            (Some(Resolved::Type(_)), _) if matches!(it.opcode, Opcode::Ldc | Opcode::LdcW) => {
                Outcome::Gives(May::OTHER)
            }
            (Some(Resolved::Field(field)), Ok(named))
                if matches!(it.opcode, Opcode::Getstatic | Opcode::Getfield) =>
            {
                if self.classes.is_from_jdk(*field.class()) {
                    return field_of_jdk(named);
                }
                let may = self.flag(field, probe.depth);
                probe.met_absence |= may.is_some();
                may.map_or(Outcome::Usual, Outcome::Gives)
            }
            (Some(Resolved::Call(call)), Ok(named))
                if self.classes.is_from_jdk(*call.method.class()) =>
            {
                let answer = look_up(named, operands);
                probe.met_absence |= answer.is_some();
                answer.unwrap_or_else(|| call_of_jdk(named, operands))
            }
            (Some(Resolved::Call(call)), Ok(named)) => {
                self.of_program(probe, it, (call, named), operands, is_thorough)
            }
            _ => Outcome::Usual,
        }
    }

    fn of_program(
        &mut self,
        probe: &mut Probe<'_>,
        it: &Instruction<'_>,
        (call, named): (Call<ClassId>, MemberRef<'_>),
        operands: &[Value],
        is_thorough: bool,
    ) -> Outcome {
        let (class, position) = (*call.method.class(), call.method.position());
        let has_name = operands.iter().any(|it| it.may == May::ABSENT_NAME);
        let Some(depth) = probe
            .depth
            .checked_sub(1)
            .filter(|_| is_bound(&call) && (has_name || is_test(named) || is_thorough))
        else {
            return Outcome::Usual;
        };
        let arguments = operands.iter().filter(|_| has_name).map(|it| it.may).collect();
        let summary = self.summary(Question {
            arguments,
            is_thorough,
            ..Question::about(class, position, depth)
        });
        let result = summary.as_ref().map_or(May::ANY, |it| it.result);
        if has_name
            && May::ANY.is_within(result)
            && call.dispatch == Dispatch::Static
            && is_loading(named, operands)
        {
            // Such a helper has caches and rules that cannot be followed, but no class to give.
            probe.met_absence = true;
            let callee = Routine::at(&self.classes, class, position);
            let mut thrown = callee.into_iter().flat_map(|it| it.method.exception_names());
            let is_dropped =
                probe.routine.instruction(it.end).is_some_and(|it| it.opcode == Opcode::Pop);
            let throws = is_dropped || thrown.any(|it| it == "java/lang/ClassNotFoundException");
            return if throws { Outcome::Throws } else { Outcome::Gives(May::NULL) };
        }
        if summary.as_ref().is_some_and(|it| it.always_fails()) {
            probe.met_absence = true;
            return Outcome::Throws;
        }
        if result == May::NOTHING || May::ANY.is_within(result) {
            return Outcome::Usual;
        }
        probe.met_absence |= summary.is_some_and(|it| it.met_absence);
        Outcome::Gives(result)
    }
}

fn is_bound(call: &Call<ClassId>) -> bool {
    matches!(call.dispatch, Dispatch::Static | Dispatch::Direct)
}

/// Whether a method may give a flag, or the loader to look with.
fn is_test(method: MemberRef<'_>) -> bool {
    matches!(
        method.descriptor.as_bytes(),
        b"()Z" | b"()Ljava/lang/Boolean;" | b"()Ljava/lang/Class;" | b"()Ljava/lang/ClassLoader;"
    )
}

fn is_under_handler(routine: Routine<'_>, offset: CodeOffset) -> bool {
    routine
        .method
        .code()
        .is_some_and(|code| code.handlers_at(offset).any(|it| it.catch_type.is_some()))
}

/// What an instruction does whose constant cannot be linked. A cast of null does not try.
fn failure(it: &Instruction<'_>, operands: &[Value]) -> Outcome {
    let is_cast = matches!(it.opcode, Opcode::Checkcast | Opcode::Instanceof);
    if is_cast && operands.iter().all(|it| it.may.meets(May::NULL)) {
        Outcome::Usual
    } else {
        Outcome::Throws
    }
}
