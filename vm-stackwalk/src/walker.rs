//! The walk itself: expanding inlined methods, filtering, and filling batches.
//!
//! All that a walk remembers about its place is how many methods of the current physical frame it
//! has yet to pass. It advances only when it needs a frame and that number is zero. So the end of
//! a batch is no special case, and cannot lose or repeat a frame.

use crate::{
    Error, ErrorKind, Event, Frame, FrameSink, FrameView, Frames, MethodFlags, Observer, Step,
    WalkOptions,
};

/// Why a walk returns no more frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The stack has ended.
    Bottom,
    /// [`WalkOptions::limit`] is reached.
    Limit,
    /// The continuation has ended. [`Walker::cross_continuation`] goes on.
    ContinuationEnd,
    /// The cursor failed or met a frame that it cannot decode.
    Unwalkable,
}

/// A walk over one stack. Between calls it holds only the cursor and a few numbers.
///
/// Take frames in batches with [`fill_in_frames`](Self::fill_in_frames), one by one with
/// [`next_frame`](Self::next_frame), or with a `for` loop.
///
/// ```
/// use vm_stackwalk::{Frame, FrameSlice, WalkOptions, Walker};
///
/// let stack = ["main", "run", "work", "log"].map(|method| Frame::new(method, 0));
/// let options = WalkOptions::new().skip(1).limit(2);
/// let mut methods = Vec::new();
/// for frame in Walker::new(FrameSlice::new(&stack, |_| ()), options) {
///     methods.push(frame?.into_method());
/// }
/// assert_eq!(methods, ["work", "run"]);
/// # Ok::<(), vm_stackwalk::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Walker<F, O = ()> {
    cursor: F,
    observer: O,
    unwanted: MethodFlags,
    cross_continuations: bool,
    /// The methods of the current physical frame that are neither returned nor dropped yet.
    pending: u32,
    to_skip: usize,
    to_return: usize,
    stop: Option<Stop>,
}

impl<F, O> Walker<F, O> {
    /// Changes how the walk holds its place, and keeps everything else.
    ///
    /// A cursor that borrows the stack cannot be [parked](crate::ParkedWalks) while Java code
    /// runs. Turn it into a position for that time, and back into a cursor on the same frame.
    pub fn map_cursor<G>(self, change: impl FnOnce(F) -> G) -> Walker<G, O> {
        Walker {
            cursor: change(self.cursor),
            observer: self.observer,
            unwanted: self.unwanted,
            cross_continuations: self.cross_continuations,
            pending: self.pending,
            to_skip: self.to_skip,
            to_return: self.to_return,
            stop: self.stop,
        }
    }
}

impl<F: Frames> Walker<F> {
    /// Starts a walk. The cursor does not move until a frame is asked for.
    #[inline]
    pub fn new(cursor: F, options: WalkOptions) -> Self {
        Self {
            unwanted: options.unwanted(cursor.shows_hidden_frames()),
            cross_continuations: options.cross_continuations,
            pending: 0,
            to_skip: options.skip,
            to_return: options.limit.unwrap_or(usize::MAX),
            stop: None,
            observer: (),
            cursor,
        }
    }

    /// Tells `observer` about each batch and frame.
    pub fn with_observer<O: Observer<F::Method>>(self, observer: O) -> Walker<F, O> {
        let Self {
            cursor, unwanted, cross_continuations, pending, to_skip, to_return, stop, ..
        } = self;
        Walker {
            cursor,
            observer,
            unwanted,
            cross_continuations,
            pending,
            to_skip,
            to_return,
            stop,
        }
    }
}

impl<F: Frames, O: Observer<F::Method>> Walker<F, O> {
    /// Puts up to `max` frames into `sink` from index `start` on, and returns how many. Fewer
    /// than `max` means that the walk has come to a [`stop`](Self::stop).
    ///
    /// A full batch leaves the cursor on its last frame.
    ///
    /// # Errors
    ///
    /// If the sink has fewer than `start + max` slots, nothing happens. After any other error,
    /// [`Error::filled`] is the count. A frame that the sink refused is the first of the next batch.
    #[inline]
    pub fn fill_in_frames<S: FrameSink<F> + ?Sized>(
        &mut self,
        sink: &mut S,
        start: usize,
        max: usize,
    ) -> Result<usize, Error<F::Error>> {
        self.observer.observe(Event::Batch { start, max });
        if start.checked_add(max).is_none_or(|end| end > sink.capacity()) {
            return Err(Error::new(ErrorKind::BufferTooSmall));
        }
        let wanted = max.min(self.to_return);
        let mut filled = 0;
        let result = self.fill(sink, start, wanted, &mut filled);
        self.to_return = self.to_return.saturating_sub(filled);
        result.map(|()| filled).map_err(|error| error.after(filled))
    }

