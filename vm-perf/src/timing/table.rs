//! The table of where the time went.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use crate::Timer;
use crate::escape::Escaped;

/// The timers that were used, by falling self time. Print it with `{}`.
///
/// Times are sums over all threads. The self times do not overlap, so they add up to the total.
///
/// ```text
/// phase   count  self ms  share  inclusive ms
/// verify      1     20.0  57.1%          20.0
/// link        1     15.0  42.9%          35.0
/// total             35.0
/// ```
#[derive(Clone, Debug, Default)]
pub struct TimeTable {
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    label: String,
    count: u64,
    self_time: Duration,
    inclusive_time: Duration,
}

impl TimeTable {
    pub(crate) fn new(timers: &[Timer]) -> Self {
        let rows = timers.iter().filter(|timer| timer.count() > 0).map(|timer| Row {
            label: timer.label().to_owned(),
            count: timer.count(),
            self_time: timer.self_time(),
            inclusive_time: timer.inclusive_time(),
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| Reverse(row.self_time));
        Self { rows }
    }

    /// The sum of the self times.
    pub fn total(&self) -> Duration {
        self.rows.iter().map(|row| row.self_time).fold(Duration::ZERO, Duration::saturating_add)
    }

    fn cells(&self) -> Vec<[String; 5]> {
        let millis = |time: Duration| format!("{:.1}", time.as_secs_f64() * 1e3);
        let total = self.total();
        let mut lines =
            vec![["phase", "count", "self ms", "share", "inclusive ms"].map(Into::into)];
        lines.extend(self.rows.iter().map(|row| {
            let share = row.self_time.div_duration_f64(total.max(Duration::from_nanos(1)));
            [
                Escaped(&row.label).to_string(),
                row.count.to_string(),
                millis(row.self_time),
                format!("{:.1}%", share * 100.0),
                millis(row.inclusive_time),
            ]
        }));
        lines.push(["total", "", &millis(total), "", ""].map(Into::into));
        lines
    }
}

impl fmt::Display for TimeTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.cells();
        let width = |column: usize| {
            lines.iter().map(|line| line[column].chars().count()).max().unwrap_or_default()
        };
        let widths = [0, 1, 2, 3, 4].map(width);
        for (index, [label, figures @ ..]) in lines.iter().enumerate() {
            let newline = if index == 0 { "" } else { "\n" };
            write!(out, "{newline}{label:<0$}", widths[0])?;
            let filled = figures.iter().rposition(|cell| !cell.is_empty()).map_or(0, |i| i + 1);
            for (cell, width) in figures[..filled].iter().zip(&widths[1..]) {
                write!(out, "  {cell:>width$}")?;
            }
        }
        Ok(())
    }
}
