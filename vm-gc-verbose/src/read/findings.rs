//! Where the parsers of all formats put what they find.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Entry, Warning, WarningKind};
use crate::Pause;

/// Logs round their times, so a step back of this many microseconds means nothing.
const ROUNDING: i128 = 2000;

#[derive(Default)]
pub(super) struct Findings {
    pub entries: VecDeque<Entry>,
    pub warnings: Vec<Warning>,
    pub file: Option<PathBuf>,
    pub line: u64,
    /// Whether this file has shown itself to be a GC log.
    pub is_log: bool,
    /// Where this file's warnings begin.
    first_warning: usize,
    first_time: Option<i128>,
    timeline: Option<Timeline>,
}

/// Puts the pauses of all files on one axis that never runs backwards. In microseconds.
struct Timeline {
    by_date: bool,
    /// From the log's own times to ours.
    shift: i128,
    last_start: i128,
    last_end: i128,
}

impl Findings {
    pub fn begin_file(&mut self, path: &Path) {
        self.file = Some(path.to_owned());
        self.first_warning = self.warnings.len();
    }

    /// The date of the first pause, or else its uptime, for putting files in order.
    pub fn first_time(&self) -> Option<i128> {
        self.first_time
    }

    pub fn warn(&mut self, kind: WarningKind) {
        let Self { file, line, .. } = self;
        match self.warnings[self.first_warning..].iter_mut().find(|known| known.kind == kind) {
            Some(known) => known.count += 1,
            None => self.warnings.push(Warning { kind, file: file.clone(), line: *line, count: 1 }),
        }
    }

    pub fn collections(&mut self, count: u64) {
        self.entries.extend((0..count).map(|_| Entry::Collection));
    }

    pub fn pause(&mut self, mut pause: Pause) {
        self.is_log = true;
        let date = pause.date.map(|date| i128::from(date.and_utc().timestamp_micros()));
        let uptime = pause.start.map(micros);
        self.first_time = self.first_time.or(date).or(uptime);
        pause.start =
            uptime.or(date).map(|time| self.place(time, uptime.is_none(), pause.duration));
        self.entries.push_back(Entry::Pause(pause));
    }

    fn place(&mut self, time: i128, by_date: bool, duration: Duration) -> Duration {
        let shift = if by_date { -time } else { 0 };
        let axis =
            self.timeline.get_or_insert(Timeline { by_date, shift, last_start: 0, last_end: 0 });
        let same_clock = axis.by_date == by_date;
        let went_back = same_clock && time + axis.shift + ROUNDING < axis.last_start;
        if went_back || !same_clock {
            axis.shift = axis.last_end - time;
            axis.by_date = by_date;
        }
        let start = axis.last_start.max(time + axis.shift);
        axis.last_start = start;
        axis.last_end = start + micros(duration);
        if went_back {
            self.warn(WarningKind::TimeWentBack);
        }
        Duration::from_micros(start.try_into().unwrap_or(u64::MAX))
    }
}

fn micros(duration: Duration) -> i128 {
    duration.as_micros().cast_signed()
}
