//! The registry: one VM's counters by name.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, thread};

use crate::catalog::{Catalog, Place};
use crate::clock::Frequency;
use crate::handles::{Cell, fit};
use crate::os::PublishedFile;
use crate::region::{Region, Words};
use crate::sync::{Mutex, lock};
use crate::{
    Clock, Counter, Entry, Error, Snapshot, TextVariable, ThreadTimers, TimeTable, Timer, Unit,
    Value, Variability, Variable,
};

const MAX_TEXT_LEN: usize = 8 << 10;

/// One VM's counters, variables and constants. Clones share them.
///
/// Asking for a name again gives the same value. Asking never fails: an entry that cannot be
/// published still works, and [`errors`](Self::errors) tells what went wrong.
///
/// ```
/// use vm_perf::{Registry, Unit};
///
/// let registry = Registry::new();
/// let safepoints = registry.counter("sun.rt.safepoints", Unit::Events);
/// let threads = registry.variable("java.threads.live", Unit::None);
/// safepoints.increment();
/// threads.set(3);
///
/// let snapshot = registry.snapshot();
/// assert_eq!(snapshot.number("sun.rt.safepoints"), Some(1));
/// assert_eq!(snapshot.number("java.threads.live"), Some(3));
/// ```
#[derive(Clone)]
pub struct Registry(Option<Arc<Shared>>);

struct Shared {
    region: Region,
    catalog: Mutex<Catalog>,
    timers: Mutex<Vec<Timer>>,
    file: Option<Arc<PublishedFile>>,
    uptime: Uptime,
    frequency: Frequency,
    /// Dropping it ends the ticking thread.
    ticker: OnceLock<mpsc::Sender<()>>,
}

/// The ticks since the registry was built, and the entry that shows them.
#[derive(Clone)]
struct Uptime {
    clock: Arc<dyn Clock>,
    start: u64,
    shown: Variable,
}

impl Uptime {
    fn ticks(&self) -> u64 {
        self.clock.now().saturating_sub(self.start)
    }

    fn show(&self) {
        self.shown.set(self.ticks().cast_signed());
    }
}

impl Registry {
    /// A registry that is turned off. Using its handles and timers costs a branch.
    pub const fn disabled() -> Self {
        Self(None)
    }

    pub(crate) fn assemble(
        words: Words,
        file: Option<Arc<PublishedFile>>,
        clock: Arc<dyn Clock>,
        error: Option<Error>,
    ) -> Self {
        let region = Region(words);
        let mut catalog = Catalog::new(file.is_some());
        catalog.errors.extend(error);
        let ticks = zero("sun.os.hrt.ticks", Unit::Ticks, Variability::Monotonic);
        let shown = Variable(cell(Some(catalog.declare(&region, ticks, 0))));
        Self(Some(Arc::new(Shared {
            region,
            catalog: Mutex::new(catalog),
            timers: Mutex::new(Vec::new()),
            file,
            frequency: Frequency::new(clock.frequency()),
            uptime: Uptime { start: clock.now(), clock, shown },
            ticker: OnceLock::new(),
        })))
    }

