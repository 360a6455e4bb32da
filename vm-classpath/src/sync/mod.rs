//! The structures that are read without locks, on types that loom can stand in for.

#![allow(unsafe_code)]

// Lowest first: what std or loom gives, a cell, and the two structures of such cells.
mod primitives;
mod slot;
mod append_list;
mod once;

pub(crate) use append_list::AppendList;
pub(crate) use once::Once;
pub(crate) use primitives::{ArcSwapOption, Mutex, atomic, lock};
