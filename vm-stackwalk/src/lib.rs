#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
// What could panic stays out, for the sake of signal handlers.
#![deny(clippy::arithmetic_side_effects, clippy::indexing_slicing)]
#![deny(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod caller;
mod capture;
mod cursor;
mod error;
mod escape;
mod frame;
mod iter;
mod live;
mod observer;
mod options;
mod parked;
mod sink;
mod text;
mod walker;

pub use caller::caller_class;
pub use capture::{MAX_TRACE_DEPTH, capture, line_number};
pub use cursor::{FrameSlice, Frames, Step};
pub use error::{Error, ErrorKind};
pub use frame::{Frame, MethodFlags};
pub use iter::{BatchSizes, Iter};
pub use live::{LiveBuffer, LiveFrame, LiveFrames, LivePart};
pub use observer::{Event, Observer};
pub use options::{Mode, WalkOptions};
pub use parked::{ParkedWalks, Token};
pub use sink::{Classes, FrameSink, FrameView};
pub use text::{
    DumpStyle, LockObject, StackTraceElement, ThreadDump, ThreadInfo, ThreadStack, ThreadState,
};
#[cfg(feature = "alloc")]
pub use text::{ThrowableGraph, ThrowableId, Throwables, print_stack_trace};
pub use walker::{Stop, Walker};
