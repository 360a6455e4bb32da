//! Watching a walk, for a VM's own log.

use crate::Frame;

/// One thing that a walk did.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<'a, M> {
    /// A batch begins. It names no frame, since the one last returned may be stale by now.
    #[non_exhaustive]
    Batch {
        /// The first index to fill.
        start: usize,
        /// The most frames to fill.
        max: usize,
    },
    /// A frame is about to be returned.
    Shown(&'a Frame<M>),
    /// A frame is filtered out or skipped.
    Dropped(&'a Frame<M>),
}

/// Watches a walk. Closures are observers, and so is `()`, which costs nothing.
///
/// The walker calls it on the thread that drives the walk, with no lock of ours. It may block, but
/// must not load a class or collect: the walker holds the frame meanwhile.
///
/// ```
/// use vm_stackwalk::{Event, Frame, FrameSlice, WalkOptions, Walker};
///
/// let (stack, mut dropped) = ([Frame::new("main", 4), Frame::new("work", 17)], Vec::new());
/// let log = |event: Event<'_, &'static str>| {
///     if let Event::Dropped(frame) = event {
///         dropped.push(*frame.method());
///     }
/// };
/// let walker = Walker::new(FrameSlice::new(&stack, |_| ()), WalkOptions::new().skip(1));
/// walker.with_observer(log).next_frame()?;
/// assert_eq!(dropped, ["work"]);
/// # Ok::<(), vm_stackwalk::Error>(())
/// ```
pub trait Observer<M> {
    /// Takes note of an event.
    fn observe(&mut self, event: Event<'_, M>);
}

impl<M> Observer<M> for () {
    #[inline]
    fn observe(&mut self, _: Event<'_, M>) {}
}

impl<M, F: FnMut(Event<'_, M>)> Observer<M> for F {
    fn observe(&mut self, event: Event<'_, M>) {
        self(event);
    }
}
