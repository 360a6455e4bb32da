//! What the areas share: options, JDKs, child processes and the report.

// Lowest first: directories, processes, JDKs, and then a whole run.
mod places;
mod process;
mod jdk;
mod hotspot;
mod minivm;
mod context;
mod report;

pub use context::{Context, Options};
pub use hotspot::hotspot;
pub use jdk::Jdk;
pub use minivm::{Launcher, Minivm, Outcome, capped, on_all_cores};
pub use places::{root, target_dir};
pub use process::{Measured, Usage, cargo, hand_over, measure, stdout_of};
pub use report::{Report, Target};
