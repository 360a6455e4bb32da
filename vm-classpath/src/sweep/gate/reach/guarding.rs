//! Puts each site of a method under the handlers and flags that guard it.

use hashbrown::HashMap;
use vm_classfile::CodeOffset;
use vm_classfile::attribute::Handler;
use vm_classfile::link::{Members, Resolved, Site};

use super::body::{Lead, Reading};
use super::escapes::{Frame, Made, Watch};
use super::explorer::Explorer;
use super::graph::{Edge, Expansion, Fallback, Guard, Holder, Met, Node};
use crate::sweep::link::{Caught, Fate, Fuel, Guards, Routine, after, callee, catchers};
use crate::sweep::{ClassId, Problem, Severity};

/// Later handlers of a method count as entered.
const MAX_FALLBACKS: usize = 64;
/// How many instructions may lie between a lambda and the call that takes it.
const MAX_ARGUMENTS: usize = 8;

/// What is known of the things that a method makes.
#[derive(Default)]
struct Fates {
    by_site: HashMap<CodeOffset, Fate>,
    fuel: Fuel,
}

impl Explorer<'_> {
    pub(super) fn method(&mut self, class: ClassId, position: usize) -> Result<Expansion, Problem> {
        let method = self.classes.file(class)?.method(position);
        if let Some(routine) = Routine::at(&self.classes, class, position) {
            return self.under_guards(routine, false);
        }
        let mut expansion = Expansion::default();
        if method.is_some_and(|it| it.flags().is_native()) {
            expansion.lead_to(Node::Unseen);
        }
        Ok(expansion)
    }

    /// The edges of a method that runs only under a caller's guard. What follows an error is dead
    /// here, and what outlives the method is [`Fate::UNGUARDED`].
    pub(super) fn tried_method(&mut self, class: ClassId, position: usize) -> Vec<Edge<Node>> {
        let routine = Routine::at(&self.classes, class, position);
        routine.and_then(|it| self.under_guards(it, true).ok()).unwrap_or_default().edges
    }

    fn under_guards(&mut self, routine: Routine<'_>, is_tried: bool) -> Result<Expansion, Problem> {
        let (doubts, fuel) = (self.doubts, &Fuel::default());
        let guards = Guards::of(&mut self.classes, routine, fuel, |it| doubts.is_thrown(it));
        let has_handlers = is_tried || !guards.is_empty();
        let mut reading = self.read(routine, !has_handlers)?;
        let needs_trace = has_handlers || reading.asks_for_absent;
        if reading.asks_for_absent {
            reading = self.read(routine, false)?;
        }
        let Reading { leads, failing, written, .. } = reading;
        let (idle, fallbacks): (Vec<_>, _) =
            self.idle_handlers(routine, &leads, &failing).filter(|_| has_handlers).unzip();
        let is_caught = |(site, problem): &(Site, Problem)| {
            site.opcode.map(|_| (site.offset, guards.at(site.offset).survives(problem.kind())))
        };
        let caught = failing.iter().filter_map(is_caught).collect();
        let live =
            needs_trace.then(|| self.trace_absences(routine, &caught, &idle, is_tried)).flatten();
        let frame = Frame { routine, guards: &guards, live: live.as_ref() };
        let guard =
            |site, fate| Guard { fate, is_dead: frame.live.is_some_and(|it| !it.passes(site)) };

        let (mut edges, mut fates, mut has_guards) = (Vec::new(), Fates::default(), needs_trace);
        for lead in leads {
            let is_guarded =
                has_handlers || lead.is_of_lambda && self.goes_to_handler(routine, lead.site);
            has_guards |= is_guarded;
            let fate = match lead.inside {
                Caught::NOTHING if is_guarded => self.fate_beyond(&frame, &lead, &mut fates),
                survived => Fate { survived, ..Fate::PASSED_ON },
            };
            edges.push(Edge { guard: guard(lead.site, fate), ..Edge::to(lead.to) });
        }
        let problems = failing.into_iter().map(|(site, problem)| {
            let guard = guard(site.offset, guards.at(site.offset));
            let is_guarded = guard.is_dead || guard.fate.survives(problem.kind());
            let severity = if is_guarded { Severity::Guarded } else { Severity::Error };
            let problem = problem
                .in_method(routine.method)
                .at(site.offset, site.opcode)
                .with_severity(severity);
            Met { holder: Holder::Class(routine.class), problem, guard, receiver: None }
        });
        let problems = problems.collect();
        Ok(Expansion { edges, problems, written, keepers: guards.keepers, fallbacks, has_guards })
    }

    /// The handlers that name a linkage error of which nothing is known yet.
    fn idle_handlers(
        &self,
        routine: Routine<'_>,
        leads: &[Lead],
        failing: &[(Site, Problem)],
    ) -> impl Iterator<Item = (Handler, Fallback)> {
        let method = Node::Method(routine.class, routine.method.position());
        let named = catchers(routine).enumerate().filter(|(_, (_, errors))| errors.is_of_linkage());
        named.take(MAX_FALLBACKS).filter_map(move |(number, (handler, errors))| {
            let fails = |(site, problem): &(Site, Problem)| {
                handler.covers(site.offset) && errors.includes(problem.kind())
            };
            let is_idle = !self.doubts.is_needed(&method, number) && !failing.iter().any(fails);
            let covered = leads.iter().filter(|it| handler.covers(it.site)).map(|it| it.to.clone());
            is_idle.then(|| (handler, Fallback { number, errors, covered: covered.collect() }))
        })
    }

    /// Whether the next call is one of a method that catches errors, as in `attempt(() -> ..)`.
    fn goes_to_handler(&mut self, routine: Routine<'_>, site: CodeOffset) -> bool {
        let next = routine.method.code().into_iter().flat_map(|code| after(&code, site));
        let call = next.take(MAX_ARGUMENTS).find(|it| callee(routine.pool(), it).is_some());
        let Some(Resolved::Call(call)) =
            call.and_then(|it| routine.resolve(&mut self.classes, &it))
        else {
            return false;
        };
        let class = *call.method.class();
        !self.classes.is_from_jdk(class)
            && Routine::at(&self.classes, class, call.method.position())
                .is_some_and(|it| catchers(it).any(|it| it.0.catch_type.is_some()))
    }

    fn fate_beyond(&mut self, frame: &Frame<'_>, lead: &Lead, fates: &mut Fates) -> Fate {
        let called =
            frame.routine.instruction(lead.site).and_then(|it| callee(frame.routine.pool(), &it));
        let is_constructor = |class, position| {
            self.classes.method(class, position).is_some_and(|it| it.name == "<init>")
        };
        let made = match &lead.to {
            // That of a constructor reference.
            Node::Instance(_) if lead.is_of_lambda => return Fate::UNGUARDED,
            Node::Instance(class) => Made::Object(*class),
            _ if lead.is_of_lambda => Made::Lambda,
            Node::Service(_) if called.is_some_and(|it| it.class == "java/util/ServiceLoader") => {
                Made::ServiceLoader
            }
            Node::Initialize(_) | Node::Service(_) => return frame.guards.at(lead.site),
            Node::Method(class, position) if is_constructor(class, *position) => {
                return frame.guards.at(lead.site);
            }
            _ => return frame.guards.beyond(lead.site),
        };
        let mut watch =
            Watch { classes: &mut self.classes, doubts: self.doubts, fuel: &fates.fuel, made };
        *fates.by_site.entry(lead.site).or_insert_with(|| watch.fate(frame, lead.site))
    }
}
