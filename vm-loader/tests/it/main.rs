//! Tests of the public API.

#![cfg(not(loom))]

mod support;
mod scenario;

mod cache;
#[cfg(feature = "perf")]
mod counters;
mod failures;
mod hierarchy;
mod modules;
mod reflection;
mod unloading;
