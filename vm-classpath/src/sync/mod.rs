//! The two structures that are read without locks, on types that loom can stand in for.

#![allow(unsafe_code)]

mod append_list;
mod once;
mod slot;

#[cfg(not(loom))]
pub(crate) use std::sync::{Mutex, MutexGuard, atomic};

#[cfg(loom)]
pub(crate) use loom::sync::{Mutex, MutexGuard, atomic};

pub(crate) use append_list::AppendList;
pub(crate) use once::Once;

/// Locks a mutex. No caller's code runs under ours, so poison carries no news.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
