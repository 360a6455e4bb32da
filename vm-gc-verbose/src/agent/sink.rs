//! What takes the text of records.

use std::{fmt, io};

use crate::clock::Calendar;
use crate::pause::Pause;
use crate::record::Block;

/// One whole record, as a [callback](crate::Agent::callback) gets it.
pub struct Record<'a> {
    pub(super) text: &'a str,
    pub(super) block: Option<&'a Block>,
    pub(super) calendar: Calendar,
}

impl Record<'_> {
    /// The record in the agent's format, with its last line break. In XML it is empty for a
    /// quantum that a later heartbeat sums up.
    pub fn text(&self) -> &str {
        self.text
    }

    /// The figures of the record, if it is a pause.
    pub fn pause(&self) -> Option<Pause> {
        match self.block {
            Some(Block::Pause(pause)) => Some(pause.figures(self.calendar)),
            _ => None,
        }
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Record").field(&self.text).finish()
    }
}

pub(super) trait Sink: Send {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()>;

    fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
