//! The part of a VM's thread that compiled code reads.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

/// What compiled code knows of its thread.
///
/// Its address stays in a register (`r15`, `x21`) while compiled code runs.
#[derive(Debug)]
#[repr(C)]
pub struct Thread {
    /// The prologues expect this first.
    stack_limit: AtomicUsize,
    poll: AtomicU32,
}

impl Thread {
    pub(crate) const POLL: i32 = offset_of!(Self, poll) as i32;

    /// A method whose frame would reach below the address `stack_limit` is not entered:
    /// [`Helper::ThrowStackOverflow`](crate::Helper::ThrowStackOverflow) is called in its place.
    /// Helpers run below the limit, so the stack needs room for them there.
    pub fn new(stack_limit: usize) -> Self {
        Self { stack_limit: AtomicUsize::new(stack_limit), poll: AtomicU32::new(0) }
    }

    /// The lowest address of a compiled frame.
    pub fn stack_limit(&self) -> usize {
        self.stack_limit.load(Ordering::Relaxed)
    }

    /// Moves the limit, as a VM does while it makes a `StackOverflowError`.
    pub fn set_stack_limit(&self, address: usize) {
        self.stack_limit.store(address, Ordering::Relaxed);
    }

    /// Makes each turn of a loop call [`Helper::Poll`](crate::Helper::Poll), until the request
    /// is taken. Any thread may ask.
    pub fn request_poll(&self) {
        self.poll.store(1, Ordering::Release);
    }

    /// Ends the request, and says whether there was one.
    pub fn take_poll_request(&self) -> bool {
        self.poll.swap(0, Ordering::Acquire) != 0
    }
}
