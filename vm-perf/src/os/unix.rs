//! The file `<tmp>/hsperfdata_<user>/<pid>`, made with the care that a shared `/tmp` needs.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, OsString};
use std::fs::{DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Once, Weak};
use std::time::Duration;
use std::{process, ptr, slice, thread};

use memmap2::MmapRaw;
use rustix::fs::{AtFlags, Dir, Mode, OFlags};
use rustix::process::{Pid, geteuid, test_kill_process};

use super::places::DIRECTORY_PREFIX;
use crate::format::WORD;
use crate::region::Words;
use crate::sync::lock;
use crate::{Error, ErrorKind};

const WRITABLE_BY_OTHERS: u32 = 0o022;

/// The file's name in its directory. Dropping it removes the name; the mapping lives on.
pub(crate) struct PublishedFile {
    /// Held open, so that swapping the directory for a link changes nothing.
    directory: File,
    path: PathBuf,
    pid: u32,
    removed: AtomicBool,
}

impl PublishedFile {
    /// Creates, locks and maps a file of at least `len` zero bytes.
    pub fn create(temp_dir: &Path, len: usize) -> Result<(Arc<Self>, Words), Error> {
        let mut name = OsString::from(DIRECTORY_PREFIX);
        name.push(user_name());
        let directory_path = temp_dir.join(name);
        let directory = open_directory(&directory_path).map_err(|e| e.in_file(&directory_path))?;
        remove_stale_files(&directory);

        let pid = process::id();
        let path = directory_path.join(pid.to_string());
        let file = open_locked(&directory, &path, pid).map_err(|e| e.in_file(&path))?;
        // The file is ours from here on, and a failure removes it.
        let published = Self { directory, path, pid, removed: AtomicBool::new(false) };
        let mapping = Mapping::new(file, len).map_err(|e| io_error(e).in_file(&published.path))?;
        Ok((Arc::new(published), Words::new(Arc::new(mapping))))
    }

    pub fn path(&self) -> Option<&Path> {
        (!self.removed.load(Relaxed)).then_some(&self.path)
    }

    pub fn remove(&self) {
        // A forked child leaves its parent's file alone.
        if process::id() == self.pid && !self.removed.swap(true, Relaxed) {
            // If this fails, the next JVM that starts clears the file away.
            let _ = rustix::fs::unlinkat(&self.directory, self.pid.to_string(), AtFlags::empty());
        }
    }

    pub fn remove_at_exit(self: &Arc<Self>) {
        // `atexit` passes no argument, so this list has to be a static.
        static FILES: Mutex<Vec<Weak<PublishedFile>>> = Mutex::new(Vec::new());
        static HOOK: Once = Once::new();

        extern "C" fn remove_all() {
            // A child that was forked while the lock was held must not wait for it.
            if let Ok(files) = FILES.try_lock() {
                files.iter().filter_map(Weak::upgrade).for_each(|file| file.remove());
            }
        }

        let mut files = lock(&FILES);
        files.retain(|file| file.strong_count() > 0);
        files.push(Arc::downgrade(self));
        // SAFETY: `remove_all` may run at any time, and does not unwind.
        HOOK.call_once(|| _ = unsafe { libc::atexit(remove_all) });
    }
}

impl Drop for PublishedFile {
    fn drop(&mut self) {
        self.remove();
    }
}

fn io_error(cause: impl Into<io::Error>) -> Error {
    Error::io("publish counters in", cause)
}

fn unsafe_path(why: &str) -> Error {
    Error::new(ErrorKind::UnsafePath, format_args!("not safe for publishing counters: {why}"))
}

/// Systems differ in the error by which they refuse to follow a link.
fn open_error(path: &Path, cause: rustix::io::Errno) -> Error {
    if path.is_symlink() { unsafe_path("it is a symbolic link") } else { io_error(cause) }
}

fn open_directory(path: &Path) -> Result<File, Error> {
    match DirBuilder::new().mode(0o755).create(path) {
        Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => return Err(io_error(cause)),
        _ => {}
    }
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let directory = rustix::fs::open(path, flags, Mode::empty());
    let directory = File::from(directory.map_err(|cause| open_error(path, cause))?);
    let facts = directory.metadata().map_err(io_error)?;
    if facts.mode() & WRITABLE_BY_OTHERS != 0 {
        return Err(unsafe_path("other users may write to it"));
    }
    if !geteuid().is_root() && facts.uid() != geteuid().as_raw() {
        return Err(unsafe_path("it belongs to another user"));
    }
    Ok(directory)
}

