//! An engine's buffers, streams and settings.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicU64};
use std::thread::ThreadId;
use std::time::Instant;

use super::clock::Clock;
use super::event::Event;
use super::header::Header;
use super::page::Pages;
use super::print::Printer;
use super::record::Record;
use super::recorder::{Log, Recorder};
use super::selection::Selection;
use super::stream::output::CreateFile;
use super::stream::{Stream, Urgency};
use super::sync::{Mutex, MutexGuard, unpoisoned};
use super::trigger::Action;
use crate::layout::THREAD_SWITCH;
use crate::{Error, ErrorKind};

/// The rings of this many ended threads stay for a snap.
const ENDED_THREADS_KEPT: usize = 64;
/// The thread in a trace that tells of losses which no other thread can.
pub(super) const WRITER_THREAD_ID: u64 = u32::MAX as u64;

/// Where a thread's id comes from.
#[derive(Clone, Copy)]
pub(super) enum Numbering {
    Next,
    Chosen(u64),
    /// For a thread that the VM has not attached: far from any number that the VM may choose.
    Implicit,
}

pub(super) struct Core {
    pub clock: Clock,
    pub page_size: usize,
    pub version: String,
    pub vm_options: Vec<String>,
    pub dump_directory: PathBuf,
    pub create_file: CreateFile,
    pub printer: Printer,
    pub actions: BTreeMap<String, Action>,
    /// Opened last, so that bad options leave existing files alone.
    pub stream: OnceLock<Stream>,
    pub exception_stream: OnceLock<Stream>,

    pub suspended: AtomicBool,
    pub fatal_assertions: AtomicBool,
    pub initial_resumptions: AtomicI64,
    pub sleep_millis: AtomicU64,
    pub snaps: AtomicU32,
    /// Those among them that the VM did not call for.
    pub automatic_snaps: AtomicU64,
    pub shut_down: AtomicBool,

    pub selection: Mutex<Selection>,
    pub threads: Mutex<Threads>,
    pub exceptions: Mutex<Option<Exceptions>>,
    /// The thread whose coming panic is a failed assertion, which has had its snap.
    pub failing: Mutex<Option<ThreadId>>,
}

#[derive(Default)]
pub(super) struct Threads {
    attached: u64,
    live: BTreeMap<u64, Log>,
    ended: VecDeque<Log>,
}

/// The buffer that all threads share.
pub(super) struct Exceptions {
    recorder: Recorder,
    last_thread: Option<u64>,
}

impl Core {
    pub fn has_shut_down(&self) -> bool {
        self.shut_down.load(Relaxed)
    }

    pub fn selection(&self) -> Result<MutexGuard<'_, Selection>, Error> {
        let selection = unpoisoned(self.selection.lock());
        if self.has_shut_down() {
            return Err(Error::new(ErrorKind::Unavailable, "the trace engine has shut down"));
        }
        Ok(selection)
    }

    pub fn header(&self, generations: u32) -> Vec<u8> {
        let trace_options = &unpoisoned(self.selection.lock()).options;
        let Self { clock, page_size, ref version, ref vm_options, .. } = *self;
        Header { clock, page_size, generations, version, vm_options, trace_options }.to_bytes()
    }

    pub fn pages(&self, thread_id: u64, name: &str) -> Pages {
        Pages::new(self.clock, self.page_size, thread_id, name)
    }

    pub fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.stream.get().into_iter().chain(self.exception_stream.get())
    }

    /// Returns the key for [`remove_thread`](Self::remove_thread).
    pub fn add_thread(&self, numbering: Numbering, name: &str) -> (u64, Recorder) {
        let mut threads = unpoisoned(self.threads.lock());
        threads.attached += 1;
        let key = threads.attached;
        let id = match numbering {
            Numbering::Next => key,
            Numbering::Chosen(id) => id,
            Numbering::Implicit => WRITER_THREAD_ID.wrapping_sub(key),
        };
        let queue = self.stream.get().map(|stream| stream.queue.clone());
        let recorder = Recorder::new(self.pages(id, name), queue);
        threads.live.insert(key, recorder.log().clone());
        (key, recorder)
    }

    pub fn remove_thread(&self, key: u64, log: &Log, has_records: bool) {
        // First, so that a shutdown either finds the thread or finds its records queued.
        log.flush(Urgency::ThreadEnd);
        let mut threads = unpoisoned(self.threads.lock());
        threads.live.remove(&key);
        if has_records {
            if threads.ended.len() == ENDED_THREADS_KEPT {
                threads.ended.pop_front();
            }
            threads.ended.push_back(log.clone());
        }
    }

    pub fn logs(&self) -> Vec<Log> {
        let exceptions =
            unpoisoned(self.exceptions.lock()).as_ref().map(|it| it.recorder.log().clone());
        let threads = unpoisoned(self.threads.lock());
        threads.ended.iter().chain(threads.live.values()).cloned().chain(exceptions).collect()
    }

    /// Gets every record so far into the streams, unless they are still busy at the deadline.
    pub fn flush(&self, deadline: Option<Instant>) {
        let drain = || self.streams().all(|stream| stream.queue.drain(deadline));
        let urgency = if drain() { Urgency::Flush } else { Urgency::ThreadEnd };
        self.logs().iter().for_each(|log| log.flush(urgency));
        drain();
    }

    pub fn write_exception(&self, thread_id: u64, record: Record<&[u8]>) {
        let mut exceptions = unpoisoned(self.exceptions.lock());
        let Exceptions { recorder, last_thread } = exceptions.get_or_insert_with(|| {
            let stream = self.exception_stream.get().or(self.stream.get());
            let pages = self.pages(0, "Exception trace pseudo-thread");
            let recorder = Recorder::new(pages, stream.map(|stream| stream.queue.clone()));
            Exceptions { recorder, last_thread: None }
        });
        if last_thread.replace(thread_id) != Some(thread_id) {
            recorder.write(Record::of_engine(THREAD_SWITCH, &(thread_id as usize).to_ne_bytes()));
        }
        recorder.write(record);
    }

    pub fn actions_for(&self, event: Event<'_>) -> Vec<Action> {
        let triggers = &mut unpoisoned(self.selection.lock()).triggers;
        triggers.iter_mut().filter_map(|trigger| trigger.action_for(event)).collect()
    }
}
