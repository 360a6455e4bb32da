#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]

// Lowest first. The vocabulary and the VM's trait:
mod escape;
mod sync;
mod error;
mod timeout;
mod status;
mod header;
mod vm;
// What threads share, and the protocols on it:
mod counters;
mod bell;
mod words;
mod handle;
mod safepoint;
mod monitor;
mod table;
mod threads;
// What a thread does:
mod thread;
mod parking;
mod locking;
mod waiting;
mod attachment;
// What is done to threads:
mod world;
mod deadlock;
mod report;
// A ready VM.
pub mod simple;

pub use self::attachment::Attachment;
pub use self::deadlock::{Awaited, Deadlock, Link};
pub use self::error::{Error, ErrorKind};
pub use self::handle::Handle;
pub use self::header::{Header, Layout};
pub use self::report::{Describe, write_deadlocks};
pub use self::status::{State, Status};
pub use self::thread::{Native, Thread};
pub use self::threads::Threads;
pub use self::timeout::Timeout;
pub use self::vm::{Heap, Root, Vm};
pub use self::words::Words;
pub use self::world::{Paused, Usage, World};
