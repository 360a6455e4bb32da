//! What a VM decides for each class.

/// How one class is checked. The default is an untrusted class on the newest release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Options {
    pub(crate) release: u16,
    pub(crate) preview: bool,
    pub(crate) trusted: bool,
}

impl Options {
    /// The newest Java release whose class files this crate knows.
    pub const NEWEST_RELEASE: u16 = 27;

    /// The defaults.
    pub const fn new() -> Self {
        Self { release: Self::NEWEST_RELEASE, preview: false, trusted: false }
    }

    /// Behaves as this Java release: newer class versions are refused. A release past
    /// [the newest](Self::NEWEST_RELEASE) accepts its own versions, under the newest rules.
    pub const fn release(mut self, release: u16) -> Self {
        self.release = release;
        self
    }

    /// Accepts classes that use the preview features of the release, as `--enable-preview` does.
    pub const fn preview(mut self, enabled: bool) -> Self {
        self.preview = enabled;
        self
    }

    /// Checks only the version, and neither format nor bytecode, as VMs treat their boot classes.
    pub const fn trusted(mut self, trusted: bool) -> Self {
        self.trusted = trusted;
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
