//! The crate from outside: events in, logs out, and back.
#![cfg(not(loom))]

mod agents;
mod chain;
mod damage;
mod figures;
mod formats;
mod runs;
mod sample;
mod support;
