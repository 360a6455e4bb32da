//! What the VM supplies: a cursor over its own frames.

use core::convert::Infallible;

use crate::Frame;

/// A cursor over one thread's stack, from the newest frame to the oldest.
///
/// It starts before the first frame. A walk asks about a frame only after
/// [`advance`](Self::advance) has answered [`Step::Java`] for it, and does not advance again after
/// [`Step::Bottom`], [`Step::Unwalkable`] or an error.
///
/// A [`Walker`](crate::Walker) calls it, on the thread that drives the walk and with no lock of ours.
/// If the stack is another thread's, the VM keeps that thread stopped meanwhile. The methods may block
/// and `advance` may fail, but they must not load a class, collect or change the stack. A
/// [sink](crate::FrameSink) may collect between two calls, so the cursor must stay valid through that.
/// In a signal handler it must also take no lock and allocate nothing.
///
/// ```
/// use vm_stackwalk::{Frame, Frames, Step, WalkOptions, Walker};
///
/// /// Over an interpreter's methods and offsets, the newest last.
/// struct Cursor<'a> {
///     stack: &'a [(&'static str, u16)],
///     at: usize,
/// }
///
/// impl Frames for Cursor<'_> {
///     type Method = &'static str;
///     type Class = ();
///     type Error = core::convert::Infallible;
///
///     fn advance(&mut self) -> Result<Step, Self::Error> {
///         let Some(older) = self.at.checked_sub(1) else { return Ok(Step::Bottom) };
///         self.at = older;
///         Ok(Step::Java)
///     }
///
///     fn frame(&self, _inline_depth: u16) -> Frame<&'static str> {
///         let (method, offset) = self.stack[self.at];
///         Frame::new(method, offset)
///     }
///
///     fn class_of(&self, _: &&'static str) {}
/// }
///
/// let cursor = Cursor { stack: &[("main", 4), ("work", 17)], at: 2 };
/// let top = Walker::new(cursor, WalkOptions::new()).next_frame()?;
/// assert_eq!(top, Some(Frame::new("work", 17)));
/// # Ok::<(), vm_stackwalk::Error>(())
/// ```
pub trait Frames {
    /// The VM's handle on a method.
    type Method;
    /// The VM's handle on a class.
    type Class;
    /// The VM's failure, which a walk hands back untouched.
    type Error;

    /// Moves to the next physical frame.
    fn advance(&mut self) -> Result<Step, Self::Error>;

    /// The current frame's method and offset.
    ///
    /// `inline_depth` is 0 for the frame's own method, 1 for the method inlined into that at the
    /// current place, and so on up to [`inlined_methods`](Self::inlined_methods).
    fn frame(&self, inline_depth: u16) -> Frame<Self::Method>;

    /// The class that declares `method`.
    fn class_of(&self, method: &Self::Method) -> Self::Class;

    /// How many inlined methods are active in the current frame.
    fn inlined_methods(&self) -> u16 {
        0
    }

    /// The VM-wide switch `-XX:+ShowHiddenFrames`. A walk asks once, when it starts.
    fn shows_hidden_frames(&self) -> bool {
        false
    }
}

/// Where [`Frames::advance`] has arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// At the frame of a Java method, which may be native.
    Java,
    /// At a frame without a method, such as a stub. Walks pass over it.
    Stub,
    /// Past the oldest frame of a continuation. The next step leads to its parent or carrier.
    ContinuationEnd,
    /// At a frame that cannot be decoded, as when a signal arrives in a prologue.
    Unwalkable,
    /// Past the oldest frame.
    Bottom,
}

/// A ready cursor over a slice of frames, whose newest frame is its last.
#[derive(Clone, Debug)]
pub struct FrameSlice<'a, M, C> {
    older: &'a [Frame<M>],
    current: Option<&'a Frame<M>>,
    class_of: fn(&M) -> C,
}

impl<'a, M, C> FrameSlice<'a, M, C> {
    /// A cursor before the last of `frames`.
    pub fn new(frames: &'a [Frame<M>], class_of: fn(&M) -> C) -> Self {
        Self { older: frames, current: None, class_of }
    }
}

impl<M: Clone, C> Frames for FrameSlice<'_, M, C> {
    type Method = M;
    type Class = C;
    type Error = Infallible;

    fn advance(&mut self) -> Result<Step, Infallible> {
        let Some(next) = self.older.split_off_last() else { return Ok(Step::Bottom) };
        self.current = Some(next);
        Ok(Step::Java)
    }

    /// # Panics
    /// If the cursor has not arrived at a frame yet. No walk asks that early.
    #[expect(clippy::expect_used, reason = "a walk advances first")]
    fn frame(&self, _inline_depth: u16) -> Frame<M> {
        self.current.expect("the cursor is before the first frame").clone()
    }

    fn class_of(&self, method: &M) -> C {
        (self.class_of)(method)
    }
}
