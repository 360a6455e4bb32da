//! `java.lang.management`. Its libraries reach HotSpot through a table that is private and changes
//! between updates, so the VM binds their natives by name instead.

// Lowest first.
mod runtime;
mod threads;
mod memory;
mod notices;
mod flags;
mod table;

pub use self::table::{find, interface};