/// Clears away what killed VMs have left, as each starting HotSpot does. Unlike HotSpot, we leave
/// what is not named by a number.
fn remove_stale_files(directory: &File) {
    for entry in Dir::read_from(directory).into_iter().flatten().map_while(Result::ok) {
        let pid = entry.file_name().to_str().ok().and_then(|name| name.parse().ok());
        // Older JVMs take no lock. An id that we may not signal has passed to another user.
        let is_gone = |pid| test_kill_process(pid).is_err();
        if pid.filter(|&pid| pid > 0).and_then(Pid::from_raw).is_some_and(is_gone) {
            // What cannot be removed does no harm.
            let _ = remove_unless_locked(directory, entry.file_name());
        }
    }
}

/// A VM in another pid namespace seems gone, but holds its lock.
fn remove_unless_locked(directory: &File, name: &CStr) -> io::Result<()> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::openat(directory, name, flags, Mode::empty())?);
    file.try_lock()?;
    // If another VM has removed it just now, the name may be that of a new file.
    let facts = file.metadata()?;
    if facts.is_file() && facts.nlink() == 1 {
        rustix::fs::unlinkat(directory, name, AtFlags::empty())?;
    }
    Ok(())
}

/// A VM in another pid namespace may clear our file away between its making and its locking.
fn open_locked(directory: &File, path: &Path, pid: u32) -> Result<File, Error> {
    const ATTEMPTS: usize = 3;
    for _ in 0..ATTEMPTS {
        let file = open_own_file(directory, path, pid)?;
        match file.try_lock() {
            Ok(()) if file.metadata().map_err(io_error)?.nlink() > 0 => return Ok(file),
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
            Err(TryLockError::Error(cause)) => return Err(io_error(cause)),
        }
    }
    Err(Error::new(ErrorKind::Locked, "another VM publishes under this process id"))
}

/// Opens without truncating: the file may belong to a process in another pid namespace.
fn open_own_file(directory: &File, path: &Path, pid: u32) -> Result<File, Error> {
    let flags = OFlags::RDWR | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let file = rustix::fs::openat(directory, pid.to_string(), flags, Mode::RUSR | Mode::WUSR);
    let file = File::from(file.map_err(|cause| open_error(path, cause))?);
    let facts = file.metadata().map_err(io_error)?;
    if !facts.is_file() || facts.nlink() > 1 {
        return Err(unsafe_path("it is not a plain file with a single name"));
    }
    if facts.uid() != geteuid().as_raw() {
        return Err(unsafe_path("it belongs to another user"));
    }
    Ok(file)
}

/// The effective user's name. The tools accept any name, so the id will do where there is none.
fn user_name() -> OsString {
    let uid = geteuid().as_raw();
    let mut record = MaybeUninit::uninit();
    let mut strings = vec![0; 16 << 10];
    let mut found = ptr::null_mut();
    // SAFETY: each pointer is to a live buffer of the stated size.
    unsafe {
        libc::getpwuid_r(uid, record.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found);
    }
    if found.is_null() {
        return uid.to_string().into();
    }
    // SAFETY: `found` points to `record`, now filled in, whose name is a C string in `strings`.
    OsStr::from_bytes(unsafe { CStr::from_ptr((*found).pw_name) }.to_bytes()).to_owned()
}

struct Mapping {
    map: MmapRaw,
    /// Holds the lock.
    _file: File,
}

impl Mapping {
    fn new(mut file: File, len: usize) -> io::Result<Self> {
        file.set_permissions(Permissions::from_mode(0o600))?;
        file.set_len(0)?;
        // Writing every page finds a full disk now, where a sparse file would raise SIGBUS later.
        file.write_all(&vec![0; len.max(1).next_multiple_of(rustix::param::page_size())])?;
        Ok(Self { map: MmapRaw::map_raw(&file)?, _file: file })
    }
}

impl Deref for Mapping {
    type Target = [AtomicU64];

    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, writable and lives as long as `self`. Any bits are
        // a valid atomic, which may also change under a shared reference. Only our own user can
        // shorten the file, and JVMs leave a locked one alone.
        unsafe { slice::from_raw_parts(self.map.as_mut_ptr().cast(), self.map.len() / WORD) }
    }
}
