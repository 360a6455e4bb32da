//! A result that comes from more than one class's own turn.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::sweep::{Problem, Status};

/// A class, a package, a module or a file of the class path, with what was found in it.
#[derive(Clone, Debug)]
pub struct Judged {
    pub(super) name: String,
    pub(super) source: PathBuf,
    pub(super) methods: Option<usize>,
    pub(super) problems: Vec<Problem>,
}

impl Judged {
    /// The internal name of a class or a package, or the name of a module or a file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The entry that has it.
    pub fn source(&self) -> &Path {
        &self.source
    }

    /// For a class that was reached, how many of its methods were.
    pub fn methods(&self) -> Option<usize> {
        self.methods
    }

    /// What was found.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// What follows from that.
    pub fn status(&self) -> Status {
        Status::of(&self.problems)
    }
}

/// Gathers problems by name and entry, in that order.
#[derive(Default)]
pub(super) struct Ledger(BTreeMap<(String, PathBuf), Judged>);

impl Ledger {
    pub(super) fn entry(&mut self, name: impl ToString, source: &Path) -> &mut Judged {
        self.0.entry((name.to_string(), source.into())).or_insert_with_key(|(name, source)| {
            Judged {
                name: name.clone(),
                source: source.clone(),
                methods: None,
                problems: Vec::new(),
            }
        })
    }

    /// A problem without a cause is its own.
    pub(super) fn add(&mut self, name: impl ToString, source: &Path, mut problem: Problem) {
        if problem.cause().is_none() && problem.missing_class().is_none() {
            let cause = format!("{}: {}", problem.kind().name(), problem.message());
            problem = problem.with_cause(cause);
        }
        self.entry(name, source).problems.push(problem);
    }

    pub(super) fn finish(self) -> Vec<Judged> {
        self.0.into_values().collect()
    }
}
