//! One run as it is read: where it has got to, and whether a sighting carries on from there.
//! Times are in microseconds.

use std::collections::VecDeque;
use std::time::Duration;

use super::entry::{Fact, Run};
use super::found::{Number, Sighting};
use super::number::micros;
use super::queue::Queue;
use crate::names::kind;
use crate::pause::Pause;

/// Logs round their times, so a difference this small means nothing.
const ROUNDING: i128 = 2000;
/// Threads that log beside each other take the time before they take their turn.
const DISORDER: i128 = 1_000_000;
/// A JVM's date and uptime part by no more than this from one line to the next.
const DRIFT: i128 = 100_000;
/// Not every `GC(n)` has a pause, but this many in a row never lack one.
const MAX_STEP: u64 = 16;
/// A concurrent cycle's number comes up again after those of later young pauses, but not after
/// this many.
const REMEMBERED_NUMBERS: usize = 16_384;

/// A sighting's place on the clock that it has.
#[derive(Clone, Copy)]
pub(super) struct Time {
    pub by_date: bool,
    pub start: i128,
    pub end: i128,
    /// The date at which the JVM started, which tells JVMs apart.
    birth: Option<i128>,
}

impl Time {
    pub fn of(sighting: &Sighting) -> Option<Self> {
        let period = sighting.fact.period()?;
        let uptime = period.start.map(micros);
        let date = period.date.map(|date| date.micros() + sighting.correction);
        let zoned = date.filter(|_| period.date.is_some_and(|date| date.zone.is_some()));
        let start = uptime.or(date)?;
        let birth = zoned.zip(uptime).map(|(date, uptime)| date - uptime);
        Some(Self { by_date: uptime.is_none(), start, end: start + micros(period.duration), birth })
    }
}

pub(super) struct Track {
    pub run: Run,
    /// From the start of the first sighting to the latest end.
    pub covered: Option<Time>,
    /// From the log's own times to those of entries.
    pub shift: i128,
    /// The latest end of a safepoint, and of anything else. A JVM may log each to a file of its own.
    safepoints_end: Option<i128>,
    others_end: Option<i128>,
    prefix: Option<Box<str>>,
    last_pause: Option<LastPause>,
    last_opening: Option<u64>,
    /// The `GC(n)` that have been counted as collections, in ascending order.
    numbers: VecDeque<u64>,
}

struct LastPause {
    time: Option<Time>,
    duration: Duration,
    number: Option<u64>,
    is_full: bool,
    is_young: bool,
    serves_remark: bool,
}

impl Track {
    pub fn new(run: Run) -> Self {
        let (covered, prefix, last_pause, last_opening, numbers) = Default::default();
        let (safepoints_end, others_end) = (None, None);
        Self {
            run,
            covered,
            shift: 0,
            safepoints_end,
            others_end,
            prefix,
            last_pause,
            last_opening,
            numbers,
        }
    }

    /// Whether the sighting is of this JVM, if anything but its order says so.
    pub fn recognises(&self, sighting: &Sighting, time: Option<Time>) -> Option<bool> {
        let births = time.and_then(|time| time.birth.zip(self.covered?.birth));
        let by_birth = births.map(|(a, b)| (a - b).abs() <= DRIFT);
        let prefixes = sighting.prefix.as_ref().zip(self.prefix.as_ref());
        [by_birth, prefixes.map(|(a, b)| a == b)].into_iter().flatten().reduce(|a, b| a && b)
    }

    /// Whether the sighting can be the next of this run.
    pub fn leads_to(&self, sighting: &Sighting, time: Option<Time>) -> bool {
        if sighting.is_late {
            return true;
        }
        let highest = self.numbers.back().copied().or(self.last_opening);
        let step = sighting.number.zip(highest).map(|(n, last)| n.value().saturating_sub(last));
        // A clock may be set and a prefix may be chance, but then the numbers go straight on.
        if self.recognises(sighting, time) == Some(false) && step.is_none_or(|step| step > 2) {
            return false;
        }
        if self.is_around_last_pause(sighting, time) {
            return true;
        }
        let rises = |number| self.last_opening.is_none_or(|last| last < number);
        let is_near = step.is_none_or(|step| step <= MAX_STEP);
        let numbers_fit = match sighting.number {
            Some(Number::Opening(number)) => rises(number) && is_near,
            Some(Number::Id(number)) => rises(number),
            Some(Number::Any(_) | Number::Ours(_)) | None => is_near,
        };
        numbers_fit && !sighting.follows_gap && !self.is_later_than(sighting, time)
    }

    /// Whether the sighting comes after collections of this run that are not in the log.
    pub fn skips_to(&self, sighting: &Sighting) -> bool {
        let numbers = sighting.number.zip(self.numbers.back());
        sighting.follows_gap || numbers.is_some_and(|(number, &last)| number.value() > last)
    }

    /// Whether the run has gone past the sighting's time, or keeps another clock.
    pub fn is_later_than(&self, sighting: &Sighting, time: Option<Time>) -> bool {
        let Some((time, covered)) = time.zip(self.covered) else { return false };
        let last_start = self.last_pause.as_ref().and_then(|last| Some(last.time?.start));
        let is_pause = matches!(sighting.fact, Fact::Pause(_));
        let is_safepoint = matches!(sighting.fact, Fact::Safepoint(_));
        let end = if is_safepoint { self.safepoints_end } else { self.others_end };
        time.by_date != covered.by_date
            || end.is_some_and(|end| time.end + DISORDER + micros(sighting.grain) < end)
            || is_pause && last_start.is_some_and(|last| time.start + ROUNDING < last)
    }

