//! Files that share a budget of descriptors, and are reopened when they have lost theirs.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use crate::error::At;
use crate::platform::{self, Stamp};
use crate::sync::{ArcSwapOption, Mutex, lock};
use crate::{Error, ErrorKind, Result};

type Descriptor = ArcSwapOption<File>;

#[derive(Debug)]
pub(crate) struct FilePool {
    capacity: usize,
    /// Oldest first. Only opening a file takes this lock.
    open: Mutex<VecDeque<Weak<Descriptor>>>,
}

impl FilePool {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { capacity, open: Mutex::new(VecDeque::new()) }
    }

    fn open(&self, path: &Path) -> io::Result<(File, Stamp)> {
        // Opening a pipe would wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let file = match File::open(path) {
            Err(error) if platform::is_out_of_descriptors(&error) => {
                close_oldest(&mut lock(&self.open), 0);
                File::open(path)?
            }
            opened => opened?,
        };
        let stamp = platform::stamp(&file.metadata()?);
        Ok((file, stamp))
    }

    fn admit(&self, descriptor: &Arc<Descriptor>, file: Arc<File>) {
        let mut open = lock(&self.open);
        if descriptor.swap(Some(file)).is_none() {
            open.push_back(Arc::downgrade(descriptor));
            close_oldest(&mut open, self.capacity);
        }
    }
}

/// A read that is under way keeps its file open until it ends.
fn close_oldest(open: &mut VecDeque<Weak<Descriptor>>, keep: usize) {
    let excess = open.len().saturating_sub(keep);
    open.drain(..excess).filter_map(|weak| weak.upgrade()).for_each(|file| file.store(None));
}

#[derive(Debug)]
pub(crate) struct PooledFile {
    /// Absolute, so that it survives a change of the working directory.
    path: PathBuf,
    pub stamp: Stamp,
    descriptor: Arc<Descriptor>,
    pool: Arc<FilePool>,
}

impl PooledFile {
    pub(crate) fn open(path: &Path, pool: &Arc<FilePool>) -> Result<Self> {
        let (file, stamp) = pool.open(path).at(path)?;
        let descriptor = Arc::new(Descriptor::empty());
        pool.admit(&descriptor, Arc::new(file));
        let path = std::path::absolute(path).at(path)?;
        Ok(Self { path, stamp, descriptor, pool: Arc::clone(pool) })
    }

    /// Fills `buffer` from a range that lay inside the file when it was opened.
    pub(crate) fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        self.with_file(|file| {
            let mut filled = 0;
            while filled < buffer.len() {
                match platform::read_at(file, &mut buffer[filled..], offset + filled as u64) {
                    Ok(0) => return Err(Error::changed(&self.path)),
                    Ok(count) => filled += count,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(Error::io(&self.path, error)),
                }
            }
            Ok(())
        })
    }

    /// Fails if the file may have been written to since it was opened.
    pub(crate) fn check_untouched(&self) -> Result<()> {
        let now = self.with_file(|file| file.metadata().at(&self.path))?;
        if platform::stamp(&now) == self.stamp { Ok(()) } else { Err(Error::changed(&self.path)) }
    }

    pub(crate) fn with_file<T>(&self, action: impl FnOnce(&File) -> Result<T>) -> Result<T> {
        match &*self.descriptor.load() {
            Some(file) => action(file),
            None => action(&*self.reopen()?),
        }
    }

    #[cold]
    fn reopen(&self) -> Result<Arc<File>> {
        let (file, stamp) = match self.pool.open(&self.path).at(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::changed(&self.path)),
            opened => opened,
        }?;
        // A new hard link or mode is no change. Should it hide one, a member's CRC shows that.
        if (Stamp { status_changed: self.stamp.status_changed, ..stamp }) != self.stamp {
            return Err(Error::changed(&self.path));
        }
        let file = Arc::new(file);
        self.pool.admit(&self.descriptor, Arc::clone(&file));
        Ok(file)
    }
}
