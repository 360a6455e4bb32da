//! Monitors. With one thread, nobody ever waits: all that matters is which ones are held.

use crate::memory::Ref;
use crate::vm::{Result, Vm};

impl Vm {
    pub fn enter_monitor(&mut self, object: Ref) -> Result<()> {
        self.non_null(object)?;
        self.monitors.push(object);
        Ok(())
    }

    pub fn exit_monitor(&mut self, object: Ref) -> Result<()> {
        let position = self.held_monitor(object)?;
        self.monitors.remove(position);
        Ok(())
    }

    /// Where an object is among the held monitors, or `IllegalMonitorStateException`.
    pub fn held_monitor(&mut self, object: Ref) -> Result<usize> {
        self.non_null(object)?;
        self.monitors.iter().rposition(|&held| held == object).ok_or_else(|| {
            self.throw("java/lang/IllegalMonitorStateException", "current thread is not owner")
        })
    }
}
