//! Collector threads that share one log: in rotating files, and on a disk that fills.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use vm_gc_verbose::event::{Cause, CollectionEnd, CollectionKind, Heap, PauseEnd, PauseStart};
use vm_gc_verbose::read::{Fact, Reader};
use vm_gc_verbose::{Agent, Format, GcLog, LogFile, Pause};

use super::faults::{Disk, ShortReads};
use super::totals::Totals;

const COLLECTORS: u64 = 3;
const FORMATS: [Format; 4] = [Format::Xml, Format::OldXml, Format::Unified, Format::JsonLines];
/// A pause is known by the heap that it begins with, in a unit that every format keeps.
const MIB: u64 = 1 << 20;

pub fn run(directory: &Path, mut random: Rng) -> Result<Totals> {
    let [file_format, disk_format] = [(); 2].map(|()| FORMATS[random.usize(..FORMATS.len())]);
    let (files, per_file, each) = (random.u32(2..6), random.u64(5..80), random.u64(20..100));
    let rotating = LogFile::new(directory.join("gc.#.log")).rotate_by_count(files, per_file);
    let disk = Disk::new(random.fork());
    let (sender, announced) = mpsc::channel();
    let log = GcLog::builder()
        .agent(Agent::file(file_format, rotating))
        .agent(Agent::writer(disk_format, disk.clone()))
        .agent(Agent::callback(Format::JsonLines, move |record| {
            let _ = record.pause().map(|pause| sender.send(id_of(&pause)));
        }))
        .background(random.bool())
        .timeout(Duration::MAX)
        .build()?;

    thread::scope(|scope| {
        for collector in 0..COLLECTORS {
            let log = &log;
            scope.spawn(move || (1..=each).for_each(|n| collect(log, collector * each + n)));
        }
    });
    log.flush()?;
    disk.free();
    let (closed, lost, pauses) = (log.shutdown(), log.lost_records(), COLLECTORS * each);
    ensure!(lost == disk.refusals(), "{lost} records lost in {} writes", disk.refusals());
    ensure!(closed.is_ok() == (lost == 0), "{closed:?} after {lost} lost records");

    let order = Vec::from_iter(announced.try_iter());
    let all = BTreeSet::from_iter(order.iter().copied());
    ensure!(order.len() as u64 == pauses && all.iter().copied().eq(1..=pauses), "{order:?}");

    let in_last_file = (pauses - 1) % per_file + 1;
    let kept = pauses.min(u64::from(files - 1) * per_file + in_last_file);
    let paths = directory.read_dir()?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;

    let in_files = ids_in(Reader::open(paths)?).context("rotated files")?;
    let latest = BTreeSet::from_iter(order[(pauses - kept) as usize..].iter().copied());
    ensure!(in_files == latest, "{file_format:?} files hold {in_files:?}, not {latest:?}");

    let contents = disk.contents();
    let on_disk = ids_in(Reader::new(ShortReads(&contents, random))?).context("full disk")?;
    // A record that lacks only its last bytes is counted as lost, and may still be read.
    let possible = pauses.saturating_sub(lost)..=pauses;
    ensure!(
        on_disk.is_subset(&all) && possible.contains(&(on_disk.len() as u64)),
        "{disk_format:?}: {} pauses and {lost} lost ones, of {pauses}",
        on_disk.len()
    );
    Ok(Totals::from([("pauses", pauses), ("pauses lost and counted", lost)]))
}

fn collect(log: &GcLog, id: u64) {
    let total = 1000 * MIB;
    log.report(PauseStart::new(Cause::allocation(24), Heap::new(id * MIB, total)));
    thread::yield_now();
    log.report(CollectionEnd::new(CollectionKind::Global, Heap::new(MIB, total)));
    log.report(PauseEnd::new());
}

fn id_of(pause: &Pause) -> u64 {
    pause.heap_before().map_or(0, |heap| heap.used() / MIB)
}

fn ids_in(reader: Reader<'_>) -> Result<BTreeSet<u64>> {
    let mut ids = BTreeSet::new();
    for entry in reader {
        if let Fact::Pause(pause) = entry?.fact() {
            ensure!(ids.insert(id_of(pause)), "read twice: {pause:?}");
        }
    }
    Ok(ids)
}
