//! How entries are opened.

use std::sync::Arc;

use crate::file_pool::FilePool;
use crate::size_limit::SizeLimit;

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

    /// Reads jars as this Java release does: it chooses among the versions in a multi-release jar,
    /// and newer releases refuse more oddities. Default: the release of the
    /// [`ClassPathBuilder`](crate::ClassPathBuilder)'s JDK. With neither, only the base version of
    /// each class is seen, which is the one that runs on every release.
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
