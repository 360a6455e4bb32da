//! How large the heap is, and so when it is collected.
//!
//! It starts small. Each full collection sizes it anew, from what has survived. The room for young
//! objects doubles once collections take too much of the time. It grows further only while they take
//! far more, and most of what they promote soon dies: a heap that is being filled gains nothing by it.
//! Classes lie outside the heap, and only a full collection frees them, so their growth starts one too.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use mmtk::MMTK;
use mmtk::plan::Plan;
use mmtk::util::conversions::bytes_to_pages_up as pages;
use mmtk::util::heap::{GCTriggerPolicy, SpaceStats};
use parking_lot::Mutex;

use super::instance::{Usage, is_nursery_collection, usage};
use crate::model::Jvm;
use crate::options::Options;
use crate::telemetry::telemetry;

/// Half of it is the nursery, and the other half the room to copy that.
const FIRST_ROOM_FOR_YOUNG: usize = 24 << 20;
const SECOND_ROOM_FOR_YOUNG: usize = 48 << 20;
const MOST_ROOM_FOR_YOUNG: usize = 384 << 20;
/// The share of the time that collections may take in the first. It is G1's goal too.
const TOLERABLE_SHARE: f32 = 0.08;
/// And the share in any other.
const HEAVY_SHARE: f32 = 0.4;
/// Below this, it shrinks back to the second.
const SLIGHT_SHARE: f32 = 0.02;

/// In bytes of class files, as is the limit.
const ROOM_FOR_CLASSES: usize = 24 << 20;
static CLASS_LIMIT: AtomicUsize = AtomicUsize::new(ROOM_FOR_CLASSES);

/// The size of the files of all classes that are loaded.
pub fn class_bytes() -> usize {
    let classes = &telemetry().classes;
    let unloaded = classes.unloaded_bytes.get();
    (classes.loaded_bytes.get() - unloaded) as usize
}

pub fn have_classes_outgrown() -> bool {
    class_bytes() > CLASS_LIMIT.load(Relaxed)
}

pub fn initial_size(options: &Options) -> usize {
    options.initial_heap.max(FIRST_ROOM_FOR_YOUNG).min(options.max_heap)
}

/// How much of the time collections have taken of late.
struct Effort {
    last_start: Instant,
    last_end: Instant,
    share: f32,
}

impl Effort {
    /// Each collection weighs as much as all before it.
    fn share_with_this_collection(&mut self) -> f32 {
        let now = Instant::now();
        let latest = (now - self.last_start).div_duration_f32(now - self.last_end);
        (self.last_end, self.share) = (now, self.share.midpoint(latest));
        self.share
    }
}

/// Sizes are in pages.
pub struct Sizing {
    current: AtomicUsize,
    /// The part of it that is for young objects.
    room: AtomicUsize,
    /// The other part, as the last full collection has set it.
    rest: AtomicUsize,
    /// What the old objects took when this collection began. Without a nursery, all count as old.
    old: AtomicUsize,
    effort: Mutex<Effort>,
    min: usize,
    max: usize,
    /// What the allocations that wait for this collection need.
    wanted: AtomicUsize,
}

impl Sizing {
    pub fn new(options: &Options) -> Self {
        let (min, max) = (pages(initial_size(options)), pages(options.max_heap));
        let (room, now) = (pages(FIRST_ROOM_FOR_YOUNG).into(), Instant::now());
        let effort = Mutex::new(Effort { last_start: now, last_end: now, share: 0.0 });
        Self {
            current: min.into(),
            room,
            rest: 0.into(),
            old: 0.into(),
            effort,
            min,
            max,
            wanted: 0.into(),
        }
    }
}

/// After a collection that has `left` so many pages, where the old objects had `old`.
fn next_room(room: usize, share: f32, old: usize, left: usize) -> usize {
    let second = pages(SECOND_ROOM_FOR_YOUNG);
    match share {
        HEAVY_SHARE.. if left < old * 2 / 3 => {
            (4 * room).min(8 * left).clamp(second, pages(MOST_ROOM_FOR_YOUNG))
        }
        TOLERABLE_SHARE.. => room.max(second),
        ..SLIGHT_SHARE => (room * 7 / 8).max(room.min(second)),
        _ => room,
    }
}

impl GCTriggerPolicy<Jvm> for Sizing {
    fn on_pending_allocation(&self, pages: usize) {
        self.wanted.fetch_add(pages, Relaxed);
    }

    fn on_gc_start(&self, _: &'static MMTK<Jvm>) {
        self.effort.lock().last_start = Instant::now();
        let Usage { used, young, .. } = usage();
        self.old.store(pages(used - young), Relaxed);
    }

    fn on_gc_end(&self, mmtk: &'static MMTK<Jvm>) {
        let share = self.effort.lock().share_with_this_collection();
        let (wanted, left) = (self.wanted.swap(0, Relaxed), mmtk.get_plan().get_reserved_pages());
        let room = next_room(self.room.load(Relaxed), share, self.old.load(Relaxed), left);
        self.room.store(room, Relaxed);
        if !is_nursery_collection() {
            self.rest.store(left * 5 / 2 + wanted * 9 / 8, Relaxed);
            CLASS_LIMIT.store(class_bytes() * 3 / 2 + ROOM_FOR_CLASSES, Relaxed);
        }
        self.current.store((self.rest.load(Relaxed) + room).clamp(self.min, self.max), Relaxed);
    }

    fn is_gc_required(
        &self,
        is_space_full: bool,
        space: Option<SpaceStats<'_, Jvm>>,
        plan: &dyn Plan<VM = Jvm>,
    ) -> bool {
        plan.collection_required(is_space_full, space)
    }

    fn is_heap_full(&self, plan: &dyn Plan<VM = Jvm>) -> bool {
        plan.get_reserved_pages() > self.current.load(Relaxed)
    }

    fn get_current_heap_size_in_pages(&self) -> usize {
        self.current.load(Relaxed)
    }

    /// Each space gets addresses for twice this, and growing arrays use up far more than the heap's
    /// size. MMTk's only other use of it is to refuse an object at once, which `allocation` does.
    fn get_max_heap_size_in_pages(&self) -> usize {
        (2 * self.max).max(pages(128 << 30)).min(pages(1 << 40))
    }

    fn can_heap_size_grow(&self) -> bool {
        self.current.load(Relaxed) < self.max
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_grows_far_only_for_what_is_promoted_in_vain() {
        // In MiB: the room, the old objects before and after, and the next room.
        let cases = [
            (24, 0.01, 20, 5, 24),
            (24, 0.2, 20, 20, 48),
            (48, 0.2, 200, 70, 48),
            (48, 0.8, 200, 190, 48),
            (48, 0.8, 40, 10, 80),
            (48, 0.8, 200, 70, 192),
            (192, 0.8, 200, 70, 384),
            (384, 0.05, 70, 70, 384),
            (384, 0.01, 70, 70, 336),
            (50, 0.01, 70, 70, 48),
        ];
        for (room, share, old, left, next) in cases {
            let [room, old, left, next] = [room, old, left, next].map(|it| pages(it << 20));
            assert_eq!(next_room(room, share, old, left), next, "{room} {share} {old} {left}");
        }
    }
}