    /// Tells readers that the standard entries are there, and starts the ticking thread.
    pub(crate) fn start(&self, tick_interval: Option<Duration>) {
        let Some(shared) = &self.0 else { return };
        let mut catalog = lock(&shared.catalog);
        catalog.prologue.ready = true;
        shared.region.write_prologue(&catalog.prologue);

        let Some(interval) = tick_interval else { return };
        let (stop, stopped) = mpsc::channel();
        let uptime = shared.uptime.clone();
        let spawned = thread::Builder::new().name("vm-perf ticker".into()).spawn(move || {
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                uptime.show();
            }
        });
        match spawned {
            Ok(_) => drop(shared.ticker.set(stop)),
            Err(cause) => catalog.report(Error::io("start the thread that ticks", cause)),
        }
    }

    /// False for [`Registry::disabled`].
    pub fn is_enabled(&self) -> bool {
        self.0.is_some()
    }

    /// The counter with this name, which starts at 0.
    pub fn counter(&self, name: &str, unit: Unit) -> Counter {
        Counter(cell(self.declare(zero(name, unit, Variability::Monotonic), 0)))
    }

    /// The variable with this name, which starts at 0.
    pub fn variable(&self, name: &str, unit: Unit) -> Variable {
        Variable(cell(self.declare(zero(name, unit, Variability::Variable), 0)))
    }

    /// Adds a number that never changes.
    pub fn constant(&self, name: &str, unit: Unit, value: i64) {
        self.declare(Entry::new(name, unit, Variability::Constant, Value::Number(value)), 0);
    }

    /// The string with this name, which starts empty and holds `capacity` bytes, at most 8 KiB.
    pub fn text_variable(&self, name: &str, capacity: usize) -> TextVariable {
        let entry = Entry::new(name, Unit::Text, Variability::Variable, Value::Text(String::new()));
        match self.declare(entry, capacity.min(MAX_TEXT_LEN)) {
            Some(Place::Text(cell)) => TextVariable(Some(cell)),
            _ => TextVariable(None),
        }
    }

    /// Adds a string that never changes. It is cut at a NUL, or after 8 KiB.
    pub fn text_constant(&self, name: &str, text: &str) {
        let value = Value::Text(fit(text, MAX_TEXT_LEN).to_owned());
        self.declare(Entry::new(name, Unit::Text, Variability::Constant, value), 0);
    }

    fn declare(&self, entry: Entry, text_capacity: usize) -> Option<Place> {
        let shared = self.0.as_ref()?;
        let now = shared.uptime.ticks();
        let mut catalog = lock(&shared.catalog);
        catalog.prologue.modified = now;
        Some(catalog.declare(&shared.region, entry, text_capacity))
    }

    /// Lists a timer for the time table, or returns the one that has the same counter.
    pub(crate) fn enlist(&self, timer: Timer) -> Timer {
        let Some(shared) = &self.0 else { return timer };
        let mut timers = lock(&shared.timers);
        timers.iter().find(|known| known.shares_counter_with(&timer)).cloned().unwrap_or_else(
            || {
                timers.push(timer.clone());
                timer
            },
        )
    }

    /// A stack of timed scopes, for one thread to keep.
    pub fn thread_timers(&self) -> ThreadTimers {
        self.0.as_ref().map_or_else(ThreadTimers::default, |shared| {
            ThreadTimers::new(Arc::clone(&shared.uptime.clock), shared.frequency)
        })
    }

    /// Where the time went, according to this registry's timers.
    pub fn time_table(&self) -> TimeTable {
        self.0.as_ref().map(|shared| TimeTable::new(&lock(&shared.timers))).unwrap_or_default()
    }

    pub(crate) fn frequency(&self) -> Frequency {
        self.0.as_ref().map(|shared| shared.frequency).unwrap_or_default()
    }

    /// Brings `sun.os.hrt.ticks` up to date, which JDK 17's `jstat -t` shows as the uptime.
    pub fn tick(&self) {
        if let Some(shared) = &self.0 {
            shared.uptime.show();
        }
    }

    /// Copies every entry, those that could not be published included.
    pub fn snapshot(&self) -> Snapshot {
        let Some(shared) = &self.0 else { return Snapshot::default() };
        shared.uptime.show();
        let mut entries = shared.region.entries();
        entries.extend(lock(&shared.catalog).spilled.iter().filter_map(Words::entry));
        Snapshot::new(entries)
    }

    /// What has gone wrong so far: the first error of each kind. A VM may ignore them all.
    pub fn errors(&self) -> Vec<Error> {
        self.0.as_ref().map(|shared| lock(&shared.catalog).errors.clone()).unwrap_or_default()
    }

    /// The published file, while there is one.
    pub fn path(&self) -> Option<&Path> {
        self.file()?.path()
    }

    /// Removes the published file. The counters go on working in memory.
    pub fn unpublish(&self) {
        if let Some(file) = self.file() {
            file.remove();
        }
    }

    fn file(&self) -> Option<&PublishedFile> {
        self.0.as_ref()?.file.as_deref()
    }
}

fn zero(name: &str, unit: Unit, variability: Variability) -> Entry {
    Entry::new(name, unit, variability, Value::Number(0))
}

fn cell(place: Option<Place>) -> Cell {
    match place {
        Some(Place::Number(words)) => Cell(words.into_first()),
        _ => Cell(None),
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Registry")
            .field("enabled", &self.is_enabled())
            .field("path", &self.path())
            .finish_non_exhaustive()
    }
}
