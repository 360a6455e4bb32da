//! Triggers: actions that run when a tracepoint is hit.

use super::event::Event;
use super::options::{Selector, TriggerSpec};

#[derive(Clone, Copy)]
pub(super) enum Action {
    Resume,
    ResumeThis,
    Suspend,
    SuspendThis,
    Sleep,
    Snap,
    Abort,
    /// One of the VM's, by its number.
    Supplied(usize),
}

pub(super) const BUILT_IN_ACTIONS: [(&str, Action); 7] = [
    ("abort", Action::Abort),
    ("resume", Action::Resume),
    ("resumethis", Action::ResumeThis),
    ("sleep", Action::Sleep),
    ("snap", Action::Snap),
    ("suspend", Action::Suspend),
    ("suspendthis", Action::SuspendThis),
];

impl Action {
    /// A tracepoint that resumes or suspends is itself recorded.
    pub fn precedes_the_record(self) -> bool {
        matches!(self, Self::Resume | Self::ResumeThis)
    }
}

pub(super) struct Trigger {
    pub selector: Selector,
    action: Action,
    /// Hits that are still to be let pass.
    delay: u64,
    /// Times that the action may still run.
    matches: u64,
}

impl Trigger {
    pub fn new(spec: &TriggerSpec, action: Action) -> Self {
        Self { selector: spec.selector.clone(), action, delay: spec.delay, matches: spec.matches }
    }

    /// Counts the hit, and returns the action if it is to run.
    pub fn action_for(&mut self, event: Event<'_>) -> Option<Action> {
        if !self.selector.picks(event.component, event.id) {
            return None;
        }
        if self.delay > 0 {
            self.delay -= 1;
            return None;
        }
        self.matches = self.matches.checked_sub(1)?;
        Some(self.action)
    }
}
