//! What one schedule can show. The races are in `loom.rs` and `examples/stress.rs`.

#![cfg(not(loom))]

// What the others share, and then the subjects.
mod support;
mod diagnosis;
mod hooks;
mod monitors;
mod rules;
mod safepoints;
