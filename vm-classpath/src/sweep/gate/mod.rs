//! What makes linking a gate for a build: checks of the path as a whole, reach, and baselines.

// Lowest first: a result, the checks that span classes, reach from a main class, and what to excuse.
mod judged;
mod services;
mod components;
mod packages;
mod duplicates;
mod whole_path;
mod reach;
mod baseline;

pub use self::baseline::Baseline;
pub use self::judged::Judged;
