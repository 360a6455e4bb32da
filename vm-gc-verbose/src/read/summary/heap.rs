//! What one run allocated and promoted, and what its collections left.

use std::time::Duration;

/// Logs round sizes to this, so a smaller fall between two collections means nothing.
const ROUNDING: i128 = 2 << 20;
/// A run's collections are kept as between half this many stretches and this many.
const MAX_STRETCHES: usize = 64;

/// An amount of memory, and the time over which it was counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    bytes: u64,
    time: Option<Duration>,
    is_lower_bound: bool,
}

impl Rate {
    /// The amount.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The amount per second, if the log has times.
    pub fn per_second(&self) -> Option<f64> {
        Some(self.bytes as f64 / self.time.filter(|time| !time.is_zero())?.as_secs_f64())
    }

    /// Whether the collector also freed memory that the log does not tell of, as ZGC without
    /// details and CMS do, so that the true amount is higher.
    pub fn is_lower_bound(&self) -> bool {
        self.is_lower_bound
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_add(other.bytes),
            time: self.time.zip(other.time).map(|(a, b)| a.saturating_add(b)),
            is_lower_bound: self.is_lower_bound || other.is_lower_bound,
        }
    }
}

/// The bytes in use after the collections of one run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AfterCollections {
    /// How many collections tell.
    pub count: u64,
    /// After the first.
    pub first: u64,
    /// After the last.
    pub last: u64,
    /// The most after any.
    pub max: u64,
    /// The slope of the least-squares line through them all, in bytes per second. It takes three.
    pub trend: Option<f64>,
}

/// The heap at one moment.
pub(super) struct Sample {
    pub at: Option<Duration>,
    pub used: u64,
    /// What the collector has freed since the last sample, as far as the log says.
    pub reclaimed: u64,
    pub is_complete: bool,
    pub promoted: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HeapFigures {
    first_at: Option<Duration>,
    last_at: Option<Duration>,
    last_used: Option<u64>,
    allocated: Option<i128>,
    is_lower_bound: bool,
    promoted: Option<u64>,
    after: Option<AfterCollections>,
    line: Line,
    stretches: Vec<Stretch>,
    /// How many collections a stretch has, as a power of two.
    stretch_length: u32,
}

/// Some collections in a row.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    floor: u64,
    reaches_old: bool,
}

impl HeapFigures {
    /// What was allocated is what was freed, and what the heap has grown by.
    pub fn sample(&mut self, sample: Sample) {
        self.last_at = sample.at.max(self.last_at);
        self.is_lower_bound |= !sample.is_complete;
        let Some(last) = self.last_used.replace(sample.used) else {
            return self.first_at = sample.at;
        };
        let mut step = i128::from(sample.used) - i128::from(last) + i128::from(sample.reclaimed);
        if !sample.is_complete {
            step = step.max(0);
        }
        *self.allocated.get_or_insert(0) += step;
        self.promoted =
            self.promoted.into_iter().chain(sample.promoted).reduce(u64::saturating_add);
    }

    /// Whether the heap is emptier than the last sample left it, though nothing says why.
    pub fn has_fallen_to(&self, used: u64) -> bool {
        self.last_used.is_some_and(|last| i128::from(used) + ROUNDING < last.into())
    }

    /// A collection left so much in use.
    pub fn collected(&mut self, at: Option<Duration>, used: u64) {
        let first = AfterCollections { count: 0, first: used, last: used, max: used, trend: None };
        let after = self.after.get_or_insert(first);
        let index = (after.count >> self.stretch_length) as usize;
        (after.count, after.last, after.max) = (after.count + 1, used, after.max.max(used));
        at.into_iter().for_each(|at| self.line.add(at.as_secs_f64(), used as f64));

        let stretch = Stretch { floor: used, reaches_old: false };
        match self.stretches.get_mut(index) {
            Some(last) => *last = last.and(stretch),
            None => {
                if index == MAX_STRETCHES {
                    self.stretches =
                        self.stretches.chunks(2).map(|pair| pair[0].and(pair[1])).collect();
                    self.stretch_length += 1;
                }
                self.stretches.push(stretch);
            }
        }
    }

    /// The last collection, or a cycle beside it, also looked at the old generation.
    pub fn reached_old(&mut self) {
        self.stretches.last_mut().into_iter().for_each(|last| last.reaches_old = true);
    }

    pub fn allocation(&self) -> Option<Rate> {
        let bytes = self.allocated?.clamp(0, u64::MAX.into()) as u64;
        Some(Rate { bytes, time: self.time(), is_lower_bound: self.is_lower_bound })
    }

    pub fn promotion(&self) -> Option<Rate> {
        Some(Rate { bytes: self.promoted?, time: self.time(), is_lower_bound: false })
    }

    pub fn after_collections(&self) -> Option<AfterCollections> {
        Some(AfterCollections { trend: self.line.slope(), ..self.after? })
    }

    /// The least in use in each quarter of the collections, if it rises from each to the next even
    /// though the old generation was collected in each but the first. Until then, growth is normal.
    pub fn rising_floors(&self) -> Option<[u64; 4]> {
        let edge = |quarter: usize| self.stretches.len() * quarter / 4;
        let [a, b, c, d] = [0, 1, 2, 3].map(|quarter| {
            self.stretches[edge(quarter)..edge(quarter + 1)].iter().copied().reduce(Stretch::and)
        });
        let quarters = [a?, b?, c?, d?];
        let rises = |pair: &[Stretch]| {
            let step = (pair[0].floor / 20).max(1 << 20);
            pair[1].reaches_old && pair[1].floor >= pair[0].floor.saturating_add(step)
        };
        quarters.windows(2).all(rises).then(|| quarters.map(|quarter| quarter.floor))
    }

    fn time(&self) -> Option<Duration> {
        Some(self.last_at?.saturating_sub(self.first_at?))
    }
}

impl Stretch {
    fn and(self, other: Self) -> Self {
        Self {
            floor: self.floor.min(other.floor),
            reaches_old: self.reaches_old || other.reaches_old,
        }
    }
}

/// A least-squares line, by Welford's method.
#[derive(Clone, Debug, Default)]
struct Line {
    count: f64,
    mean: (f64, f64),
    xx: f64,
    xy: f64,
}

impl Line {
    fn add(&mut self, x: f64, y: f64) {
        self.count += 1.0;
        let dx = x - self.mean.0;
        self.mean = (self.mean.0 + dx / self.count, self.mean.1 + (y - self.mean.1) / self.count);
        self.xx += dx * (x - self.mean.0);
        self.xy += dx * (y - self.mean.1);
    }

    fn slope(&self) -> Option<f64> {
        (self.count >= 3.0 && self.xx > 0.0).then(|| self.xy / self.xx)
    }
}
