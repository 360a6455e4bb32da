//! Spreading the classes over the workers, and putting the results back in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use rayon::ThreadPool;

use super::judge::Judge;
use super::plan::Job;
use super::verdict::{Findings, Slowest};
use super::{Backend, Plan};

/// The class bytes that a worker takes at once. Neighbours need the same classes, and each batch
/// wakes the caller's thread.
const BATCH_BYTES: u64 = 1 << 20;
/// A batch is at most this part of a worker's share of what is left, so that all end together.
const BATCHES_PER_SHARE: u64 = 8;
/// What a class costs beside its bytes.
const CLASS_OVERHEAD: u64 = 512;

pub(super) fn on_this_thread<B: Backend>(
    plan: &Plan<'_>,
    backend: &B,
    mut deliver: impl FnMut(Job, &Findings) -> ControlFlow<()>,
) -> Slowest {
    let mut judge = Judge::new(plan, backend);
    let _ = plan.jobs.iter().try_for_each(|&job| deliver(job, &judge.judge(job)));
    judge.into_slowest()
}

enum Message {
    Batch(usize, Vec<Findings>),
    Done(Slowest),
}

pub(super) fn on_pool<B: Backend>(
    pool: &ThreadPool,
    plan: &Plan<'_>,
    backend: &B,
    mut deliver: impl FnMut(Job, &Findings) -> ControlFlow<()>,
) -> Slowest {
    let threads = pool.current_num_threads();
    let (batches, next_batch) = (batches(plan, threads), AtomicUsize::new(0));
    let work = |results: mpsc::SyncSender<Message>| {
        let mut judge = Judge::new(plan, backend);
        loop {
            let number = next_batch.fetch_add(1, Ordering::Relaxed);
            let Some(batch) = batches.get(number) else { break };
            let findings = batch.iter().map(|&job| judge.judge(job)).collect();
            results.send(Message::Batch(number, findings))?;
        }
        results.send(Message::Done(judge.into_slowest()))
    };

    pool.in_place_scope(|scope| {
        // Bounded, so that a slow reader holds the workers up and results do not pile up.
        let (sender, results) = mpsc::sync_channel(8 * threads);
        for sender in std::iter::repeat_n(sender, threads) {
            // A send fails only if the caller has ended the run.
            scope.spawn(|_| drop(work(sender)));
        }
        let (mut slowest, mut early, mut due) = (Slowest::default(), BTreeMap::new(), 0);
        let _ = results.into_iter().try_for_each(|message| {
            match message {
                Message::Batch(number, findings) => drop(early.insert(number, findings)),
                Message::Done(theirs) => slowest.merge(theirs),
            }
            while let Some(findings) = early.remove(&due) {
                batches[due].iter().zip(&findings).try_for_each(|(&job, it)| deliver(job, it))?;
                due += 1;
            }
            ControlFlow::Continue(())
        });
        slowest
    })
}

/// Runs of consecutive classes, without regard to the borders between jars.
fn batches<'a>(plan: &'a Plan<'_>, threads: usize) -> Vec<&'a [Job]> {
    let weight = |job: &Job| {
        plan.world.listing(job.class).map_or(0, |it| it.size().min(BATCH_BYTES)) + CLASS_OVERHEAD
    };
    let mut weight_left: u64 = plan.jobs.iter().map(weight).sum();
    let (mut rest, mut batches) = (plan.jobs.as_slice(), Vec::new());
    while !rest.is_empty() {
        let limit = BATCH_BYTES.min(weight_left / (threads as u64 * BATCHES_PER_SHARE));
        let mut taken = 0;
        let last = rest.iter().position(|job| {
            taken += weight(job);
            taken >= limit
        });
        let (batch, later) = rest.split_at(last.map_or(rest.len(), |last| last + 1));
        batches.push(batch);
        (rest, weight_left) = (later, weight_left - taken);
    }
    batches
}
