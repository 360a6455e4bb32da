//! The crate, through its public items.

#![cfg(not(loom))]

#[cfg(unix)]
mod publishing;
mod reading;
mod registry;
mod timers;

use vm_perf::{Error, ErrorKind, Registry};

fn error_kinds(registry: &Registry) -> Vec<ErrorKind> {
    registry.errors().iter().map(Error::kind).collect()
}
