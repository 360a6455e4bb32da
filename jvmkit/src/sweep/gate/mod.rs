//! `jvmkit link` as a gate: which findings count, and the report that leads with their causes.

// Lowest first: the options, the parts of the text report, and the sifting that fills them.
mod options;
mod causes;
mod lists;
mod sift;

pub(crate) use options::GateOptions;
pub(super) use sift::{Gate, GateTotals};
