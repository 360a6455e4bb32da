//! The primitives that loom replaces, and locking that outlives a panic.

use std::sync::{LockResult, PoisonError};

#[cfg(loom)]
pub(super) use loom::{
    sync::{Condvar, Mutex, MutexGuard, atomic::AtomicU64},
    thread,
};
#[cfg(not(loom))]
pub(super) use std::{
    sync::{Condvar, Mutex, MutexGuard, atomic::AtomicU64},
    thread,
};

/// A trace matters most after a panic, so a poisoned lock is taken like any other.
pub(super) fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
