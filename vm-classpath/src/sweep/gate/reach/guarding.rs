//! Puts each site of a method under the handlers and flags that guard it.

use hashbrown::HashMap;
use vm_classfile::CodeOffset;
use vm_classfile::link::Members;

use super::body::{Lead, Reading};
use super::escapes;
use super::explorer::Explorer;
use super::graph::{Edge, Expansion, Guard, Holder, Met, Node};
use crate::sweep::link::{Caught, Fate, Fuel, Guards, Routine, Trace, callee};
use crate::sweep::{ClassId, Problem, Severity};

/// A method with all that guards within it.
struct Guarded<'r> {
    routine: Routine<'r>,
    guards: Guards,
    /// What can run, if not all can.
    live: Option<Trace>,
    /// Whether there is any handler for an object to outlive, here or in a caller.
    has_handlers: bool,
    /// The fate of what is made at a site.
    made: HashMap<CodeOffset, Fate>,
    fuel: Fuel,
}

impl Guarded<'_> {
    fn guard(&self, site: CodeOffset, fate: Fate) -> Guard {
        Guard { fate, is_dead: self.live.as_ref().is_some_and(|it| !it.passes(site)) }
    }

    /// A handler for anything that reports the error is not meant for all that a call may do.
    fn beyond(&self, site: CodeOffset) -> Fate {
        let fate = self.guards.at(site);
        Fate { survived: fate.survived.by_name(), ..fate }
    }

    fn during(&self, call: CodeOffset) -> Fate {
        let called = self.routine.instruction(call).and_then(|it| callee(self.routine.pool(), &it));
        if called.is_some_and(|it| it.name == "<init>") {
            self.guards.at(call)
        } else {
            self.beyond(call)
        }
    }
}

impl Explorer<'_> {
    pub(super) fn method(&mut self, class: ClassId, position: usize) -> Result<Expansion, Problem> {
        self.classes.file(class)?;
        let routine = Routine::at(&self.classes, class, position);
        routine.map_or_else(|| Ok(Expansion::default()), |it| self.under_guards(it, false))
    }

    /// The edges of a method that runs only under a caller's guard. What follows an error is dead
    /// here, and what outlives the method is [`Fate::UNGUARDED`].
    pub(super) fn tried_method(&mut self, class: ClassId, position: usize) -> Vec<Edge<Node>> {
        let routine = Routine::at(&self.classes, class, position);
        routine.and_then(|it| self.under_guards(it, true).ok()).unwrap_or_default().edges
    }

    fn under_guards(&mut self, routine: Routine<'_>, is_tried: bool) -> Result<Expansion, Problem> {
        let thrown = &self.doubts.thrown;
        let guards = Guards::of(&mut self.classes, routine, |it| thrown.contains(it));
        let has_handlers = is_tried || !guards.is_empty();
        let mut reading = self.read(routine, !has_handlers)?;
        let needs_trace = has_handlers || reading.asks_for_absent;
        if reading.asks_for_absent {
            reading = self.read(routine, false)?;
        }
        let Reading { leads, failing, written, .. } = reading;
        let is_caught = failing
            .iter()
            .map(|(site, it)| (site.offset, guards.at(site.offset).survives(it.kind())));
        let instructions =
            is_caught.zip(&failing).filter(|it| it.1.0.opcode.is_some()).map(|it| it.0);
        let live = needs_trace
            .then(|| self.trace_absences(routine, &instructions.collect(), is_tried))
            .flatten();
        let (made, fuel) = Default::default();
        let mut method = Guarded { routine, guards, live, has_handlers, made, fuel };

        let edge = |lead: Lead| {
            let fate = self.fate_beyond(&mut method, &lead);
            Edge { guard: method.guard(lead.site, fate), ..Edge::to(lead.to) }
        };
        let edges = leads.into_iter().map(edge).collect();
        let problems = failing.into_iter().map(|(site, problem)| {
            let guard = method.guard(site.offset, method.guards.at(site.offset));
            let is_guarded = guard.is_dead || guard.fate.survives(problem.kind());
            let severity = if is_guarded { Severity::Guarded } else { Severity::Error };
            let problem = problem
                .in_method(routine.method)
                .at(site.offset, site.opcode)
                .with_severity(severity);
            Met { holder: Holder::Class(routine.class), problem, guard, receiver: None }
        });
        Ok(Expansion {
            edges,
            problems: problems.collect(),
            written,
            keepers: method.guards.keepers,
            has_guards: needs_trace,
        })
    }

    fn fate_beyond(&mut self, method: &mut Guarded<'_>, lead: &Lead) -> Fate {
        let is_constructor = |class, position| {
            self.classes.method(class, position).is_some_and(|it| it.name == "<init>")
        };
        match &lead.to {
            _ if lead.inside != Caught::NOTHING => {
                Fate { survived: lead.inside, ..Fate::default() }
            }
            _ if !method.has_handlers => Fate::default(),
            // That of a constructor reference.
            Node::Instance(_) if lead.is_of_lambda => Fate::UNGUARDED,
            Node::Instance(class) => self.fate_of_made(method, lead.site, Some(*class)),
            _ if lead.is_of_lambda => self.fate_of_made(method, lead.site, None),
            Node::Initialize(_) | Node::Service(_) => method.guards.at(lead.site),
            Node::Method(class, position) if is_constructor(class, *position) => {
                method.guards.at(lead.site)
            }
            _ => method.beyond(lead.site),
        }
    }

    /// The code of an object or a lambda is guarded as far as each use of it is.
    fn fate_of_made(
        &mut self,
        method: &mut Guarded<'_>,
        site: CodeOffset,
        class: Option<ClassId>,
    ) -> Fate {
        if let Some(&known) = method.made.get(&site) {
            return known;
        }
        let uses = escapes::uses(
            &mut self.classes,
            method.routine,
            site,
            class,
            method.live.as_ref(),
            &method.fuel,
        );
        let fate = uses.map_or(Fate::UNGUARDED, |uses| {
            let fates = uses.into_iter().map(|it| method.during(it));
            fates.reduce(Fate::or).unwrap_or_else(|| method.guards.at(site))
        });
        *method.made.entry(site).or_insert(fate)
    }
}
