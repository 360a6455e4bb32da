//! What reporting costs the collector's thread.

use divan::{Bencher, black_box};
use vm_gc_verbose::event::*;
use vm_gc_verbose::{Agent, Format, GcLog, LogFile};

fn main() {
    divan::main();
}

#[inline(always)]
fn simple_pause(log: &GcLog, used: u64) {
    log.report(PauseStart::new(Cause::allocation(24), Heap::new(used, 1 << 30)));
    log.report(CollectionEnd::new(CollectionKind::Global, Heap::new(used / 2, 1 << 30)));
    log.report(PauseEnd::new());
}

fn detailed_pause(log: &GcLog, used: u64) {
    let heap = Heap::new(used, 1 << 30).nursery(used, 1 << 28);
    log.report(PauseStart::new(Cause::allocation(24), heap));
    log.report(CollectionStart::new(heap));
    for phase in [Phase::Mark, Phase::Sweep, Phase::Compact] {
        log.report(PhaseStart::new(phase));
        log.report(PhaseEnd::new(phase).bytes(used));
    }
    log.report(CollectionEnd::new(CollectionKind::Global, heap));
    log.report(PauseEnd::new());
}

/// The queue is emptied before each sample and holds one whole, so no pause is cheap by being
/// dropped: `shutdown` would say so.
fn in_background(bencher: Bencher<'_, '_>, pause: fn(&GcLog, u64)) {
    let dir = tempfile::tempdir().unwrap();
    let agent = Agent::file(Format::Xml, LogFile::new(dir.path().join("gc.xml")));
    let log = GcLog::builder().agent(agent).background(true).build().unwrap();
    bencher.with_inputs(|| log.flush().unwrap()).bench_local_values(|()| pause(&log, black_box(9)));
    log.shutdown().unwrap();
}

/// Three events.
#[divan::bench(sample_size = 100_000)]
fn no_agent(bencher: Bencher<'_, '_>) {
    let log = GcLog::default();
    bencher.bench_local(|| simple_pause(black_box(&log), 9));
}

#[divan::bench(sample_count = 21, sample_size = 500)]
fn simple(bencher: Bencher<'_, '_>) {
    in_background(bencher, simple_pause);
}

#[divan::bench(sample_count = 21, sample_size = 500)]
fn detailed(bencher: Bencher<'_, '_>) {
    in_background(bencher, detailed_pause);
}
