//! Everything that differs between operating systems.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

pub(crate) use imp::*;

/// What tells one state of a file from another without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub len: u64,
    pub inode: u64,
    /// Nanoseconds since 1970, wrapping.
    pub modified: u64,
    /// Unlike `modified`, no tool can set this back. A new hard link or mode moves it too.
    pub status_changed: u64,
}

#[cfg(unix)]
mod imp {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{FileExt, MetadataExt};

    use super::*;

    pub(crate) const PATH_SEPARATOR: u8 = b':';
    pub(crate) const JAVA_PROGRAM: &str = "java";

    pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        file.read_at(buffer, offset)
    }

    pub(crate) fn path_from_bytes(bytes: &[u8]) -> Cow<'_, Path> {
        Cow::Borrowed(Path::new(OsStr::from_bytes(bytes)))
    }

    pub(crate) fn is_out_of_descriptors(error: &io::Error) -> bool {
        const ENFILE: i32 = 23;
        const EMFILE: i32 = 24;
        matches!(error.raw_os_error(), Some(ENFILE | EMFILE))
    }

    pub(crate) fn stamp(file: &Metadata) -> Stamp {
        let time = |seconds: i64, nanos| seconds.wrapping_mul(1_000_000_000).wrapping_add(nanos);
        Stamp {
            len: file.len(),
            inode: file.ino(),
            modified: time(file.mtime(), file.mtime_nsec()) as u64,
            status_changed: time(file.ctime(), file.ctime_nsec()) as u64,
        }
    }
}

#[cfg(windows)]
mod imp {
    use std::os::windows::fs::{FileExt, MetadataExt};

    use super::*;

    pub(crate) const PATH_SEPARATOR: u8 = b';';
    pub(crate) const JAVA_PROGRAM: &str = "java.exe";

    pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        file.seek_read(buffer, offset)
    }

    pub(crate) fn path_from_bytes(bytes: &[u8]) -> Cow<'_, Path> {
        Cow::Owned(OsStr::new(&*String::from_utf8_lossy(bytes)).into())
    }

    pub(crate) fn is_out_of_descriptors(_: &io::Error) -> bool {
        false
    }

    pub(crate) fn stamp(file: &Metadata) -> Stamp {
        let modified = file.last_write_time().wrapping_mul(100);
        Stamp { len: file.len(), inode: file.creation_time(), modified, status_changed: modified }
    }
}

pub(crate) fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}
