//! Which frames a walk returns, and what the JDK's mode bits mean.

use crate::MethodFlags;

const CLASSES_ONLY_BIT: u64 = 0x2;
const SHOW_HIDDEN_BIT: u64 = 0x20;
const LIVE_FRAMES_BIT: u64 = 0x100;

/// Which frames a walk returns. The default is that of `StackWalker.getInstance()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct WalkOptions {
    show_hidden: bool,
    show_reflection: bool,
    pub(crate) cross_continuations: bool,
    pub(crate) skip: usize,
    pub(crate) limit: Option<usize>,
}

impl WalkOptions {
    /// Every frame of the current continuation, apart from hidden and reflection frames.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the JDK's own `StackStreamFactory` asks for with this `mode`. Reflection frames are
    /// shown, as that class drops them itself.
    pub fn from_mode_bits(mode: u64) -> Self {
        Self::new().show_reflection(true).show_hidden(mode & SHOW_HIDDEN_BIT != 0)
    }

    /// `SHOW_HIDDEN_FRAMES`, which also shows reflection frames.
    pub const fn show_hidden(self, show_hidden: bool) -> Self {
        Self { show_hidden, ..self }
    }

    /// `SHOW_REFLECT_FRAMES`.
    pub const fn show_reflection(self, show_reflection: bool) -> Self {
        Self { show_reflection, ..self }
    }

    /// Goes on into parent continuations and the carrier thread without stopping.
    pub const fn cross_continuations(self, cross_continuations: bool) -> Self {
        Self { cross_continuations, ..self }
    }

    /// Leaves out the first `frames` of those that would be shown.
    pub const fn skip(self, frames: usize) -> Self {
        Self { skip: frames, ..self }
    }

    /// Ends the walk after returning this many frames.
    pub const fn limit(self, frames: usize) -> Self {
        Self { limit: Some(frames), ..self }
    }

    /// A frame with any of these flags is left out.
    #[inline]
    pub(crate) fn unwanted(&self, vm_shows_hidden: bool) -> MethodFlags {
        let unless = |shown, flag| if shown || self.show_hidden { MethodFlags::NONE } else { flag };
        unless(vm_shows_hidden, MethodFlags::HIDDEN)
            | unless(self.show_reflection, MethodFlags::REFLECTION)
    }
}

/// How much the JDK wants to know about each frame, and so which sink to fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Only the class, as in [`Classes`](crate::Classes).
    Classes,
    /// The method and offset, as in a slice of [`Frame`](crate::Frame).
    Methods,
    /// Also locals, operands and monitors, as in [`LiveBuffer`](crate::LiveBuffer).
    Live,
}

impl Mode {
    /// Decodes the `mode` argument of `StackStreamFactory`'s native methods.
    pub const fn from_mode_bits(mode: u64) -> Self {
        match (mode & LIVE_FRAMES_BIT != 0, mode & CLASSES_ONLY_BIT != 0) {
            (true, _) => Self::Live,
            (false, true) => Self::Classes,
            (false, false) => Self::Methods,
        }
    }
}
