//! What Linux's `/proc` tells of other processes. Elsewhere it tells nothing.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// The ids of all processes. `None` if the system does not list them.
pub(crate) fn process_ids() -> Option<Vec<u32>> {
    let entries = fs::read_dir("/proc").ok().filter(|_| is_mounted())?;
    Some(entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect())
}

fn is_mounted() -> bool {
    cfg!(target_os = "linux") && Path::new("/proc/self").is_symlink()
}

pub(crate) fn is_known_to_be_gone(pid: u32) -> bool {
    is_mounted() && !Path::new(&format!("/proc/{pid}")).exists()
}

/// The id that a process has in its own pid namespace, which is what it names its file.
pub(crate) fn own_id(pid: u32) -> u32 {
    let status = fs::read(format!("/proc/{pid}/status")).unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    let ids = status.lines().find_map(|line| line.strip_prefix("NSpid:"));
    ids.and_then(|ids| ids.split_whitespace().last()?.parse().ok()).unwrap_or(pid)
}

/// A way into the `/tmp` that a process sees. Only its own user and root can take it.
pub(crate) fn temp_dir_of(pid: u32) -> PathBuf {
    format!("/proc/{pid}/root/tmp").into()
}

/// The same for all ways into one directory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct DirectoryId(u64, u64);

impl DirectoryId {
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|facts| Self(facts.dev(), facts.ino()))
    }

    #[cfg(not(unix))]
    pub fn of(_: &Path) -> Option<Self> {
        None
    }
}

/// Whether a process has mapped for writing a file whose path ends so. `None` if we may not know.
pub(crate) fn writes_to_mapped(pid: u32, path_end: &Path) -> Option<bool> {
    let maps = BufReader::new(File::open(format!("/proc/{pid}/maps")).ok()?);
    let is_it = |line: Vec<u8>| {
        line.split(|&byte| byte == b' ').nth(1) == Some(b"rw-s")
            && line.ends_with(path_end.as_os_str().as_encoded_bytes())
    };
    Some(maps.split(b'\n').map_while(Result::ok).any(is_it))
}
