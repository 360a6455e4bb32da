//! The two structures that are read without a lock, on types that loom can stand in for.

#![allow(unsafe_code)]

// Lowest first.
mod primitives;
mod slot;
mod table;

pub(crate) use self::primitives::{Mutex, MutexGuard, RwLock, atomic, unpoisoned};
pub(crate) use self::slot::Slot;
pub(crate) use self::table::{Entry, Table};