    /// Whether the sighting is a pause that shares much of its time with the last one, as no two
    /// pauses of one JVM can.
    pub fn overlaps(&self, sighting: &Sighting, time: Option<Time>) -> bool {
        let last = self.last_pause.as_ref().and_then(|last| last.time);
        let (Fact::Pause(_), Some(a), Some(b)) = (&sighting.fact, time, last) else { return false };
        let shared = a.end.min(b.end) - a.start.max(b.start);
        let shorter = (a.end - a.start).min(b.end - b.start);
        shared > (ROUNDING + micros(sighting.grain)).max(shorter / 4)
            && !self.is_around_last_pause(sighting, time)
    }

    /// Whether the sighting is a pause that the last one was only a part of.
    fn is_around_last_pause(&self, sighting: &Sighting, time: Option<Time>) -> bool {
        let (Fact::Pause(outer), Some(inner)) = (&sighting.fact, &self.last_pause) else {
            return false;
        };
        let (Some(Number::Opening(number) | Number::Any(number)), Some(inner_number)) =
            (sighting.number, inner.number)
        else {
            return false;
        };
        let follows =
            |(around, within): (Time, Time)| number > inner_number && around.start > within.end;
        if outer.duration() < inner.duration || time.zip(inner.time).is_some_and(follows) {
            return false;
        }
        let is_young = outer.kind.starts_with(kind::YOUNG);
        // These are known to nest, so they need no times, or times too coarse to prove it.
        let is_usual =
            inner.is_full && is_young && (1..=2).contains(&inner_number.wrapping_sub(number))
                || inner.serves_remark && outer.kind == kind::REMARK;
        let Some((around, within)) = time.zip(inner.time) else { return is_usual };
        let contains =
            around.start <= within.start + ROUNDING && within.end <= around.end + ROUNDING;
        // The line is written some time after the pause, which makes it look later than it was.
        let is_prompt = around.end - within.end <= (around.end - around.start).max(20 * ROUNDING);
        let is_alike = (is_young, outer.kind.starts_with(kind::FULL))
            == (inner.is_young, inner.is_full)
            && (inner.is_young || inner.is_full);
        let is_proven = contains && around.start + ROUNDING < within.end && !is_alike;
        is_usual && is_prompt && within.end <= around.end + ROUNDING
            || is_proven
                && number <= inner_number.saturating_add(2)
                && inner_number <= number.saturating_add(MAX_STEP)
    }

    /// Takes the fact out of the sighting.
    pub fn add(&mut self, sighting: &mut Sighting, time: Option<Time>, queue: &mut Queue) {
        let is_around = self.is_around_last_pause(sighting, time);
        let (fact, number) = (&mut sighting.fact, sighting.number);
        self.prefix = sighting.prefix.take().or(self.prefix.take());
        let is_safepoint = matches!(fact, Fact::Safepoint(_));
        if let Some((time, period)) = time.zip(fact.period_mut()) {
            let end = if is_safepoint { &mut self.safepoints_end } else { &mut self.others_end };
            *end = Some(time.end).max(*end);
            let covered = self.covered.get_or_insert(time);
            covered.end = covered.end.max(time.end);
            covered.birth = time.birth.or(covered.birth);
            if is_around {
                self.shift = self.shift.max(-time.start);
            }
            let start = (time.start + self.shift).max(0);
            period.start = Some(Duration::from_micros(start.try_into().unwrap_or(u64::MAX)));
        }
        if let Some(Number::Opening(number) | Number::Id(number)) = number {
            self.last_opening = self.last_opening.max(Some(number));
        }
        if let (Fact::Cycle(cycle), Some(number)) = (&mut *fact, number) {
            cycle.collections = self.remember(number.value()).into();
        }
        if let Fact::Pause(pause) = fact {
            if let Some(Number::Opening(number) | Number::Any(number) | Number::Ours(number)) =
                number
            {
                let is_new = self.remember(number);
                if !sighting.is_counted {
                    pause.collections = is_new.into();
                }
            }
            let earlier = self.last_pause.replace(LastPause::new(pause, time, number));
            if is_around {
                queue.absorb(&self.run, pause);
            }
            // A pause without a time must not hide how far the run has got.
            if let (None, Some(last)) = (time, &mut self.last_pause) {
                last.time = earlier.and_then(|earlier| earlier.time);
            }
        }
        queue.push(&self.run, std::mem::replace(fact, Fact::Collection));
    }

    /// Returns whether the number is new.
    fn remember(&mut self, number: u64) -> bool {
        let is_highest = self.numbers.back().is_none_or(|&last| last < number);
        let place =
            if is_highest { Err(self.numbers.len()) } else { self.numbers.binary_search(&number) };
        let Err(place) = place else { return false };
        self.numbers.insert(place, number);
        if self.numbers.len() > REMEMBERED_NUMBERS {
            self.numbers.pop_front();
        }
        true
    }

    /// Frees most of what a run needs only while it goes on.
    pub fn set_aside(&mut self) {
        self.numbers.drain(..self.numbers.len().saturating_sub(256));
        self.numbers.shrink_to(512);
    }
}

impl LastPause {
    fn new(pause: &Pause, time: Option<Time>, number: Option<Number>) -> Self {
        Self {
            time,
            duration: pause.duration(),
            number: number.map(Number::value),
            is_full: pause.kind.starts_with(kind::FULL),
            is_young: pause.kind.starts_with(kind::YOUNG),
            serves_remark: pause.cause == "CMS Final Remark",
        }
    }
}
