//! The words of a thread that compiled code may read.

use std::mem::offset_of;
use std::sync::atomic::AtomicU32 as Unmodelled;
use std::sync::atomic::Ordering::Relaxed;

use crate::status::State;
use crate::sync::{AtomicBool, AtomicU32};

/// The three 32-bit words of a thread that compiled code may read. It writes none of them.
///
/// They stay at [one address](crate::Handle::words), at a
/// [fixed distance](crate::Handle::DATA_OFFSET) from the VM's data for the thread.
///
/// ```text
/// poll:    if words[POLL] != 0                                     call Thread::poll
/// lock:    if !compare_and_swap_acquire(lock word, 0, words[LOCK]) call Thread::lock
/// unlock:  if !compare_and_swap_release(lock word, words[LOCK], 0) call Thread::unlock
/// hash:    if (hash = hash word >> vm_hash_bits) == 0              call Thread::identity_hash
/// ```
///
/// If the VM has [bits in the lock word](crate::Layout::vm_lock_bits), load them first and add them
/// to both values. The calls are right in every case, so code may always make them, and may release
/// inline a lock that a call took, or the reverse.
#[derive(Debug)]
#[repr(C)]
pub struct Words {
    /// The safepoint module has the meaning of this and of `is_safe`.
    pub(crate) poll: AtomicU32,
    /// Only its thread writes it, and no protocol reads it.
    state: Unmodelled,
    lock: u32,
    pub(crate) is_safe: AtomicBool,
}

impl Words {
    /// The offset of the poll word. While the thread runs it is 0, unless it is asked to stop.
    /// A plain load will do.
    pub const POLL: usize = offset_of!(Self, poll);
    /// The offset of the thread's [`State`], as a profiler's signal handler wants it.
    pub const STATE: usize = offset_of!(Self, state);
    /// The offset of the lock word of an object that this thread has locked once. It never changes.
    pub const LOCK: usize = offset_of!(Self, lock);

    pub(crate) fn new(poll: u32, lock: u32) -> Self {
        Self {
            poll: AtomicU32::new(poll),
            state: (State::Native as u32).into(),
            lock,
            is_safe: AtomicBool::new(true),
        }
    }

    #[inline]
    pub(crate) fn state(&self) -> State {
        State::ALL[self.state.load(Relaxed) as usize % State::ALL.len()]
    }

    #[inline]
    pub(crate) fn set_state(&self, state: State) {
        self.state.store(state as u32, Relaxed);
    }
}
