//! What the areas share: options, JDKs, child processes and the report.

mod context;
mod hotspot;
mod jdk;
mod process;
mod report;

pub use context::{Context, Options, root, target_dir};
pub use hotspot::hotspot;
pub use jdk::Jdk;
pub use process::{Measured, Usage, cargo, hand_over, measure, stdout_of};
pub use report::{Report, Target};
