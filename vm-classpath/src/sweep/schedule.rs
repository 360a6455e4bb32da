//! Spreading the classes over the workers, and putting the results back in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use rayon::ThreadPool;

use super::backend::Backend;
use super::judge::Judge;
use super::options::Sweep;
use super::outcome::Outcome;
use super::planned::Job;
use super::verdict::Slowest;
use super::world::World;

/// The class bytes that a worker takes at once. Neighbours need the same classes, and each batch
/// wakes the caller's thread.
const BATCH_BYTES: u64 = 1 << 20;
/// A batch is at most this part of a worker's share of what is left, so that all end together.
const BATCHES_PER_SHARE: u64 = 8;
/// What a class costs beside its bytes.
const CLASS_OVERHEAD: u64 = 512;

/// The work of one run.
pub(super) struct Schedule<'a, B> {
    pub sweep: &'a Sweep<'a>,
    pub world: &'a World<'a>,
    pub jobs: &'a [Job],
    pub backend: &'a B,
}

enum Message {
    Batch(usize, Vec<Outcome>),
    Done(Slowest),
}

impl<'a, B: Backend> Schedule<'a, B> {
    pub(super) fn on_this_thread(
        &self,
        mut deliver: impl FnMut(Job, &Outcome) -> ControlFlow<()>,
    ) -> Slowest {
        let mut judge = Judge::new(self.sweep, self.world, self.backend);
        let _ = self.jobs.iter().try_for_each(|&job| deliver(job, &judge.judge(job)));
        judge.into_slowest()
    }

    pub(super) fn on_pool(
        &self,
        pool: &ThreadPool,
        mut deliver: impl FnMut(Job, &Outcome) -> ControlFlow<()>,
    ) -> Slowest {
        let threads = pool.current_num_threads();
        let (batches, next_batch) = (self.batches(threads), AtomicUsize::new(0));
        let work = |results: mpsc::SyncSender<Message>| {
            let mut judge = Judge::new(self.sweep, self.world, self.backend);
            loop {
                let number = next_batch.fetch_add(1, Ordering::Relaxed);
                let Some(batch) = batches.get(number) else { break };
                let outcomes = batch.iter().map(|&job| judge.judge(job)).collect();
                results.send(Message::Batch(number, outcomes))?;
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
                    Message::Batch(number, outcomes) => drop(early.insert(number, outcomes)),
                    Message::Done(theirs) => slowest.merge(theirs),
                }
                while let Some(outcomes) = early.remove(&due) {
                    batches[due]
                        .iter()
                        .zip(&outcomes)
                        .try_for_each(|(&job, it)| deliver(job, it))?;
                    due += 1;
                }
                ControlFlow::Continue(())
            });
            slowest
        })
    }

    /// Runs of consecutive classes, without regard to the borders between jars.
    fn batches(&self, threads: usize) -> Vec<&'a [Job]> {
        let weight = |job: &Job| {
            self.world.listing(job.class).map_or(0, |it| it.size().min(BATCH_BYTES))
                + CLASS_OVERHEAD
        };
        let mut weight_left: u64 = self.jobs.iter().map(weight).sum();
        let (mut rest, mut batches) = (self.jobs, Vec::new());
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
}
