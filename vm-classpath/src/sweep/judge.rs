//! One worker, and the way of one class through it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use vm_classfile::Method;
use vm_classfile::define::Definition;
use vm_classfile::verify::Verifier;

use super::classes::Scratch;
use super::define::Pending;
use super::observe::Listeners;
use super::plan::Job;
use super::verdict::{Findings, Slowest};
use super::{Backend, BackendError, Classes, Context, Event, Plan, Problem, ProblemKind};
use crate::ReadBuffer;

pub(super) struct Judge<'a, B: Backend> {
    plan: &'a Plan<'a>,
    buffer: ReadBuffer,
    verifier: Verifier,
    scratch: Scratch,
    driver: Driver<'a, B>,
}

impl<'a, B: Backend> Judge<'a, B> {
    /// Call this on the thread that will use it.
    pub(super) fn new(plan: &'a Plan<'a>, backend: &'a B) -> Self {
        let mut scratch = Scratch::default();
        scratch.listeners = Listeners(plan.sweep.observers.iter().map(|it| it.attach()).collect());
        // After a panic here the first call tries again, and reports it.
        let worker = catch_unwind(AssertUnwindSafe(|| backend.worker())).ok();
        let driver = Driver { plan, backend, worker, slowest: Slowest::default() };
        Self { plan, buffer: ReadBuffer::new(), verifier: Verifier::new(), scratch, driver }
    }

    pub(super) fn into_slowest(self) -> Slowest {
        self.driver.slowest
    }

    pub(super) fn judge(&mut self, job: Job) -> Findings {
        let world = &self.plan.world;
        let name = world.name(job.class);
        self.scratch.listeners.tell(Event::ClassStarted { number: job.number(), name });
        let mut findings = Findings::default();
        match world.is_shadowed(job.class) {
            Ok(true) => findings.is_shadowed = true,
            Ok(false) => self.examine(job, &mut findings),
            Err(error) => findings.problems.push(error.into()),
        }
        world.slot(job.class).early_file().take();
        self.scratch.listeners.tell(Event::ClassFinished { status: findings.status() });
        findings
    }

    fn examine(&mut self, job: Job, findings: &mut Findings) {
        let (world, class) = (&self.plan.world, job.class);
        let mut classes = Classes::new(world, &mut self.scratch);
        let (kept, mut fresh);
        let (file, inherited) = match (world.slot(class).defined.get(), world.listing(class)) {
            (None, Some(listed)) => {
                let (entry, buffer) = (world.source(class).entry, &mut self.buffer);
                let started = classes.start(
                    class,
                    |_| entry.read_listed_into(listed, buffer),
                    Definition::start,
                );
                fresh = Pending::new(class, started);
                let inherited = classes.complete(&mut fresh);
                (fresh.file(), inherited)
            }
            _ => {
                let inherited = classes.define(class);
                kept = if inherited.is_broken() { None } else { classes.file_again(class) };
                (kept.as_deref(), inherited)
            }
        };
        let Some(file) = file.filter(|_| !inherited.is_broken()) else {
            findings.problems = inherited.problems_of(class, world);
            return;
        };
        match classes.verify(&mut self.verifier, class, file) {
            Some(verified) => findings.problems = verified.problems(class, world),
            None => {
                let number = job.number();
                self.driver.hand_over(Context {
                    number,
                    class,
                    file,
                    classes,
                    findings,
                    method: None,
                });
            }
        }
    }
}

/// Calls the backend, and survives it.
struct Driver<'a, B: Backend> {
    plan: &'a Plan<'a>,
    backend: &'a B,
    /// `None` after a panic.
    worker: Option<B::Worker>,
    slowest: Slowest,
}

impl<B: Backend> Driver<'_, B> {
    fn hand_over(&mut self, mut context: Context<'_>) {
        if !self.call(&mut context, B::class) {
            return;
        }
        for method in context.file.methods().filter(|method| method.code().is_some()) {
            context.findings.methods += 1;
            if self.plan.sweep.method_filter.is_none_or(|wants| wants(method)) {
                context.method = Some(method);
                self.method(&mut context, method);
            }
        }
    }

    fn method(&mut self, context: &mut Context<'_>, method: Method<'_>) {
        let work = |backend: &B, worker: &mut _, context: &mut Context<'_>| {
            backend.method(worker, context, method)
        };
        if self.backend.compiles() {
            context.classes.scratch.listeners.tell(Event::CompileStarted { method });
            let start = Instant::now();
            let failed = !self.call(context, work);
            self.slowest.offer(method, start.elapsed());
            context.classes.scratch.listeners.tell(Event::CompileFinished { method, failed });
        } else {
            self.call(context, work);
        }
    }

    /// Whether the work went well. If not, the context has the problem.
    fn call(
        &mut self,
        context: &mut Context<'_>,
        work: impl FnOnce(&B, &mut B::Worker, &mut Context<'_>) -> Result<(), BackendError>,
    ) -> bool {
        let Self { backend, worker, .. } = self;
        let call = || work(backend, worker.get_or_insert_with(|| backend.worker()), context);
        match catch_unwind(AssertUnwindSafe(call)) {
            Ok(Ok(())) => return true,
            Ok(Err(error)) => context.report(error_problem(error)),
            Err(panic) => {
                // The state may be too damaged even to be dropped.
                let _ = catch_unwind(AssertUnwindSafe(|| self.worker = None));
                context.report(panic_problem(&*panic));
            }
        }
        false
    }
}

#[cold]
fn error_problem(error: BackendError) -> Problem {
    error.downcast().map(|problem| *problem).unwrap_or_else(|error| {
        let causes = std::iter::successors(error.source(), |cause| cause.source());
        causes.fold(Problem::new(ProblemKind::BackendError, &error), Problem::with_detail)
    })
}

#[cold]
fn panic_problem(panic: &(dyn Any + Send)) -> Problem {
    let text = panic.downcast_ref().map(String::as_str).or(panic.downcast_ref().copied());
    Problem::new(ProblemKind::BackendPanic, text.unwrap_or("a panic without a message"))
}
