//! JSON Lines: one object for each record, told apart by its `event`.

use std::time::Duration;

use super::formatter::Formatter;
use super::json_line::{Event, FORMAT, Line, Stamp};
use super::notes;
use crate::clock::Calendar;
use crate::record::{Block, Step};

pub(super) fn header() -> String {
    Line::from(Event::Log { format: FORMAT.to_owned(), version: 1 }).text()
}

pub(super) struct Json(pub Calendar);

impl Formatter for Json {
    fn format(&mut self, block: &Block) -> String {
        let stamp = |at: Duration| Stamp::new(Some(at), Some(self.0.zoned(at)));
        let (event, notes) = match block {
            Block::Initialized(at, settings) => {
                (Event::Initialized { stamp: stamp(*at), settings: Some(settings.into()) }, None)
            }
            Block::Pause(pause) => ((&pause.figures(self.0)).into(), Some(notes::of_pause(pause))),
            Block::Step(step) => {
                let is_whole = matches!(step, Step::Collection(c) if !c.end.continues);
                let event = if is_whole { Event::Collection } else { Event::Note };
                (event(stamp(step.end())), Some(notes::of_step(step)))
            }
        };
        let details = notes.map(|notes| notes.into_iter().map(Into::into).collect());
        Line { details, ..event.into() }.text()
    }
}
