//! All of a JVM's values at one moment.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use crate::clock::{FREQUENCY_NAME, Frequency};
use crate::format::{self, PROLOGUE_LEN, Prologue};
use crate::replace::replace;
use crate::{Entry, Error, ErrorKind, Unit, Value};

/// A copy of the entries of a registry or of an hsperfdata file, sorted by name.
///
/// ```
/// use vm_perf::{Registry, Snapshot, Unit};
///
/// let registry = Registry::new();
/// registry.counter("sun.cls.time", Unit::Ticks).add(2_000_000);
/// let file = registry.snapshot().to_bytes();
///
/// let snapshot = Snapshot::parse(&file)?;
/// assert_eq!(snapshot.duration("sun.cls.time").map(|time| time.as_millis()), Some(2));
/// for entry in snapshot.entries() {
///     println!("{} = {} ({})", entry.name(), entry.value(), entry.unit());
/// }
/// # Ok::<(), vm_perf::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    entries: Vec<Entry>,
}

impl Snapshot {
    pub(crate) fn new(mut entries: Vec<Entry>) -> Self {
        // Of two entries with one name the later counts, as in the JDK's reader.
        entries.reverse();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries.dedup_by(|a, b| a.name == b.name);
        Self { entries }
    }

    /// Reads the contents of an hsperfdata file, in either byte order.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        format::decode_file(bytes).map(Self::new)
    }

    /// Every entry, sorted by name.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry with this name.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        let index = self.entries.binary_search_by(|entry| entry.name().cmp(name)).ok()?;
        self.entries.get(index)
    }

    /// The value of an entry that is a number.
    pub fn number(&self, name: &str) -> Option<i64> {
        match self.get(name)?.value {
            Value::Number(number) => Some(number),
            Value::Text(_) => None,
        }
    }

    /// The value of an entry that is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        match &self.get(name)?.value {
            Value::Number(_) => None,
            Value::Text(text) => Some(text),
        }
    }

    /// The value of an entry that is in ticks, if the snapshot also has the clock's frequency.
    pub fn duration(&self, name: &str) -> Option<Duration> {
        self.get(name).filter(|entry| entry.unit == Unit::Ticks)?;
        let hertz = u64::try_from(self.number(FREQUENCY_NAME)?).ok().filter(|&hertz| hertz > 0)?;
        Some(Frequency::new(hertz).duration(self.number(name)?.try_into().ok()?))
    }

    /// The contents of an hsperfdata file with these entries.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body: Vec<u8> =
            self.entries.iter().flat_map(|entry| format::encode_entry(entry, 0).bytes).collect();
        let (used, entries) = (PROLOGUE_LEN + body.len(), self.entries.len());
        let mut bytes = Prologue { ready: true, used, entries, ..Prologue::EMPTY }.encode();
        bytes.extend(body);
        bytes
    }

    /// Writes a file that `jstat -class file://PATH` can read. If that fails, an earlier file
    /// stays as it was. A running VM's own file is refused with [`ErrorKind::Locked`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let saved = match is_locked(path) {
            true => Err(Error::new(ErrorKind::Locked, "a running VM keeps its counters here")),
            false => replace(path, &self.to_bytes()).map_err(|cause| Error::io("write", cause)),
        };
        saved.map_err(|error| error.in_file(path))
    }
}

/// Where the file system has no locks, no VM holds one.
fn is_locked(path: &Path) -> bool {
    // Opening a pipe may wait.
    let Some(Ok(file)) = path.is_file().then(|| File::open(path)) else { return false };
    let is_locked = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    // A child that is being spawned shares the descriptor, and would prolong our lock.
    let _ = file.unlock();
    is_locked
}
