//! Where a path leads, and how a file there is replaced in one step.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use same_file::Handle;
use tempfile::NamedTempFile;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) enum Place {
    StandardOutput,
    /// A pipe, a device, or a descriptor that the shell has opened. It is only added to.
    Stream,
    /// A regular file, or none yet. No link is left in the last part of the path.
    File(PathBuf),
}

impl Place {
    pub(super) fn of(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self::StandardOutput);
        }
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            return Ok(Self::Stream);
        }
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let directory = directory_of(&path).canonicalize()?;
            if directory.starts_with("/proc") || directory == Path::new("/dev/fd") {
                // Opened anew, it would have a position of its own, and the two would collide.
                let is_ours = Handle::from_path(&path).ok() == Handle::stdout().ok();
                return Ok(if is_ours { Self::StandardOutput } else { Self::Stream });
            }
            let Ok(target) = path.read_link() else { return Ok(Self::File(path)) };
            path = directory.join(target);
        }
        bail!("too many levels of symbolic links")
    }
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|it| *it != "").unwrap_or(Path::new("."))
}

pub(super) fn open_stream(path: &Path) -> io::Result<File> {
    File::options().append(true).open(path)
}

/// An empty file beside `target`, with its owner and permissions. It goes when it is dropped.
pub(super) fn draft(target: &Path) -> Result<NamedTempFile> {
    // A rename would not ask whether the old file may be written.
    let old = match File::options().write(true).open(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        old => Some(old?.metadata()?),
    };
    // Hidden, so that no wildcard of the shell finds it.
    let mut draft = tempfile::Builder::new();
    let draft = draft.prefix(".jvmkit-").make_in(directory_of(target), |it| File::create_new(it));
    let draft = draft.context("cannot create a file in its directory")?;
    if let Some(old) = old {
        keep_owner(draft.as_file(), &old);
        fs::set_permissions(draft.path(), old.permissions())?;
    }
    Ok(draft)
}

/// As far as this user may give a file away.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(old.gid()));
    let _ = fchown(file, Some(old.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
