//! What a class passes on to its subtypes. It has a fixed size, however deep the hierarchy.

use std::sync::Arc;

use super::id::ClassId;
use super::problem::Problem;

/// A problem, and the class that has it first.
pub(super) struct Blamed {
    pub culprit: ClassId,
    pub problem: Problem,
}

/// The first missing class and the first problem of any other sort, in the order that HotSpot
/// would meet them. Work goes on past a missing class, since only that tells `unresolved` from
/// `failed`, and stops at anything else.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    missing: Option<Arc<Blamed>>,
    broken: Option<Arc<Blamed>>,
}

impl Inherited {
    pub(super) fn add(&mut self, culprit: ClassId, problem: Problem) {
        if !self.is_broken() {
            let is_missing = problem.missing_class().is_some();
            let first = if is_missing { &mut self.missing } else { &mut self.broken };
            first.get_or_insert_with(|| Arc::new(Blamed { culprit, problem }));
        }
    }

    /// Adds what is met after this.
    pub(super) fn absorb(&mut self, later: &Self) {
        if !self.is_broken() {
            if self.missing.is_none() {
                self.missing.clone_from(&later.missing);
            }
            self.broken.clone_from(&later.broken);
        }
    }

    pub(super) fn is_broken(&self) -> bool {
        self.broken.is_some()
    }

    /// What HotSpot throws.
    pub(super) fn first(&self) -> Option<&Blamed> {
        self.missing.as_deref().or(self.broken.as_deref())
    }

    /// Both, in that order.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Blamed> {
        self.missing.as_deref().into_iter().chain(self.broken.as_deref())
    }
}

/// What is wrong with a class whose definition is not broken.
pub(super) struct Verified {
    /// From its definition and its supertypes.
    pub before: Inherited,
    pub own: Vec<Problem>,
    /// Both together.
    pub passed_on: Inherited,
}

impl Verified {
    pub(super) fn new(class: ClassId, before: Inherited, own: Vec<Problem>) -> Option<Box<Self>> {
        if before.first().is_none() && own.is_empty() {
            return None;
        }
        let mut passed_on = before.clone();
        own.iter().for_each(|problem| passed_on.add(class, problem.clone()));
        Some(Box::new(Self { before, own, passed_on }))
    }
}
