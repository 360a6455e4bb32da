//! Takes detached chains to the agents, and counts what does not arrive.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::{io, mem};

use crate::agent::OpenAgent;
use crate::assemble::Assembler;
use crate::event::Stamped;
use crate::record::Block;

#[derive(Default)]
pub(crate) struct Losses {
    records: AtomicU64,
    pub first_error: OnceLock<Arc<io::Error>>,
}

impl Losses {
    pub fn count(&self) {
        self.records.fetch_add(1, Ordering::Relaxed);
    }

    pub fn records(&self) -> u64 {
        self.records.load(Ordering::Relaxed)
    }

    /// Runs a step of an agent, which may fail or panic. Returns whether it went well.
    fn attempt(&self, step: impl FnOnce() -> io::Result<()>) -> bool {
        let panicked = |_| Err(io::Error::other("an agent panicked"));
        let result = catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(panicked);
        result.map_err(|error| self.first_error.set(error.into())).is_ok()
    }
}

pub(crate) struct Output {
    /// The chains to write next. It trades places with the queue, so neither is allocated again.
    pub batch: Vec<Stamped>,
    pub losses: Arc<Losses>,
    assembler: Assembler,
    agents: Vec<OpenAgent>,
}

impl Output {
    pub fn new(agents: Vec<OpenAgent>) -> Self {
        Self { batch: Vec::new(), losses: Arc::default(), assembler: Assembler::default(), agents }
    }

    /// Writes and empties the batch, after which `dropped` chains are missing.
    pub fn write_batch(&mut self, dropped: u64) {
        let mut batch = mem::take(&mut self.batch);
        for chain in batch.split_inclusive(|event| event.ends_chain) {
            for block in self.assembler.consume(chain) {
                self.write(&block);
            }
        }
        if let Some(last) = batch.last().filter(|_| dropped > 0) {
            let gap = self.assembler.gap(last.at, dropped);
            self.write(&gap);
        }
        batch.clear();
        self.batch = batch;
    }

    pub fn finish(mut self) {
        for block in self.assembler.finish() {
            self.write(&block);
        }
        for agent in self.agents {
            self.losses.attempt(|| agent.close());
        }
    }

    fn write(&mut self, block: &Block) {
        for agent in &mut self.agents {
            if !self.losses.attempt(|| agent.write(block)) {
                self.losses.count();
            }
        }
    }
}
