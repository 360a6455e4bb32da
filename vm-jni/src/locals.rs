//! A thread's local references.
//!
//! Goals, in order: a push and a release cost a few plain loads and stores; a loop that deletes
//! what it makes does not grow; nothing outlives its frame. The fields are atomic only so that a
//! collector may read them. The VM's safepoints order that.

use std::collections::BinaryHeap;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::reference::{Ref, RefKind};
use crate::slots::{Slots, lock};

/// A stack of local references, in frames. It serves for a VM's own scoped handles too.
///
/// Only its thread may change it, and only while no collector runs.
///
/// ```
/// # use std::{num::NonZeroUsize, sync::atomic::Ordering::Relaxed};
/// let locals = vm_jni::Locals::new();
/// let mark = locals.mark();
/// let reference = locals.push(NonZeroUsize::new(0x1000).unwrap());
/// locals.visit(|slot| slot.store(0x2000, Relaxed)); // The collector moves the object.
/// assert_eq!(unsafe { reference.get() }, NonZeroUsize::new(0x2000));
/// locals.release(mark);
/// assert!(locals.is_empty());
/// ```
pub struct Locals {
    /// The first position that is not in use.
    top: AtomicUsize,
    /// Where the innermost frame starts.
    base: AtomicUsize,
    /// The number of frames.
    depth: AtomicUsize,
    /// One past the greatest of `holes`, or 0: what the fast paths need of them.
    holes_end: AtomicUsize,
    /// Deleted positions below `top`. Those of the innermost frame are the greatest.
    holes: Mutex<BinaryHeap<usize>>,
    /// The frames of `PushLocalFrame`, with some that a native method left open.
    pushed: Mutex<Vec<Mark>>,
    slots: Slots,
}

/// The start of a frame of [`Locals`].
#[derive(Clone, Copy, Debug)]
#[must_use = "the frame lasts until it is released"]
pub struct Mark {
    top: usize,
    base: usize,
    depth: usize,
}

impl Locals {
    /// An empty stack, which has allocated nothing.
    pub const fn new() -> Self {
        Self {
            top: AtomicUsize::new(0),
            base: AtomicUsize::new(0),
            depth: AtomicUsize::new(0),
            holes_end: AtomicUsize::new(0),
            holes: Mutex::new(BinaryHeap::new()),
            pushed: Mutex::new(Vec::new()),
            slots: Slots::new(),
        }
    }

    /// Makes a reference in the innermost frame.
    #[inline]
    pub fn push(&self, object: NonZeroUsize) -> Ref {
        let mut position = self.top.load(Relaxed);
        if self.holes_end.load(Relaxed) > self.base.load(Relaxed) {
            position = self.change_holes(BinaryHeap::pop).expect("there is a hole");
        } else {
            self.top.store(position + 1, Relaxed);
        }
        let slot = self.slots.at(position);
        slot.store(object.get(), Relaxed);
        Ref::new(slot, RefKind::Local)
    }

    /// Ends a reference, and keeps its slot for the next of its frame. One that is not in this
    /// stack is left alone.
    #[inline]
    pub fn delete(&self, reference: Ref) {
        let top = self.top.load(Relaxed);
        let Some(position) = self.slots.position(reference.slot()) else { return };
        let slot = self.slots.at(position);
        if position >= top || slot.load(Relaxed) == 0 {
            return;
        }
        slot.store(0, Relaxed);
        if position + 1 == top && position >= self.base.load(Relaxed) {
            self.top.store(position, Relaxed);
        } else {
            self.change_holes(|holes| holes.push(position));
        }
    }

    /// Starts a frame.
    #[inline]
    pub fn mark(&self) -> Mark {
        let [top, base, depth] = [&self.top, &self.base, &self.depth].map(|it| it.load(Relaxed));
        self.base.store(top, Relaxed);
        self.depth.store(depth + 1, Relaxed);
        Mark { top, base, depth }
    }

    /// Ends a frame, with all its references and all frames within it. A mark serves once.
    #[inline]
    pub fn release(&self, mark: Mark) {
        // A mark that is out of date must not bring stale slots back.
        let top = mark.top.min(self.top.load(Relaxed));
        self.top.store(top, Relaxed);
        self.base.store(mark.base.min(top), Relaxed);
        self.depth.store(mark.depth, Relaxed);
        if self.holes_end.load(Relaxed) > top {
            self.change_holes(|holes| {
                while holes.peek().is_some_and(|&hole| hole >= top) {
                    holes.pop();
                }
            });
        }
    }

    /// Shows the collector each slot that holds an object. Any thread may call it while the owner
    /// is stopped or in native code, and may write the slots until the owner goes on.
    pub fn visit(&self, visit: impl FnMut(&AtomicUsize)) {
        self.slots.occupied(self.top.load(Relaxed)).for_each(visit);
    }

    /// The number of references in all frames.
    pub fn len(&self) -> usize {
        self.top.load(Relaxed) - lock(&self.holes).len()
    }

    /// Whether there is no reference.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// `PushLocalFrame`.
    pub(crate) fn push_frame(&self) {
        let (mark, mut pushed) = (self.mark(), lock(&self.pushed));
        while pushed.pop_if(|open| open.depth >= mark.depth).is_some() {}
        pushed.push(mark);
    }

    /// `PopLocalFrame`. It does nothing unless the innermost frame is one of `push_frame`.
    pub(crate) fn pop_frame(&self) {
        let (base, depth) = (self.base.load(Relaxed), self.depth.load(Relaxed));
        let mut pushed = lock(&self.pushed);
        while pushed.pop_if(|open| open.depth >= depth).is_some() {}
        if let Some(mark) = pushed.pop_if(|mark| mark.depth + 1 == depth && mark.top == base) {
            self.release(mark);
        }
    }

    #[cold]
    fn change_holes<R>(&self, change: impl FnOnce(&mut BinaryHeap<usize>) -> R) -> R {
        let mut holes = lock(&self.holes);
        let result = change(&mut holes);
        self.holes_end.store(holes.peek().map_or(0, |hole| hole + 1), Relaxed);
        result
    }
}

impl Default for Locals {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Locals {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Locals").field("len", &self.len()).finish_non_exhaustive()
    }
}
