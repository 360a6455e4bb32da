//! The crate from outside: events in, logs out, and back.
#![cfg(not(loom))]

mod sample;
mod support;
mod agents;
mod chain;
mod metronome;
mod figures;
mod runs;
mod java8;
mod concurrent;
mod formats;
mod health;
mod wrappers;
mod damage;
