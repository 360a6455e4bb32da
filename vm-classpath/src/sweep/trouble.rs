//! What a class passes on to its subtypes. It has a fixed size, however deep the hierarchy.

use std::sync::Arc;

use super::world::World;
use super::{ClassId, Problem};

/// A problem, and the class that has it first.
pub(super) struct Fault {
    pub culprit: ClassId,
    pub problem: Problem,
}

/// The first missing class and the first fault of any other sort, in the order that HotSpot
/// would meet them. Work goes on past a missing class, since only that tells `unresolved` from
/// `failed`, and stops at anything else.
#[derive(Clone, Default)]
pub(super) struct Trouble {
    missing: Option<Arc<Fault>>,
    broken: Option<Arc<Fault>>,
}

impl Trouble {
    pub(super) fn add(&mut self, culprit: ClassId, problem: Problem) {
        if !self.is_broken() {
            let is_missing = problem.missing_class().is_some();
            let first = if is_missing { &mut self.missing } else { &mut self.broken };
            first.get_or_insert_with(|| Arc::new(Fault { culprit, problem }));
        }
    }

    /// Adds trouble that is met after this.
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
    pub(super) fn first(&self) -> Option<&Fault> {
        self.missing.as_deref().or(self.broken.as_deref())
    }

    /// The trouble, worded for the report on `class`.
    pub(super) fn problems_of(&self, class: ClassId, world: &World<'_>) -> Vec<Problem> {
        let word = |fault: &Arc<Fault>| {
            if fault.culprit == class {
                return fault.problem.clone();
            }
            let (name, source) = (world.name(fault.culprit), world.source(fault.culprit));
            let place = format_args!("{name} is in {}", source.entry.path().display());
            fault.problem.inherited_from(name).with_detail(place)
        };
        self.missing.iter().chain(&self.broken).map(word).collect()
    }
}
