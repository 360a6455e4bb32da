//! What every format does.

use crate::record::Block;

/// Makes text of blocks. Each agent has its own, with its own counters.
pub(crate) trait Formatter: Send {
    fn format(&mut self, block: &Block) -> String;

    /// What it has held back, as the log ends.
    fn finish(&mut self) -> String {
        String::new()
    }
}

pub(super) const OVERFLOW_WARNING: &str = "concurrent work stack overflow";
