//! What a sweep has found: for one class, and in all.

use std::cmp::Reverse;
use std::time::Duration;

use vm_classfile::{JavaStr, Method};

use super::outcome::{Outcome, Status};
use super::planned::PlannedClass;
use super::problem::Problem;

/// How many of the slowest methods are kept.
const SLOWEST: usize = 10;

/// The result for one class.
#[derive(Clone, Copy, Debug)]
pub struct Verdict<'a> {
    pub(super) class: PlannedClass<'a>,
    pub(super) outcome: &'a Outcome,
}

impl<'a> Verdict<'a> {
    /// The class's number and origin.
    pub fn class(&self) -> PlannedClass<'a> {
        self.class
    }

    /// The class's internal name.
    pub fn name(&self) -> JavaStr<'a> {
        self.class.name()
    }

    /// How it has fared.
    pub fn status(&self) -> Status {
        self.outcome.status()
    }

    /// What is wrong. The first is what HotSpot throws.
    pub fn problems(&self) -> &'a [Problem] {
        &self.outcome.problems
    }

    /// The number of its methods that have bytecode, if the class is [`Status::Ok`]; else 0.
    pub fn methods(&self) -> usize {
        if self.status() == Status::Ok { self.outcome.methods } else { 0 }
    }

    /// The number of its methods that the backend has compiled.
    pub fn compiled(&self) -> usize {
        self.outcome.compiled
    }

    /// The size of their machine code.
    pub fn code_bytes(&self) -> u64 {
        self.outcome.code_bytes
    }

    /// The lines that the backend has [printed](super::Context::print).
    pub fn output(&self) -> &'a str {
        &self.outcome.output
    }
}

/// The totals of a sweep.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    by_status: [usize; 4],
    methods: usize,
    compiled: usize,
    code_bytes: u64,
    pub(super) slowest: Slowest,
}

impl Summary {
    pub(super) fn add(&mut self, verdict: &Verdict<'_>) {
        self.by_status[verdict.status() as usize] += 1;
        self.methods += verdict.methods();
        self.compiled += verdict.compiled();
        self.code_bytes += verdict.code_bytes();
    }

    /// The number of classes, shadowed ones included.
    pub fn classes(&self) -> usize {
        self.by_status.iter().sum()
    }

    /// The number of classes with a status.
    pub fn count(&self, status: Status) -> usize {
        self.by_status[status as usize]
    }

    /// The number of methods with bytecode in the classes that are [`Status::Ok`].
    pub fn methods(&self) -> usize {
        self.methods
    }

    /// The number of methods that the backend has compiled.
    pub fn compiled(&self) -> usize {
        self.compiled
    }

    /// The size of their machine code.
    pub fn code_bytes(&self) -> u64 {
        self.code_bytes
    }

    /// The ten methods that took a compiling backend longest, slowest first.
    pub fn slowest(&self) -> &[MethodTime] {
        &self.slowest.0
    }
}

/// How long a backend took for one method.
#[derive(Clone, Debug)]
pub struct MethodTime {
    method: String,
    time: Duration,
}

impl MethodTime {
    /// The class, name and descriptor, such as `a/b/C.f()I`.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The time on the wall clock.
    pub fn time(&self) -> Duration {
        self.time
    }
}

/// Slowest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Slowest(Vec<MethodTime>);

impl Slowest {
    pub(super) fn offer(&mut self, method: Method<'_>, time: Duration) {
        if self.0.get(SLOWEST - 1).is_none_or(|last| last.time < time) {
            let (class, name) = (method.class().name(), method.name());
            let method = format!("{class}.{name}{}", method.descriptor());
            self.merge(Self(vec![MethodTime { method, time }]));
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0.sort_by_key(|it| Reverse(it.time));
        self.0.truncate(SLOWEST);
    }
}
