//! One worker, and the way of one class through it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use vm_classfile::define::Definition;
use vm_classfile::verify::Verifier;
use vm_classfile::{AccessFlags, Method};

use super::backend::{Backend, BackendError, Context};
use super::classes::{Classes, Scratch};
use super::load::Pending;
use super::observe::{Event, Listeners};
use super::options::Sweep;
use super::outcome::Outcome;
use super::planned::Job;
use super::problem::{Problem, ProblemKind};
use super::verdict::Slowest;
use super::verify::all_problems;
use super::world::World;
use crate::ReadBuffer;

pub(super) struct Judge<'a, B: Backend> {
    world: &'a World<'a>,
    buffer: ReadBuffer,
    verifier: Verifier,
    scratch: Scratch,
    driver: Driver<'a, B>,
}

impl<'a, B: Backend> Judge<'a, B> {
    /// Call this on the thread that will use it.
    pub(super) fn new(sweep: &'a Sweep<'a>, world: &'a World<'a>, backend: &'a B) -> Self {
        let mut scratch = Scratch::default();
        scratch.listeners = Listeners(sweep.observers.iter().map(|it| it.attach()).collect());
        // After a panic here the first call tries again, and reports it.
        let worker = catch_unwind(AssertUnwindSafe(|| backend.worker())).ok();
        let driver = Driver { sweep, backend, worker, slowest: Slowest::default() };
        Self { world, buffer: ReadBuffer::new(), verifier: Verifier::new(), scratch, driver }
    }

    pub(super) fn into_slowest(self) -> Slowest {
        self.driver.slowest
    }

    pub(super) fn judge(&mut self, job: Job) -> Outcome {
        let world = self.world;
        let name = world.name(job.class);
        self.scratch.listeners.tell(Event::ClassStarted { number: job.number(), name });
        let mut outcome = Outcome::default();
        match world.is_shadowed(job.class) {
            Ok(true) => outcome.is_shadowed = true,
            Ok(false) => self.examine(job, &mut outcome),
            Err(error) => outcome.problems.push(error.into()),
        }
        world.slot(job.class).early_file().take();
        self.scratch.listeners.tell(Event::ClassFinished { status: outcome.status() });
        outcome
    }

    fn examine(&mut self, job: Job, outcome: &mut Outcome) {
        let (world, class) = (self.world, job.class);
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
            outcome.problems = world.problems_of(class, inherited);
            return;
        };
        match classes.verify(&mut self.verifier, class, file) {
            Some(verified) => outcome.problems = all_problems(world, class, verified),
            None => {
                let number = job.number();
                self.driver.hand_over(Context {
                    number,
                    class,
                    file,
                    classes,
                    outcome,
                    method: None,
                });
            }
        }
    }
}

/// Calls the backend, and survives it.
struct Driver<'a, B: Backend> {
    sweep: &'a Sweep<'a>,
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
        // The format check has made sure that the flags tell.
        let without_code = AccessFlags::ABSTRACT | AccessFlags::NATIVE;
        let has_code =
            |it: &Method<'_>| !it.raw_flags().intersects(without_code) || it.is_class_initializer();
        for method in context.file.methods().filter(has_code) {
            context.outcome.methods += 1;
            if self.sweep.method_filter.is_none_or(|wants| wants(method)) {
                context.method = Some(method);
                self.method(&mut context, method);
            }
        }
    }

    #[inline]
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
    match error.downcast() {
        Ok(problem) => *problem,
        Err(error) => Problem::of_error(ProblemKind::BackendError, error.into()),
    }
}

#[cold]
fn panic_problem(panic: &(dyn Any + Send)) -> Problem {
    let text = panic.downcast_ref().map(String::as_str).or(panic.downcast_ref().copied());
    Problem::new(ProblemKind::BackendPanic, text.unwrap_or("a panic without a message"))
}
