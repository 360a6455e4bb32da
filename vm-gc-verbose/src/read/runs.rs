//! Sorts the sightings of one stream into runs.
//!
//! When a sighting does not carry on from the last, either a new run begins or an earlier one goes
//! on. A run never goes on after a restart, so if that happens without a clue that tells the runs
//! apart, the stream is a mixture.

use std::sync::Arc;

use super::entry::{Caveat, Fact};
use super::found::{Found, Sighting};
use super::queue::Queue;
use super::track::{Time, Track};
use super::warning::WarningKind;

/// Runs that were left longer ago are forgotten.
const MAX_TRACKS: usize = 32;
/// Files that were joined in the wrong order give one sign.
const SIGNS_OF_A_MIXTURE: u32 = 2;

#[derive(Default)]
pub(super) struct Runs {
    pub jvm: Option<Arc<str>>,
    /// The current one is the last.
    tracks: Vec<Track>,
    signs: u32,
}

impl Runs {
    pub fn add(&mut self, sighting: &mut Sighting, queue: &mut Queue, found: &mut Found) {
        let time = Time::of(sighting);
        let current = self.tracks.len().checked_sub(1);
        let fits = |track: &Track| track.leads_to(sighting, time);
        let is_known = |track: &Track| track.recognises(sighting, time) == Some(true);
        let known = self.tracks.iter().rposition(|track| is_known(track) && fits(track));
        // Any later time fits a run, so only a number can show that an earlier one goes on.
        let mut candidates = self.tracks.iter().enumerate().rev();
        let chosen = known.or_else(|| {
            let may_resume = |index| Some(index) == current || sighting.number.is_some();
            candidates.find(|(index, track)| may_resume(*index) && fits(track)).map(|(at, _)| at)
        });
        let is_sign = match chosen {
            Some(index) if self.tracks[index].overlaps(sighting, time) => true,
            Some(_) if known.is_some() => false,
            Some(_) if chosen == current => self.leaps_to_earlier_run(sighting, time),
            Some(_) => true,
            None => self.tracks.last().is_some_and(|track| {
                track.recognises(sighting, time).is_none() && track.overlaps(sighting, time)
            }),
        };
        match chosen {
            Some(index) => self.tracks[index..].rotate_left(1),
            None => self.begin_run(sighting, time, queue, found),
        }
        let Some((track, earlier)) = self.tracks.split_last_mut() else { return };
        if let (None, Some(time)) = (track.covered, time) {
            track.shift =
                shift_after(earlier.last().filter(|last| last.run.jvm == track.run.jvm), time);
        }
        track.add(sighting, time, queue);
        self.signs = self.signs.saturating_add(is_sign.into());
        if is_sign && self.signs == SIGNS_OF_A_MIXTURE {
            found.warn(WarningKind::MixedJvms);
            queue.push(&track.run, Fact::Caveat(Caveat::MixedJvms));
        }
    }

    fn begin_run(
        &mut self,
        sighting: &Sighting,
        time: Option<Time>,
        queue: &mut Queue,
        found: &mut Found,
    ) {
        if let Some(last) = self.tracks.last_mut() {
            last.set_aside();
            if last.recognises(sighting, time) != Some(false) && time.is_some() {
                if last.is_later_than(sighting, time) {
                    found.warn(WarningKind::TimeWentBack);
                } else if last.skips_to(sighting) {
                    found.warn(WarningKind::Gap);
                }
            }
        }
        if self.tracks.len() == MAX_TRACKS {
            self.tracks.remove(0);
        }
        let jvm = self.jvm.clone().or_else(|| sighting.prefix.as_deref().map(Arc::from));
        self.tracks.push(Track::new(queue.new_run(jvm)));
    }

    /// Whether the current run's time leaps to just after the end of the run before: what the
    /// turn of another JVM looks like in a log without numbers.
    fn leaps_to_earlier_run(&self, sighting: &Sighting, time: Option<Time>) -> bool {
        let [.., earlier, current] = &self.tracks[..] else { return false };
        let (None, Some(time), Some(earlier), Some(current)) =
            (sighting.number, time, earlier.covered, current.covered)
        else {
            return false;
        };
        let (leap, miss) = (time.end - current.end, time.end - earlier.end);
        0 < miss && 4 * miss < leap && current.end - current.start < leap
    }
}

/// The shift that lets a run follow on from the one before, on an axis that never runs backwards.
fn shift_after(before: Option<&Track>, first: Time) -> i128 {
    match before.and_then(|track| Some((track.covered?, track.shift))) {
        None if first.by_date => -first.start,
        None => 0,
        Some((covered, shift))
            if covered.by_date == first.by_date && covered.end <= first.start =>
        {
            shift
        }
        Some((covered, shift)) => covered.end + shift - first.start,
    }
}
