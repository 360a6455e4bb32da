//! How entries are opened.

use std::path::PathBuf;
use std::sync::Arc;

use crate::jar::FilePool;
use crate::{Error, ErrorKind, Result};

/// How entries are opened. Clones share one budget of open files.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) release: Option<u16>,
    pub(crate) manifests: bool,
    pub(crate) size_limit: SizeLimit,
    pub(crate) files: Arc<FilePool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            release: None,
            manifests: true,
            size_limit: SizeLimit(512 << 20),
            files: Arc::new(FilePool::new(128)),
        }
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses among the versions in multi-release jars as this Java release does. Default: the
    /// release of the [`ClassPathBuilder`](crate::ClassPathBuilder)'s JDK, or else the newest
    /// version in each jar.
    #[must_use]
    pub fn release(mut self, release: u16) -> Self {
        self.release = Some(release);
        self
    }

    /// With `false`, ignores `Class-Path` and `Multi-Release`, as the boot loader does.
    #[must_use]
    pub fn manifests(mut self, read: bool) -> Self {
        self.manifests = read;
        self
    }

    /// Refuses to read a class, resource or nested jar that is larger. Default: 512 MiB.
    #[must_use]
    pub fn max_member_size(mut self, bytes: u32) -> Self {
        self.size_limit = SizeLimit(bytes);
        self
    }

    /// Keeps at most this many jars open; the others are reopened when read. Default: 128.
    #[must_use]
    pub fn max_open_files(mut self, count: usize) -> Self {
        self.files = Arc::new(FilePool::new(count));
        self
    }
}

/// The most bytes that one read may return.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeLimit(pub u32);

impl SizeLimit {
    /// `size` as a length that may be allocated.
    pub(crate) fn admit(self, size: u64, path: impl FnOnce() -> PathBuf) -> Result<usize> {
        if size <= u64::from(self.0) {
            return Ok(size as usize);
        }
        let message = format!("its {size} bytes are past the limit of {}", self.0);
        Err(Error::new(ErrorKind::TooLarge, path(), message))
    }
}
