//! Finding the processes that publish counters, in containers too.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use crate::os::places::{DIRECTORY_PREFIX, temp_dir};
use crate::os::procfs::{self, DirectoryId};
use crate::{Error, ErrorKind, Snapshot};

/// A running process that publishes counters. Finding and reading one sends it no signal.
///
/// ```
/// for process in vm_perf::Process::list() {
///     // Another user's counters cannot be read.
///     if let Ok(counters) = process.snapshot() {
///         println!("{} {:?}", process.pid(), counters.text("sun.rt.javaCommand"));
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pid: u32,
    path: PathBuf,
}

impl Process {
    /// The running processes that publish counters, by rising id. As with `jps`, those with a
    /// `/tmp` or a pid namespace of their own are among them, under the id that they have here.
    pub fn list() -> Vec<Self> {
        Search::everywhere().list()
    }

    /// Those with a file in one of `temp_dir`'s `hsperfdata_*` directories.
    pub fn list_in(temp_dir: impl AsRef<Path>) -> Vec<Self> {
        Search { ours: Files::list(temp_dir.as_ref()), private: None }.list()
    }

    /// The process with this id.
    pub fn find(pid: u32) -> Result<Self, Error> {
        let mut search = Search::everywhere();
        let why = if procfs::is_known_to_be_gone(pid) {
            "is not running"
        } else if let Some(process) = search.find(pid) {
            return Ok(process);
        } else if search.ours.by_pid.contains_key(&pid) {
            "publishes no counters: it has not mapped the hsperfdata file that has its id"
        } else if DirectoryId::of(&procfs::temp_dir_of(pid)).is_none() {
            "publishes no counters that we can see: it is not a JVM, or is another user's"
        } else {
            "publishes no counters: it is not a JVM, or runs with -XX:-UsePerfData"
        };
        Err(Error::new(ErrorKind::NoSuchProcess, format_args!("process {pid} {why}")))
    }

    /// The process id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Its hsperfdata file, which for a private `/tmp` is under `/proc/PID/root`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads its counters as they are now.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        Snapshot::read(&self.path)
    }
}

/// Lists each temporary directory once, however many processes share it.
struct Search {
    ours: Files,
    /// The others so far. `None` if only ours is searched.
    private: Option<HashMap<DirectoryId, Files>>,
}

impl Search {
    fn everywhere() -> Self {
        Self { ours: Files::list(&temp_dir()), private: Some(HashMap::new()) }
    }

    fn list(mut self) -> Vec<Process> {
        let named = || self.ours.by_pid.keys().copied().collect();
        let mut pids = procfs::process_ids().unwrap_or_else(named);
        pids.sort_unstable();
        pids.into_iter().filter_map(|pid| self.find(pid)).collect()
    }

    fn find(&mut self, pid: u32) -> Option<Process> {
        let theirs = procfs::temp_dir_of(pid);
        let (temp_dir, files) = match (&mut self.private, DirectoryId::of(&theirs)) {
            (Some(private), Some(id)) if Some(id) != self.ours.id => {
                (&theirs, &*private.entry(id).or_insert_with(|| Files::list(&theirs)))
            }
            _ => (&self.ours.temp_dir, &self.ours),
        };
        // A name proves nothing: a killed VM leaves its file, and other namespaces use the same ids.
        let own_id = procfs::own_id(pid);
        let is_its = |file: &&PathBuf| procfs::writes_to_mapped(pid, file).unwrap_or(own_id == pid);
        let paths = files.by_pid.get(&own_id)?.iter().filter(is_its).map(|it| temp_dir.join(it));
        let path = paths.max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok())?;
        Some(Process { pid, path })
    }
}

/// The hsperfdata files in one temporary directory.
struct Files {
    temp_dir: PathBuf,
    id: Option<DirectoryId>,
    /// Each as `hsperfdata_<user>/<pid>`. Several users may have one for an id.
    by_pid: BTreeMap<u32, Vec<PathBuf>>,
}

impl Files {
    fn list(temp_dir: &Path) -> Self {
        let of_a_user = |dir: &DirEntry| {
            dir.file_name().to_string_lossy().starts_with(DIRECTORY_PREFIX)
                && dir.file_type().is_ok_and(|kind| kind.is_dir())
        };
        let mut by_pid = BTreeMap::<_, Vec<_>>::new();
        for directory in children(temp_dir).filter(of_a_user) {
            for file in children(&directory.path()) {
                if let Some(Ok(pid)) = file.file_name().to_str().map(str::parse)
                    && file.file_type().is_ok_and(|kind| kind.is_file())
                {
                    let name = Path::new(&directory.file_name()).join(file.file_name());
                    by_pid.entry(pid).or_default().push(name);
                }
            }
        }
        Self { temp_dir: temp_dir.to_owned(), id: DirectoryId::of(temp_dir), by_pid }
    }
}

fn children(directory: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten()
}
