//! Triggers: actions that run when a tracepoint is hit.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Hit;
use super::options::{Selector, TriggerSpec};

pub(super) type Callback = Arc<dyn Fn(&Hit<'_>) + Send + Sync>;

#[derive(Clone)]
pub(super) enum Action {
    Resume,
    ResumeThis,
    Suspend,
    SuspendThis,
    Sleep,
    Snap,
    Abort,
    Supplied(Callback),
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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    BeforeRecord,
    AfterRecord,
}

impl Action {
    /// Runs the action if this is its phase. A tracepoint that resumes or suspends is recorded.
    pub fn run(&self, phase: Phase, hit: &Hit<'_>) {
        let comes_first = matches!(self, Self::Resume | Self::ResumeThis);
        if comes_first != (phase == Phase::BeforeRecord) {
            return;
        }
        let thread = &hit.thread().0;
        let core = &thread.core;
        match self {
            Self::Resume => core.suspended.store(false, Relaxed),
            Self::Suspend => core.suspended.store(true, Relaxed),
            Self::ResumeThis => thread.resumptions.update(|count| count + 1),
            Self::SuspendThis => thread.resumptions.update(|count| count - 1),
            Self::Sleep => {
                std::thread::sleep(Duration::from_millis(core.sleep_millis.load(Relaxed)));
            }
            Self::Snap => _ = core.rescue(),
            Self::Abort => {
                core.rescue();
                std::process::abort();
            }
            Self::Supplied(callback) => callback(hit),
        }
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
    pub fn action_for(&mut self, hit: &Hit<'_>) -> Option<Action> {
        if !self.selector.picks(hit.component(), hit.id()) {
            return None;
        }
        if self.delay > 0 {
            self.delay -= 1;
            return None;
        }
        self.matches = self.matches.checked_sub(1)?;
        Some(self.action.clone())
    }
}