    #[inline(always)]
    fn fill<S: FrameSink<F> + ?Sized>(
        &mut self,
        sink: &mut S,
        start: usize,
        wanted: usize,
        filled: &mut usize,
    ) -> Result<(), Error<F::Error>> {
        if wanted == 0 || !self.prepare()? {
            return Ok(());
        }
        while *filled < wanted {
            let Some(frame) = self.peek_shown()? else { break };
            self.observer.observe(Event::Shown(&frame));
            let inline_depth = self.inline_depth();
            let view = FrameView { cursor: &mut self.cursor, frame, inline_depth };
            sink.put(start.wrapping_add(*filled), view)?;
            self.pass();
            *filled = filled.wrapping_add(1);
        }
        Ok(())
    }

    /// The next frame, or `None` at a [`stop`](Self::stop).
    #[inline]
    pub fn next_frame(&mut self) -> Result<Option<Frame<F::Method>>, Error<F::Error>> {
        let mut batch = [None];
        self.fill_in_frames(&mut batch[..], 0, 1)?;
        let [frame] = batch;
        Ok(frame)
    }

    /// Drops frames, shown or not, as long as `condition` holds: those of `StackWalker` itself,
    /// for instance. They count neither as skipped nor against the limit.
    pub fn drop_while(
        &mut self,
        mut condition: impl FnMut(&F, &Frame<F::Method>) -> bool,
    ) -> Result<(), Error<F::Error>> {
        while self.may_move()?
            && let Some(frame) = self.peek()?
            && condition(&self.cursor, &frame)
        {
            self.drop_frame(&frame);
        }
        Ok(())
    }

    /// Why there are no more frames. `None` until the walk has found that out.
    pub fn stop(&self) -> Option<Stop> {
        if self.to_return == 0 { Some(Stop::Limit) } else { self.stop }
    }

    /// Goes on past [`Stop::ContinuationEnd`]. Returns whether the walk had stopped there.
    pub fn cross_continuation(&mut self) -> bool {
        self.stop.take_if(|stop| *stop == Stop::ContinuationEnd).is_some()
    }

    /// The cursor.
    pub fn cursor(&self) -> &F {
        &self.cursor
    }

    /// The cursor, for instance to update it after a collection. Do not advance it.
    pub fn cursor_mut(&mut self) -> &mut F {
        &mut self.cursor
    }

    #[inline]
    fn may_move(&self) -> Result<bool, Error<F::Error>> {
        match self.stop {
            Some(Stop::Unwalkable) => Err(Error::new(ErrorKind::Unwalkable)),
            stop => Ok(stop.is_none()),
        }
    }

    /// Does what is left of the skipping, and returns whether frames may follow.
    #[inline]
    fn prepare(&mut self) -> Result<bool, Error<F::Error>> {
        while self.may_move()? {
            let Some(rest) = self.to_skip.checked_sub(1) else { return Ok(true) };
            if let Some(frame) = self.peek_shown()? {
                self.drop_frame(&frame);
                self.to_skip = rest;
            }
        }
        Ok(false)
    }

    /// Finds the next frame that the filter lets through, and stays on it.
    #[inline(always)]
    fn peek_shown(&mut self) -> Result<Option<Frame<F::Method>>, Error<F::Error>> {
        while let Some(frame) = self.peek()? {
            if !frame.flags().intersects(self.unwanted) {
                return Ok(Some(frame));
            }
            self.drop_frame(&frame);
        }
        Ok(None)
    }

    /// Finds the next frame, and stays on it. The walk must not have stopped.
    #[inline(always)]
    fn peek(&mut self) -> Result<Option<Frame<F::Method>>, Error<F::Error>> {
        while self.pending == 0 {
            let step = self.cursor.advance().inspect_err(|_| self.stop = Some(Stop::Unwalkable))?;
            let stop = match step {
                Step::Java => {
                    self.pending = u32::from(self.cursor.inlined_methods()).wrapping_add(1);
                    break;
                }
                Step::Stub => continue,
                Step::ContinuationEnd if self.cross_continuations => continue,
                Step::ContinuationEnd => Stop::ContinuationEnd,
                Step::Unwalkable => Stop::Unwalkable,
                Step::Bottom => Stop::Bottom,
            };
            self.stop = Some(stop);
            return self.may_move().map(|_| None);
        }
        Ok(Some(self.cursor.frame(self.inline_depth())))
    }

    /// The innermost method comes first, so the depth counts down with what is pending.
    #[inline]
    fn inline_depth(&self) -> u16 {
        self.pending.wrapping_sub(1) as u16
    }

    #[inline]
    fn pass(&mut self) {
        self.pending = self.pending.wrapping_sub(1);
    }

    #[inline]
    fn drop_frame(&mut self, frame: &Frame<F::Method>) {
        self.observer.observe(Event::Dropped(frame));
        self.pass();
    }
}
