//! How large the heap is, and so when it is collected.
//!
//! It starts small. Each full collection sizes it anew, from what has survived. Classes lie outside
//! it, and only a full collection frees them, so their growth starts one too.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use mmtk::MMTK;
use mmtk::plan::Plan;
use mmtk::util::conversions::bytes_to_pages_up as pages;
use mmtk::util::heap::{GCTriggerPolicy, SpaceStats};

use super::instance::is_nursery_collection;
use crate::model::Jvm;
use crate::options::Options;
use crate::telemetry::telemetry;

/// Half of it is the nursery, and the other half the room to copy that.
const ROOM_FOR_YOUNG: usize = 48 << 20;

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
    options.initial_heap.max(ROOM_FOR_YOUNG).min(options.max_heap)
}

/// All in pages.
pub struct Sizing {
    current: AtomicUsize,
    min: usize,
    max: usize,
    /// What the allocations that wait for this collection need.
    wanted: AtomicUsize,
}

impl Sizing {
    pub fn new(options: &Options) -> Self {
        let (min, max) = (pages(initial_size(options)), pages(options.max_heap));
        Self { current: min.into(), min, max, wanted: AtomicUsize::new(0) }
    }
}

impl GCTriggerPolicy<Jvm> for Sizing {
    fn on_pending_allocation(&self, pages: usize) {
        self.wanted.fetch_add(pages, Relaxed);
    }

    fn on_gc_end(&self, mmtk: &'static MMTK<Jvm>) {
        let wanted = self.wanted.swap(0, Relaxed);
        if !is_nursery_collection() {
            let live = mmtk.get_plan().get_reserved_pages();
            let size = live * 5 / 2 + wanted * 9 / 8 + pages(ROOM_FOR_YOUNG);
            self.current.store(size.clamp(self.min, self.max), Relaxed);
            CLASS_LIMIT.store(class_bytes() * 3 / 2 + ROOM_FOR_CLASSES, Relaxed);
        }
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
