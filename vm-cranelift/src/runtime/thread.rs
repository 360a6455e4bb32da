//! The part of a VM's thread that compiled code reads.

use std::mem::offset_of;
use std::sync::atomic::Ordering;

use crate::sync::{AtomicU32, AtomicU64};
use crate::{Address, ThreadOffset};

/// What compiled code knows of its thread.
///
/// Its address stays in a register (`r15`, `x21`) while compiled code runs.
///
/// ```
/// use vm_cranelift::{Address, Thread};
///
/// let on_the_stack = 0u8;
/// let thread = Thread::new(Address::of(&on_the_stack).plus(-(512 << 10)));
///
/// // A collector asks. Compiled code looks, and then the VM's `Poll` takes the request.
/// thread.request_poll();
/// assert!(thread.is_poll_requested());
/// assert!(thread.take_poll_request() && !thread.is_poll_requested());
/// ```
#[derive(Debug)]
#[repr(C)]
pub struct Thread {
    /// The prologues expect this first.
    stack_limit: AtomicU64,
    poll: AtomicU32,
    result: AtomicU64,
}

impl Thread {
    pub(crate) const POLL: i32 = offset_of!(Self, poll) as i32;
    /// Where a helper that is called [aside](crate::Symbol::Aside) leaves its 64-bit result.
    pub const RESULT: ThreadOffset = ThreadOffset(offset_of!(Self, result) as i32);

    /// A method whose frame would reach below the address `stack_limit` is not entered:
    /// [`Helper::ThrowStackOverflow`](crate::Helper::ThrowStackOverflow) is called in its place.
    /// Helpers run below the limit, so the stack needs room for them there.
    pub fn new(stack_limit: Address) -> Self {
        Self {
            stack_limit: AtomicU64::new(stack_limit.0),
            poll: AtomicU32::new(0),
            result: AtomicU64::new(0),
        }
    }

    /// The lowest address of a compiled frame.
    pub fn stack_limit(&self) -> Address {
        Address(self.stack_limit.load(Ordering::Relaxed))
    }

    /// Moves the limit, as a VM does while it makes a `StackOverflowError`.
    pub fn set_stack_limit(&self, address: Address) {
        self.stack_limit.store(address.0, Ordering::Relaxed);
    }

    /// Makes each [poll](crate::Layout::polls) call [`Helper::Poll`](crate::Helper::Poll), until
    /// the request is taken. Any thread may ask.
    pub fn request_poll(&self) {
        // A plain store would hide from the taker what an earlier asker has written.
        self.poll.swap(1, Ordering::Release);
    }

    /// Looks for a request as compiled code does, for an interpreter. It orders nothing.
    #[inline]
    pub fn is_poll_requested(&self) -> bool {
        self.poll.load(Ordering::Relaxed) != 0
    }

    /// Ends the request, and says whether there was one. The caller then sees all that each asker
    /// wrote before it asked, so look at that afterwards. A later request stays for the next poll.
    pub fn take_poll_request(&self) -> bool {
        self.poll.swap(0, Ordering::Acquire) != 0
    }
}
