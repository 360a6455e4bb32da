//! Where a walk puts its frames.

use crate::{Error, ErrorKind, Frame, Frames};

/// The VM's buffers. A sink takes what its [`Mode`](crate::Mode) needs from each frame.
///
/// Slices of [`Frame`] and of `Option<Frame>` are sinks, as are [`Classes`],
/// [`LiveBuffer`](crate::LiveBuffer) and, with the `alloc` feature, a `Vec` of frames.
///
/// [`Walker::fill_in_frames`](crate::Walker::fill_in_frames) calls it, on the thread that drives the
/// walk. The walker holds no lock and no reference meanwhile, so `put` may block, load classes and
/// collect. It must not advance the cursor, or pop the frames that are being walked.
///
/// ```
/// use vm_stackwalk::{Error, Frame, FrameSink, FrameSlice, FrameView, Frames, WalkOptions, Walker};
///
/// struct Methods<M>(Vec<M>);
///
/// impl<F: Frames> FrameSink<F> for Methods<F::Method> {
///     fn capacity(&self) -> usize {
///         usize::MAX
///     }
///
///     fn put(&mut self, _index: usize, view: FrameView<'_, F>) -> Result<(), Error<F::Error>> {
///         self.0.push(view.into_frame().into_method());
///         Ok(())
///     }
/// }
///
/// let (stack, mut sink) = ([Frame::new("main", 4), Frame::new("work", 17)], Methods(Vec::new()));
/// Walker::new(FrameSlice::new(&stack, |_| ()), WalkOptions::new()).fill_in_frames(&mut sink, 0, 8)?;
/// assert_eq!(sink.0, ["work", "main"]);
/// # Ok::<(), vm_stackwalk::Error>(())
/// ```
pub trait FrameSink<F: Frames> {
    /// The number of slots.
    fn capacity(&self) -> usize;

    /// Fills one slot. This may allocate, collect garbage and fail.
    fn put(&mut self, index: usize, frame: FrameView<'_, F>) -> Result<(), Error<F::Error>>;
}

/// The frame that a sink is given, while the cursor rests on it.
#[derive(Debug)]
pub struct FrameView<'a, F: Frames> {
    pub(crate) cursor: &'a mut F,
    pub(crate) frame: Frame<F::Method>,
    pub(crate) inline_depth: u16,
}

impl<F: Frames> FrameView<'_, F> {
    /// The method and offset.
    pub fn frame(&self) -> &Frame<F::Method> {
        &self.frame
    }

    /// The method and offset, by value.
    pub fn into_frame(self) -> Frame<F::Method> {
        self.frame
    }

    /// The class that declares the method.
    pub fn class(&self) -> F::Class {
        self.cursor.class_of(self.frame.method())
    }

    /// The cursor, for a sink that reaches the VM through it. Do not advance it.
    pub fn cursor(&mut self) -> &mut F {
        self.cursor
    }
}

/// A sink that takes only each frame's class.
#[derive(Debug)]
pub struct Classes<'a, C>(pub &'a mut [C]);

#[inline]
pub(crate) fn store<T, E>(slots: &mut [T], index: usize, value: T) -> Result<(), Error<E>> {
    *slots.get_mut(index).ok_or(Error::new(ErrorKind::BufferTooSmall))? = value;
    Ok(())
}

impl<F: Frames> FrameSink<F> for Classes<'_, F::Class> {
    fn capacity(&self) -> usize {
        self.0.len()
    }

    fn put(&mut self, index: usize, frame: FrameView<'_, F>) -> Result<(), Error<F::Error>> {
        store(self.0, index, frame.class())
    }
}

impl<F: Frames> FrameSink<F> for [Frame<F::Method>] {
    fn capacity(&self) -> usize {
        self.len()
    }

    fn put(&mut self, index: usize, frame: FrameView<'_, F>) -> Result<(), Error<F::Error>> {
        store(self, index, frame.frame)
    }
}

impl<F: Frames> FrameSink<F> for [Option<Frame<F::Method>>] {
    fn capacity(&self) -> usize {
        self.len()
    }

    fn put(&mut self, index: usize, frame: FrameView<'_, F>) -> Result<(), Error<F::Error>> {
        store(self, index, Some(frame.frame))
    }
}

/// Grows as it is filled. The start index must be at most its length.
#[cfg(feature = "alloc")]
impl<F: Frames> FrameSink<F> for alloc::vec::Vec<Frame<F::Method>> {
    fn capacity(&self) -> usize {
        usize::MAX
    }

    fn put(&mut self, index: usize, frame: FrameView<'_, F>) -> Result<(), Error<F::Error>> {
        if index != self.len() {
            return store(self, index, frame.frame);
        }
        self.push(frame.frame);
        Ok(())
    }
}
