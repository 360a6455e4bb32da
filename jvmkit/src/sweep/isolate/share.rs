//! The classes of one child, and the child's side of the work.

use std::io::{self, Write};
use std::{env, process, thread};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vm_classpath::sweep::{Backend, Plan};

use crate::outcome::Outcome;
use crate::sweep::record::{Record, run_here};
use crate::sweep::{SweepOptions, json};

/// Holds a child's share, in JSON.
pub(super) const VARIABLE: &str = "JVMKIT_ISOLATED_SHARE";
/// Comes before each message, as the backend may print to standard output too.
pub(super) const MARK: &str = "\u{1e}jvmkit:";
/// Children take turns with runs of this many classes.
const RUN: usize = 64;
const MAX_CHILDREN: usize = 128;

#[derive(Serialize, Deserialize)]
pub(super) enum Message<'a> {
    /// The child has its plan. From here on, a failure is the fault of a class.
    Ready,
    Judged(Box<Record<'a>>),
    /// The sweep itself cannot go on.
    Failed(String),
}

/// Some of the places in a plan.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::sweep) struct Share {
    part: usize,
    parts: usize,
    start: usize,
}

impl Share {
    pub(super) fn new(part: usize, parts: usize) -> Self {
        Self { part, parts, start: 0 }
    }

    /// How many shares there are.
    pub(super) fn count(threads: usize, classes: usize) -> usize {
        threads.min(MAX_CHILDREN).min(classes.div_ceil(RUN))
    }

    /// The part that has a place.
    pub(super) fn owner(place: usize, parts: usize) -> usize {
        place / RUN % parts
    }

    pub(super) fn has(self, place: usize) -> bool {
        place >= self.start && Self::owner(place, self.parts) == self.part
    }

    pub(super) fn starting_at(self, start: usize) -> Self {
        Self { start, ..self }
    }

    /// `None` unless this process is a child.
    pub(in crate::sweep) fn of_this_process(options: &SweepOptions) -> Option<Self> {
        let share: Self = serde_json::from_str(&env::var(VARIABLE).ok()?).ok()?;
        (options.isolate && share.parts > 0).then_some(share)
    }

    pub(in crate::sweep) fn work(
        self,
        mut plan: Plan<'_>,
        backend: &impl Backend,
    ) -> Result<Outcome> {
        // The parent holds our standard input open. If it is killed, a hung child must go too.
        thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            process::exit(2);
        });
        let mut places = 0..;
        plan.retain(|_| places.next().is_some_and(|place| self.has(place)));
        send(&Message::Ready)?;
        if let Err(error) = run_here(&plan, backend, |it| send(&Message::Judged(Box::new(it)))) {
            send(&Message::Failed(format!("{error:#}")))?;
        }
        std::mem::forget(plan);
        Ok(Outcome::Fine)
    }
}

fn send(message: &Message<'_>) -> Result<()> {
    let mut line = Vec::from(MARK);
    json::line(&mut line, message)?;
    let mut out = io::stdout().lock();
    Ok(out.write_all(&line).and_then(|()| out.flush())?)
}
