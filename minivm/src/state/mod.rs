//! What each thread has: its stack, its handles and its exception.

// Lowest first: the parts of a thread, the thread, its uses, and the calls back up.
mod locks;
mod stack;
mod handle;
mod measures;
mod thread;
mod binding;
mod holding;
mod upcalls;

pub use self::binding::Monitored;
pub use self::handle::{Handle, Value};
pub use self::locks::{HeldLocks, Holder};
pub use self::measures::Measures;
pub use self::stack::{Activity, Frame, Registers};
pub use self::thread::{
    Attachment, JAVA_VM, Result, Thread, ThreadData, ThreadHandle, Thrown, World, java_vm, threads,
};
pub use self::upcalls::{Builtin, Shortcut, Upcalls};
