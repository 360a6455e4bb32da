#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![no_std]
#![forbid(unsafe_code)]
// What could panic stays out, for the sake of signal handlers.
#![deny(clippy::arithmetic_side_effects, clippy::indexing_slicing)]
#![deny(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

#[cfg(feature = "alloc")]
extern crate alloc;

// Lowest first; a module imports only from those before it. What the VM supplies, then the walk,
// then what is built on walks, then text.
mod escape;
mod error;
mod frame;
mod cursor;
mod sink;
mod live;
mod observer;
mod options;
mod walker;
mod iter;
mod parked;
mod caller;
mod capture;
mod text;

pub use caller::caller_class;
pub use capture::{MAX_TRACE_DEPTH, capture, line_number};
pub use cursor::{FrameSlice, Frames, Step};
pub use error::{Error, ErrorKind};
pub use frame::{Frame, MethodFlags};
pub use iter::Iter;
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
