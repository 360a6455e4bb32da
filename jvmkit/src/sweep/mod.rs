//! The command line of the sweep, for any backend.

// Lowest first: options, verdicts as plain data, the reports on them, and ways to run.
mod pattern;
mod instruments;
mod options;
mod record;
mod repeat;
mod groups;
mod alike;
mod human;
mod gate;
mod json;
mod report;
mod coverage;
mod isolate;
mod run;
mod custom;

pub use custom::{BackendOptions, SweepCommand};
pub(crate) use gate::GateOptions;
pub(crate) use options::SweepOptions;
pub(crate) use run::{link, run};
