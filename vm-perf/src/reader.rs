//! Reading other JVMs' counters from their files.

use std::cmp::Reverse;
use std::fs::{self, DirEntry, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use crate::format::PROLOGUE_LEN;
use crate::{Error, ErrorKind, Snapshot, os};

/// HotSpot's own limit is 2 MiB.
const MAX_FILE_LEN: usize = 16 << 20;
const RETRIES: usize = 3;
const RETRY_DELAY: Duration = Duration::from_millis(10);

impl Snapshot {
    /// Reads an hsperfdata file, saved or live.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut result = read_once(path);
        // HotSpot announces an entry before it writes it, so a live file can look corrupt.
        for _ in 0..RETRIES {
            if result.as_ref().is_err_and(|e| e.kind() == ErrorKind::Malformed) && path.is_file() {
                thread::sleep(RETRY_DELAY);
                result = read_once(path);
            }
        }
        result.map_err(|error| error.in_file(path))
    }
}

/// Copies rather than maps, so that a file that shrinks cannot raise SIGBUS.
fn read_once(path: &Path) -> Result<Snapshot, Error> {
    let file = File::open(path).map_err(Error::io)?;
    let mut bytes = Vec::new();
    // The prologue is read on its own and first: what it announces is then whole in the rest.
    for len in [PROLOGUE_LEN, MAX_FILE_LEN] {
        (&file).take(len as u64).read_to_end(&mut bytes).map_err(Error::io)?;
    }
    match Snapshot::parse(&bytes) {
        Err(error) if error.kind() == ErrorKind::NotPerfData => Err(error),
        _ if bytes.len() > MAX_FILE_LEN => {
            let message = format!("larger than the limit of {} MiB", MAX_FILE_LEN >> 20);
            Err(Error::new(ErrorKind::TooLarge, message))
        }
        result => result,
    }
}

/// A running process that publishes counters. Finding and reading one sends it no signal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pid: u32,
    path: PathBuf,
}

impl Process {
    /// The processes that `jps` would find, by rising id.
    pub fn list() -> Vec<Self> {
        Self::list_in(os::temp_dir())
    }

    /// The processes with a file in one of `temp_dir`'s `hsperfdata_*` directories.
    pub fn list_in(temp_dir: impl AsRef<Path>) -> Vec<Self> {
        let of_a_user = |dir: &DirEntry| {
            dir.file_name().to_string_lossy().starts_with(os::DIRECTORY_PREFIX)
                && dir.file_type().is_ok_and(|kind| kind.is_dir())
        };
        let directories = children(temp_dir.as_ref()).filter(of_a_user);
        let files = directories.flat_map(|dir| children(&dir.path()));
        let mut found: Vec<_> = files.filter_map(|file| Self::owning(&file)).collect();
        // A dead process of another user may have left a file with the same id.
        found.sort_by_cached_key(|process| {
            (process.pid, Reverse(process.path.metadata().and_then(|m| m.modified()).ok()))
        });
        found.dedup_by_key(|process| process.pid);
        found
    }

    fn owning(file: &DirEntry) -> Option<Self> {
        let pid = file.file_name().to_str()?.parse().ok()?;
        (file.file_type().ok()?.is_file() && os::may_be_running(pid))
            .then(|| Self { pid, path: file.path() })
    }

    /// The process with this id.
    pub fn find(pid: u32) -> Result<Self, Error> {
        Self::list().into_iter().find(|process| process.pid == pid).ok_or_else(|| {
            let why = if os::may_be_running(pid) {
                "publishes no counters: it is not a JVM, or runs with -XX:-UsePerfData"
            } else {
                "is not running"
            };
            Error::new(ErrorKind::NoSuchProcess, format_args!("process {pid} {why}"))
        })
    }

    /// The process id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Its hsperfdata file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads its counters as they are now.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        Snapshot::read(&self.path)
    }
}

fn children(directory: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten()
}
