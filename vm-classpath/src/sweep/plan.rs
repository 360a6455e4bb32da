//! The classes of a sweep, listed and numbered.

use std::fmt;
use std::ops::ControlFlow;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::backend::Backend;
use super::id::ClassId;
use super::options::Sweep;
use super::outcome::Outcome;
use super::planned::{Job, PlannedClass};
use super::schedule::Schedule;
use super::verdict::{Summary, Verdict};
use super::world::World;
use crate::{ClassList, Entry, Error, ErrorKind, Jdk, ListedClass, Opened, Result};

/// That of a main thread, so that a backend fares the same on any number of threads.
const STACK_SIZE: usize = 8 << 20;
/// More threads than this only cost memory.
const MAX_THREADS: usize = 512;

/// A sweep that is ready to run. It holds every class that it loads, until it is dropped.
///
/// ```
/// use std::ops::ControlFlow;
/// use vm_classpath::sweep::{Status, Sweep, VerifyOnly};
/// # let directory = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweep/example.rs"));
/// # let opened = vm_classpath::ClassPath::builder().targets([directory.path()]).open()?;
///
/// let mut plan = Sweep::new(&opened).plan()?;
/// plan.retain(|class| class.name().package() == "app");
/// assert_eq!(plan.classes().len(), 2);
///
/// let until_one_fails = plan.run(&VerifyOnly, |verdict| match verdict.status() {
///     Status::Failed => ControlFlow::Break(()),
///     _ => ControlFlow::Continue(()),
/// })?;
/// assert_eq!(until_one_fails.classes(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Plan<'a> {
    pub(super) sweep: Sweep<'a>,
    pub(super) world: World<'a>,
    pub(super) jobs: Vec<Job>,
    pub(super) pool: Option<ThreadPool>,
}

impl<'a> Sweep<'a> {
    /// Lists and numbers the classes. It fails if a target cannot be listed, or if nothing that
    /// is swept has a module that was asked for.
    pub fn plan(self) -> Result<Plan<'a>> {
        Plan::new(self)
    }
}

impl<'a> Plan<'a> {
    fn new(sweep: Sweep<'a>) -> Result<Self> {
        // If the system has no threads to spare, the caller's does the work.
        let pool = (sweep.threads > 1).then(|| start_pool(sweep.threads)).flatten();
        let modules = sweep.launched.map(|launched| launched.modules.clone());
        let world = World::new(sweep.opened, modules, list(sweep.opened, pool.as_ref())?)?;
        check_modules(&sweep, &world)?;

        let is_wanted = |&class: &ClassId| {
            let module = || world.listing(class).and_then(ListedClass::module);
            sweep.modules.is_empty() || sweep.modules.iter().any(|it| module() == Some(it))
        };
        let numbered = (1..).zip(world.listed_classes().filter(is_wanted));
        let jobs: Vec<_> = numbered.map(|(number, class)| Job { number, class }).collect();
        let jobs = jobs[sweep.chosen(jobs.len())].to_vec();
        Ok(Self { sweep, world, jobs, pool })
    }

    /// The classes that a run reports on, in order.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = PlannedClass<'_>> {
        self.jobs.iter().map(|&job| PlannedClass { world: &self.world, job })
    }

    /// Keeps only the classes that `keep` accepts. Their numbers stay.
    pub fn retain(&mut self, mut keep: impl FnMut(PlannedClass<'_>) -> bool) {
        self.jobs.retain(|&job| keep(PlannedClass { world: &self.world, job }));
    }

    /// Judges each class, and hands those that verify to `backend`.
    ///
    /// `report` gets the verdicts as they come, in class order and on the caller's thread, and may
    /// end the run early. A broken class is a verdict, not an error: a run fails only if a file
    /// changes under it.
    pub fn run<B: Backend>(
        &self,
        backend: &B,
        mut report: impl FnMut(Verdict<'_>) -> ControlFlow<()>,
    ) -> Result<Summary> {
        let mut summary = Summary::default();
        let deliver = |job: Job, outcome: &Outcome| {
            if self.world.lost_file.get().is_some() {
                return ControlFlow::Break(());
            }
            let verdict = Verdict { class: PlannedClass { world: &self.world, job }, outcome };
            summary.add(&verdict);
            report(verdict)
        };
        let schedule =
            Schedule { sweep: &self.sweep, world: &self.world, jobs: &self.jobs, backend };
        let slowest = match &self.pool {
            Some(pool) => schedule.on_pool(pool, deliver),
            None => schedule.on_this_thread(deliver),
        };
        summary.slowest = slowest;
        self.world.lost_file.get().cloned().map_or(Ok(summary), Err)
    }
}

fn start_pool(threads: usize) -> Option<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads.min(MAX_THREADS));
    builder.stack_size(STACK_SIZE).thread_name(|index| format!("sweep-{index}")).build().ok()
}

fn swept_positions(opened: &Opened) -> Vec<usize> {
    if opened.targets.is_empty() {
        opened.jdk_positions.clone().collect()
    } else {
        opened.targets.clone()
    }
}

fn list(opened: &Opened, pool: Option<&ThreadPool>) -> Result<Vec<(usize, ClassList)>> {
    let positions = swept_positions(opened).into_iter();
    let entries: Vec<_> = positions.filter_map(|it| Some((it, opened.path.entry(it)?))).collect();
    let list =
        |&(position, entry): &(usize, &std::sync::Arc<dyn Entry>)| Ok((position, entry.classes()?));
    let lists: Vec<_> = match pool {
        Some(pool) => pool.install(|| entries.par_iter().map(list).collect()),
        None => entries.iter().map(list).collect(),
    };
    // Only now, so that of several errors the first one is given.
    lists.into_iter().collect()
}

fn check_modules(sweep: &Sweep<'_>, world: &World<'_>) -> Result<()> {
    let opened = sweep.opened;
    for name in &sweep.modules {
        let has_it = |class| world.listing(class).and_then(ListedClass::module) == Some(name);
        let is_empty_one = opened.targets.is_empty() && world.modules.contains(name);
        if !is_empty_one && !world.listed_classes().any(has_it) {
            let target = opened.targets.first().and_then(|&it| opened.path.entry(it));
            let place = target.map(|it| it.path()).or(opened.jdk.as_ref().map(Jdk::home));
            let message = format_args!("it has no module {name}");
            return Err(Error::new(ErrorKind::NotFound, place.unwrap_or(".".as_ref()), message));
        }
    }
    Ok(())
}

impl fmt::Debug for Plan<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("Plan");
        out.field("sweep", &self.sweep).field("classes", &self.jobs.len()).finish_non_exhaustive()
    }
}
