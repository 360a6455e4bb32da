//! Which classes a sweep covers, and how it runs.

use std::fmt;
use std::ops::Range;

use vm_classfile::Method;

use super::launch::Launched;
use super::observe::Observer;
use crate::Opened;

/// The options of a sweep over the targets of a class path, or over its JDK if it has none.
///
/// ```
/// use vm_classpath::sweep::{Shard, Sweep};
/// # let directory = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweep/example.rs"));
/// # let opened = vm_classpath::ClassPath::builder().targets([directory.path()]).open()?;
///
/// let second_half = Shard::new(2, 2).unwrap();
/// let plan = Sweep::new(&opened).threads(2).stop_at(2).shard(second_half).plan()?;
/// let class = plan.classes().next().unwrap();
/// assert_eq!((class.number(), class.name().to_string()), (2, "app/Good".into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Sweep<'a> {
    pub(super) opened: &'a Opened,
    pub(super) launched: Option<&'a Launched>,
    pub(super) threads: usize,
    pub(super) modules: Vec<String>,
    start_at: usize,
    stop_at: usize,
    shard: Shard,
    pub(super) method_filter: Option<&'a (dyn Fn(Method<'_>) -> bool + Sync)>,
    pub(super) observers: Vec<&'a dyn Observer>,
}

impl<'a> Sweep<'a> {
    /// A sweep of every class, on the caller's thread.
    pub fn new(opened: &'a Opened) -> Self {
        Self {
            opened,
            launched: None,
            threads: 1,
            modules: Vec::new(),
            start_at: 1,
            stop_at: usize::MAX,
            shard: Shard { part: 1, parts: 1 },
            method_filter: None,
            observers: Vec::new(),
        }
    }

    /// Works on this many new threads. With 1, which is the default, it starts none.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Loads classes as `java` would with these options, which were prepared for this class path.
    pub fn launched(self, launched: &'a Launched) -> Self {
        Self { launched: Some(launched), ..self }
    }

    /// Covers only the modules that are named this way. Other classes get no number.
    pub fn module(mut self, name: impl Into<String>) -> Self {
        self.modules.push(name.into());
        self
    }

    /// Skips the classes before this number. They count from 1.
    pub fn start_at(self, number: usize) -> Self {
        Self { start_at: number, ..self }
    }

    /// Skips the classes after this number.
    pub fn stop_at(self, number: usize) -> Self {
        Self { stop_at: number, ..self }
    }

    /// Covers only one part of the classes from `start_at` to `stop_at`.
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// Hands the backend only the methods that `wants` accepts. All are still verified.
    pub fn methods(self, wants: &'a (dyn Fn(Method<'_>) -> bool + Sync)) -> Self {
        Self { method_filter: Some(wants), ..self }
    }

    /// Adds an observer of the workers.
    pub fn observer(mut self, observer: &'a dyn Observer) -> Self {
        self.observers.push(observer);
        self
    }

    /// The places, from 0, of the chosen ones among `count` classes.
    pub(super) fn chosen(&self, count: usize) -> Range<usize> {
        let end = self.stop_at.min(count);
        let start = self.start_at.saturating_sub(1).min(end);
        let Shard { part, parts } = self.shard;
        let border = |part: u32| {
            start + ((end - start) as u64 * u64::from(part)).div_ceil(parts.into()) as usize
        };
        border(part - 1)..border(part)
    }
}

impl fmt::Debug for Sweep<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Sweep")
            .field("threads", &self.threads)
            .field("modules", &self.modules)
            .field("numbers", &(self.start_at..=self.stop_at))
            .field("shard", &self.shard)
            .finish_non_exhaustive()
    }
}

/// One of several runs of consecutive classes, which add up to a whole sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    part: u32,
    parts: u32,
}

impl Shard {
    /// Part `part` of `parts`, counting from 1. `None` if there is no such part.
    pub fn new(part: u32, parts: u32) -> Option<Self> {
        (1..=parts).contains(&part).then_some(Self { part, parts })
    }
}
