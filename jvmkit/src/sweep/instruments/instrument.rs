//! What counters and tracepoints have in common.

use anyhow::Result;
use vm_classpath::sweep::Observer;

pub(super) trait Instrument {
    fn observer(&self) -> &dyn Observer;

    /// Saves or prints what it has gathered.
    fn finish(&self) -> Result<()>;
}
