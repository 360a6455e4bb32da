//! A made-up run that reports every event. xtask gives the same run to outside tools.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use vm_gc_verbose::event::*;
use vm_gc_verbose::{Clock, GcLog};

/// Text that tries to become markup, a line of its own, or the mark of another format.
pub const AWKWARD: &str = "<a b='c'>&amp;\"]]>\r\n\t\0\x1b[2J\\é😀 -XX:+UseG1GC (young) \
    <exclusive-end durationms=\"9.000\" />\n[1.0s][info][gc] GC(99) Pause Full 1M->1M(2M) 9.000ms";

/// Advances by 1.25 ms each time it is read, from 2020-09-13T12:26:40.
#[derive(Default)]
pub struct Ticks(AtomicU64);

impl Clock for Ticks {
    fn uptime(&self) -> Duration {
        Duration::from_micros(self.0.fetch_add(1250, Ordering::Relaxed))
    }

    fn started(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_000)
    }
}

#[derive(Debug)]
struct Remark;

impl CustomEvent for Remark {
    fn consume(&self, _: Earlier<'_>) -> Option<Note> {
        Some(Note::new("remark").text("text", AWKWARD).number("count", 7))
    }
}

pub fn heap(used_mib: u64) -> Heap {
    Heap::new(used_mib << 20, 64 << 20).nursery(1 << 20, 16 << 20).large_objects(0, 4 << 20)
}

pub fn initialized() -> Initialized {
    let settings = Initialized::new("gencon").heap_size(80 << 20, 80 << 20).system("numCPUs", 2);
    settings.vm_args(["-Xmx80m", AWKWARD])
}

/// Six pauses and five collections, 39 ticks in all and 16 at most.
pub fn every_event(log: &GcLog) {
    let thread = Thread::new(0xabc, AWKWARD);
    // Not a closure: when optimising, Rust 1.95 passes equal arguments to one in the same memory,
    // even after the first call has changed it.
    macro_rules! report {
        ($event:expr) => {
            log.report(Event::from($event).thread(thread.clone()))
        };
    }
    let phases = |phases: &[Phase]| {
        for &phase in phases {
            report!(PhaseStart::new(phase).work_stack_overflows(1));
            let end = PhaseEnd::new(phase).objects(2).bytes(3).cards(4).classes(5).class_loaders(6);
            report!(end.reason("asked").work_stack_overflows(2));
        }
    };
    let collected = |kind, used| {
        let cleared = References::default().soft(1).weak(2).phantom(3);
        CollectionEnd::new(kind, heap(used)).cleared(cleared).finalizable(4)
    };
    let tracing =
        || Tracing::new("tracing completed").target_bytes(10).by_mutators(4).by_helpers(5);
    report!(initialized());

    report!(PauseStart::new(Cause::allocation(24), heap(10)).threads(3));
    let moved = Objects::new(5, 500);
    let scavenge = collected(CollectionKind::Nursery, 11).tenure_age(3).tilt_ratio(80);
    report!(scavenge.copied(moved).tenured(moved).failed(moved));
    report!(PauseEnd::new());

    report!(Kickoff::new("threshold reached", heap(50)).target_bytes(10));
    report!(PauseStart::new(Cause::concurrent(tracing()), heap(60)));
    phases(&[Phase::RememberedSetScan, Phase::FinalCardCleaning, Phase::CompleteTracing]);
    report!(CollectionStart::new(heap(60)));
    phases(&[Phase::Mark, Phase::ClassUnloading, Phase::Sweep]);
    report!(HeapResize::new(Space::Tenure, 60 << 20, 64 << 20, "too full"));
    report!(collected(CollectionKind::Global, 20));
    report!(PauseEnd::new());
    phases(&[Phase::ConcurrentSweep]);

    report!(PauseStart::new(Cause::allocation_in(Space::Tenure, 1 << 30), heap(30)));
    report!(Notice::copy_forward_aborted());
    report!(Notice::percolate("no room"));
    report!(Notice::concurrent_halted("tracing", tracing()));
    report!(Notice::concurrent_aborted("compaction is due"));
    phases(&[Phase::CompleteSweep, Phase::Compact]);
    report!(Notice::compaction_prevented("pinned objects"));
    report!(collected(CollectionKind::Global, 25));
    report!(Notice::excessive_gc());
    report!(PauseEnd::new().out_of_memory(true));

    report!(PauseStart::new(Cause::increment(4096), heap(26)));
    phases(&[Phase::Mark]);
    report!(CollectionEnd::new(CollectionKind::Global, heap(26)).continues(true));
    report!(PauseEnd::new());

    report!(PauseStart::new(Cause::explicit(), heap(27)));
    report!(Remark);
    report!(collected(CollectionKind::Global, 5));
    report!(PauseEnd::new());

    report!(PauseStart::new(Cause::other("heap dump"), heap(6)));
    report!(collected(CollectionKind::Global, 5));
    report!(PauseEnd::new().heap(heap(4)));
}

/// Two collections of a real-time collector: 250 quanta of 3 ms, and a synchronous pause of 25 ms.
pub fn real_time(log: &GcLog) {
    let at = |millis, event: Event| log.report(event.at(Duration::from_millis(millis)));
    at(0, initialized().into());
    at(100, Metronome::trigger_start().into());
    at(100, Metronome::cycle_start(heap(30)).into());
    for n in 0..250 {
        let (phase, used) = if n < 200 { (Phase::Mark, 30 + n / 20) } else { (Phase::Sweep, 9) };
        at(100 + 10 * n, PauseStart::new(Cause::quantum(phase), heap(used)).into());
        at(103 + 10 * n, PauseEnd::new().into());
    }
    at(2600, Metronome::cycle_end(heap(9)).into());
    at(2600, Metronome::trigger_end().into());
    at(2700, Metronome::non_monotonic_time(AWKWARD).into());
    at(2800, Metronome::utilization_tracker_overflow(7).into());

    at(3000, Metronome::cycle_start(heap(60)).into());
    at(3000, PauseStart::new(Cause::allocation(1 << 30), heap(60)).synchronous(true).into());
    at(3025, Metronome::cycle_end(heap(50)).into());
    at(3025, PauseEnd::new().heap(heap(50)).into());
    at(3030, Metronome::out_of_memory(AWKWARD).into());
}
