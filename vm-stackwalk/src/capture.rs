//! `Throwable.fillInStackTrace`: methods and offsets now, lines later.

use crate::{Error, FrameSink, Frames, MethodFlags, WalkOptions, Walker};

/// How many frames HotSpot keeps for a throwable, unless `-XX:MaxJavaStackTraceDepth` is set.
/// That flag's 0 means no limit, which is `usize::MAX` here.
pub const MAX_TRACE_DEPTH: usize = 1024;

/// Records a new throwable's frames in `sink` from index 0, and returns how many: at most
/// `max_depth`, and at most what the sink holds.
///
/// `is_instance_of` says whether the throwable is an instance of a class. The calls of
/// `fillInStackTrace` and then the constructors of such classes are left out at the top.
/// Reflection frames are kept, and hidden ones only if the VM-wide switch is on.
///
/// ```
/// use vm_stackwalk::{Frame, FrameSlice, MAX_TRACE_DEPTH, MethodFlags, capture, line_number};
///
/// let constructor = Frame::new(("Oops", "<init>"), 1).with_flags(MethodFlags::CONSTRUCTOR);
/// let stack = [Frame::new(("App", "main"), 9), constructor];
/// let cursor = FrameSlice::new(&stack, |method| method.0);
/// let mut trace = [None; 16];
/// let count = capture(cursor, |class| class == "Oops", &mut trace[..], MAX_TRACE_DEPTH)?;
/// assert_eq!(trace[..count], [Some(stack[0])]);
///
/// // Later, if the trace is printed:
/// assert_eq!(line_number([(0, 3), (6, 4)], 9), Some(4));
/// # Ok::<(), vm_stackwalk::Error>(())
/// ```
pub fn capture<F: Frames, S: FrameSink<F> + ?Sized>(
    cursor: F,
    mut is_instance_of: impl FnMut(F::Class) -> bool,
    sink: &mut S,
    max_depth: usize,
) -> Result<usize, Error<F::Error>> {
    let mut walker = Walker::new(cursor, WalkOptions::new().show_reflection(true));
    for own in [MethodFlags::FILLS_IN_STACK_TRACE, MethodFlags::CONSTRUCTOR] {
        walker.drop_while(|cursor, frame| {
            frame.flags().intersects(own) && is_instance_of(cursor.class_of(frame.method()))
        })?;
    }
    let max = max_depth.min(sink.capacity());
    walker.fill_in_frames(sink, 0, max)
}

/// The source line of an offset, given a method's `LineNumberTable` as (start offset, line) pairs
/// in any order. Of entries with one start offset, HotSpot's choice is made.
pub fn line_number(table: impl IntoIterator<Item = (u16, u16)>, offset: u16) -> Option<u16> {
    let mut best = None;
    for (start, line) in table {
        if start == offset {
            return Some(line);
        }
        if start < offset && best.is_none_or(|(best_start, _)| start >= best_start) {
            best = Some((start, line));
        }
    }
    best.map(|(_, line)| line)
}
