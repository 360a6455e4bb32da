//! What a worker finds out about one class.

use super::problem::{Problem, Severity};

/// How a class has fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Status {
    /// It has no problem that counts.
    #[default]
    Ok,
    /// It has a problem other than a missing class.
    Failed,
    /// Its only problems are classes that are nowhere on the path.
    Unresolved,
    /// The JDK or an earlier entry has the same name, so this copy was not judged.
    Shadowed,
}

impl Status {
    pub(super) fn of(problems: &[Problem]) -> Self {
        let errors = problems.iter().filter(|it| it.severity() == Severity::Error);
        match errors.map(|it| it.missing_class().is_some()).min() {
            None => Self::Ok,
            Some(true) => Self::Unresolved,
            Some(false) => Self::Failed,
        }
    }

    /// Its name in reports, such as `ok`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::Unresolved => "unresolved",
            Self::Shadowed => "shadowed",
        }
    }
}

/// What a [`Verdict`](super::Verdict) shows, as it passes from a worker to the caller.
#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub is_shadowed: bool,
    pub problems: Vec<Problem>,
    pub methods: usize,
    pub compiled: usize,
    pub code_bytes: u64,
    pub output: String,
}

impl Outcome {
    pub(super) fn status(&self) -> Status {
        if self.is_shadowed { Status::Shadowed } else { Status::of(&self.problems) }
    }
}
