//! JSON Lines: one object for each record, told apart by its `event`.

use std::time::Duration;

use super::formatter::Formatter;
use super::json_line::{Event, FORMAT, Line, Stamp};
use super::notes;
use crate::clock::Calendar;
use crate::record::Block;

pub(super) fn header() -> String {
    let event = Event::Log { format: FORMAT.to_owned(), version: 1 };
    Line { event, run: 0, details: None }.text()
}

pub(super) struct Json(pub Calendar);

impl Formatter for Json {
    fn format(&mut self, block: &Block) -> String {
        let stamp = |at: Duration| Stamp::new(Some(at), Some(self.0.zoned(at)));
        let (event, notes) = match block {
            Block::Initialized(at, settings) => {
                (Event::Initialized { stamp: stamp(*at), settings: Some(settings.into()) }, None)
            }
            Block::Pause(pause) => {
                (Event::from(&pause.figures(self.0)), Some(notes::of_pause(pause)))
            }
            Block::Step(step) => {
                let event = if step.ends_collection() { Event::Collection } else { Event::Note };
                (event(stamp(step.end())), Some(notes::of_step(step)))
            }
        };
        let details = notes.map(|notes| notes.into_iter().map(Into::into).collect());
        Line { event, run: 0, details }.text()
    }
}
