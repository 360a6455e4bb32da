//! What reporting costs the collector's thread. Prints a name and nanoseconds on each line.

use std::hint::black_box;
use std::time::Instant;

use vm_gc_verbose::event::*;
use vm_gc_verbose::{Agent, Format, GcLog, LogFile};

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

/// The median over bursts that fit the queue, so that no pause is cheap by being dropped.
fn nanos_each(log: &GcLog, burst: u32, work: impl Fn(&GcLog, u64)) -> f64 {
    let round = |_| {
        let start = Instant::now();
        (0..burst).for_each(|n| work(black_box(log), n.into()));
        let time = start.elapsed();
        log.flush().expect("the writer keeps up");
        time.as_secs_f64() * 1e9 / f64::from(burst)
    };
    let mut times: Vec<f64> = (0..21).map(round).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("no-agent {}", nanos_each(&GcLog::default(), 1_000_000, simple_pause) / 3.0);

    let dir = tempfile::tempdir()?;
    let agent = Agent::file(Format::Xml, LogFile::new(dir.path().join("gc.xml")));
    let log = GcLog::builder().agent(agent).background(true).build()?;
    println!("simple {}", nanos_each(&log, 500, simple_pause));
    println!("detailed {}", nanos_each(&log, 500, detailed_pause));
    Ok(log.shutdown()?)
}
