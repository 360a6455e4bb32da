//! The collections that have been, for those who ask and those who wait.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::instance::Usage;

/// Its times are from the start of the VM.
#[derive(Clone, Copy)]
pub struct Collection {
    pub is_full: bool,
    /// Among those of its kind, from 1.
    pub number: u64,
    pub cause: &'static str,
    pub start: Duration,
    pub end: Duration,
    pub before: Usage,
    pub after: Usage,
}

#[derive(Clone, Copy)]
pub struct History {
    /// The last collection of the nursery, and the last full one.
    pub last: [Option<Collection>; 2],
}

impl History {
    pub fn count(&self, is_full: bool) -> u64 {
        self.last[usize::from(is_full)].map_or(0, |last| last.number)
    }

    pub fn total(&self) -> u64 {
        self.count(false) + self.count(true)
    }
}

static HISTORY: Mutex<History> = Mutex::new(History { last: [None; 2] });
/// The most that a collection has found in the mature space, and in the nursery.
static PEAKS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
/// The collections that a subscriber has not heard of. One that lags this far misses some.
static NEWS: Mutex<Option<Vec<Collection>>> = Mutex::new(None);
const MAX_NEWS: usize = 1000;
static HAS_NEWS: Condvar = Condvar::new();
static HAS_ENDED: Condvar = Condvar::new();

pub fn history() -> History {
    *HISTORY.lock()
}

/// Has [`await_news`] give the collections from now on.
pub fn subscribe() {
    NEWS.lock().get_or_insert_default();
}

/// The caller must be blocked.
pub fn await_news() -> Vec<Collection> {
    let mut news = NEWS.lock();
    HAS_NEWS.wait_while(&mut news, |news| news.as_ref().is_none_or(Vec::is_empty));
    news.replace(Vec::new()).unwrap_or_default()
}

/// Since the last call.
pub fn take_peak(of_nursery: bool) -> usize {
    PEAKS[usize::from(of_nursery)].swap(0, Relaxed)
}

/// Waits until there have been more collections than this. The caller must be blocked.
pub fn await_more_than(total: u64) {
    HAS_ENDED.wait_while(&mut HISTORY.lock(), |history| history.total() == total);
}

/// While the world is still stopped.
pub fn record(collection @ Collection { before, .. }: Collection) {
    PEAKS[0].fetch_max(before.used - before.young, Relaxed);
    PEAKS[1].fetch_max(before.young, Relaxed);
    HISTORY.lock().last[usize::from(collection.is_full)] = Some(collection);
    if let Some(news) = NEWS.lock().as_mut().filter(|news| news.len() < MAX_NEWS) {
        news.push(collection);
        HAS_NEWS.notify_all();
    }
}

/// Once the world goes on.
pub fn wake_waiters() {
    HAS_ENDED.notify_all();
}
