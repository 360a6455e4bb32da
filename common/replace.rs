//! Saving a whole file, so that a full disk or a crash loses nothing that was there.
//!
//! This file is `common/replace.rs`, linked into each crate that saves such files.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Gives `path` these contents, or fails and leaves it as it was.
///
/// They are written beside it and then renamed. Links are followed, and permissions are kept. A
/// device, a pipe or an empty file has nothing to lose, and is written in place: someone may hold
/// it open to read the result.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    // Opening it also honours a file that is read-only, which a rename would not.
    let mut old = match File::options().write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return write_and_rename(path, contents, None);
        }
        opened => opened?,
    };
    let facts = old.metadata()?;
    if facts.is_file() && facts.len() > 0 {
        return write_and_rename(path, contents, Some(facts.permissions()));
    }
    old.write_all(contents).inspect_err(|_| _ = old.set_len(0))
}

fn write_and_rename(path: &Path, contents: &[u8], keep: Option<Permissions>) -> io::Result<()> {
    let target = behind_links(&std::path::absolute(path)?);
    let directory = target.parent().unwrap_or(&target);
    let mut draft = tempfile::Builder::new().make_in(directory, |name| File::create_new(name))?;
    let file = draft.as_file_mut();
    if let Some(permissions) = keep {
        // A file system that refuses has no permissions to keep.
        let _ = file.set_permissions(permissions);
    }
    file.write_all(contents)?;
    // Some file systems tell of a full disk only now.
    file.sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS + 1).last().unwrap_or_default()
}
