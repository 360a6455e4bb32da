//! `--isolate`: the sweep runs in child processes, so that a backend may abort or hang.
//!
//! Each child is this program with the same arguments. It makes the same plan, works through its
//! share on one thread, and sends a record for each class. So if it dies or falls silent, the
//! class at fault is the one after its last record, and a new child goes on behind that.

// Lowest first: the child's side, and then the parent's view of it.
mod share;
mod child;

use std::sync::mpsc::{self, SyncSender};
use std::thread;

use anyhow::{Context, Result};
use vm_classpath::sweep::{Plan, PlannedClass, Status};

use child::{Child, Death};
pub(super) use share::Share;

use super::SweepOptions;
use super::record::{Problem, Record};
use super::report::Report;

/// How many records a child may be ahead of the report.
const LEAD: usize = 4096;

pub(super) fn supervise(
    plan: &Plan<'_>,
    options: &SweepOptions,
    report: &mut Report,
) -> Result<()> {
    let count = plan.classes().len();
    let children = Share::count(options.threads(), count);
    thread::scope(|scope| {
        let mut records = Vec::new();
        for share in (0..children).map(|part| Share::new(part, children)) {
            let (sender, receiver) = mpsc::sync_channel(LEAD);
            thread::Builder::new().spawn_scoped(scope, move || {
                if let Err(error) = see_through(plan, share, options, &sender) {
                    // If nobody listens, the run has ended already.
                    let _ = sender.send(Err(error));
                }
            })?;
            records.push(receiver);
        }
        (0..count).try_for_each(|place| {
            let record = records[Share::owner(place, children)].recv();
            report.add(record.context("a supervisor has ended early")??)
        })
    })
}

/// Sends a record for each class of a share, using up as many children as that takes.
fn see_through<'a>(
    plan: &'a Plan<'_>,
    share: Share,
    options: &SweepOptions,
    records: &SyncSender<Result<Record<'a>>>,
) -> Result<()> {
    let mut alive = None;
    for (place, class) in plan.classes().enumerate().filter(|&(place, _)| share.has(place)) {
        let mut child = alive.take().map_or_else(|| Child::start(share.starting_at(place)), Ok)?;
        let record = match child.next_record(options.time_limit)? {
            Ok(record) => {
                anyhow::ensure!(record.index == class.number(), "the targets have changed");
                alive = Some(child);
                record
            }
            Err(death) => obituary(class, death, options),
        };
        if records.send(Ok(record)).is_err() {
            break;
        }
    }
    alive.into_iter().for_each(|child| child.let_finish(options.time_limit));
    Ok(())
}

fn obituary<'a>(class: PlannedClass<'a>, death: Death, options: &SweepOptions) -> Record<'a> {
    let (error, message) = match death {
        Death::Ended(status) => ("BackendCrash", format!("the process ended with {status}")),
        Death::Silent => ("BackendTimeout", format!("no result after {:?}", options.time_limit)),
    };
    let problem = Problem { error: error.into(), message: message.into(), ..Problem::default() };
    Record { problems: vec![problem], ..Record::new(class, Status::Failed) }
}
