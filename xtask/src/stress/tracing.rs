//! Tracing from every thread. Each record is numbered, and is either read back or counted as lost.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use vm_classpath::sweep::{Event, Listener, Observer};
use vm_trace::catalog::Catalog;
use vm_trace::format::Trace;
use vm_trace::{Engine, ErrorKind, ThreadTrace, Value};

use super::faults::Disk;
use super::totals::Totals;

/// The tracepoints of vm-trace's README.
pub mod points {
    include!("../../../vm-trace/tests/demo/vm.rs");
}

pub struct Tracing {
    engine: Engine,
    catalog: Catalog,
    /// `None` in the rounds that keep their records in memory.
    disk: Option<Disk>,
    hits: Arc<AtomicU64>,
}

pub struct Tracer {
    thread: ThreadTrace,
    number: usize,
    hits: Arc<AtomicU64>,
}

impl Tracer {
    /// Two records: a text of any length, and the next number of this thread.
    pub fn trace(&mut self, text: &[u8]) {
        points::Trc_VM_load_Entry!(self.thread, text);
        points::Trc_VM_load_Exit!(self.thread, self.number);
        self.number += 1;
        self.hits.fetch_add(2, Relaxed);
    }
}

impl Listener for Tracer {
    fn event(&mut self, event: Event<'_>) {
        if let Event::ClassStarted { name, .. } | Event::ReadStarted { name, .. } = event {
            self.trace(name.as_bytes());
        }
    }
}

impl Observer for Tracing {
    fn attach(&self) -> Box<dyn Listener> {
        Box::new(self.attach())
    }
}

/// What a trace holds.
#[derive(Default)]
struct Contents {
    records: u64,
    lost: u64,
    /// The places where a thread's numbers leap.
    gaps: u64,
}

impl Tracing {
    pub fn start(directory: &Path, random: &mut Rng) -> Result<Self> {
        let backlog = if random.bool() { "dynamic" } else { "nodynamic" };
        let options = format!("maximal=all,buffers={{{}k,{backlog}}}", random.u8(1..9));
        let mut builder = Engine::builder().components(points::COMPONENTS).options(&options);
        let disk = (random.u8(..4) > 0).then(|| Disk::new(random.fork()));
        if let Some(disk) = &disk {
            builder = builder.sink(disk.clone());
        }
        let engine = builder.dump_directory(directory).build()?;
        let catalog = Catalog::parse(points::CATALOG, "built-in")?;
        Ok(Self { engine, catalog, disk, hits: Arc::default() })
    }

    pub fn attach(&self) -> Tracer {
        let thread = self.engine.attach_thread("worker");
        Tracer { thread, number: 0, hits: Arc::clone(&self.hits) }
    }

    /// Takes a snap of the running threads, which must be whole.
    pub fn snap(&self) -> Result<Totals> {
        let mut snap = Vec::new();
        self.engine.snap_to(&mut snap)?;
        let contents = self.read(snap)?;
        ensure!(self.disk.is_some() || contents.gaps == 0, "a snap lacks records");
        Ok(Totals::from([("snaps", 1), ("records in snaps", contents.records)]))
    }

    pub fn finish(&self) -> Result<Totals> {
        ensure!(self.hits.load(Relaxed) > 0, "no tracepoint was hit");
        let Some(disk) = &self.disk else {
            let last = self.snap()?;
            ensure!(last.get("records in snaps") > 0, "the last snap is empty");
            return Ok(last);
        };
        disk.free();
        let outcome = self.engine.shutdown();
        let Contents { records, lost, gaps } = self.read(disk.contents())?;
        let (hits, counted) = (self.hits.load(Relaxed), self.engine.lost_records());
        ensure!(lost == counted, "the trace tells of {lost} lost records, the engine of {counted}");
        ensure!(records + lost == hits, "{records} records and {lost} lost ones, of {hits}");
        ensure!(lost > 0 || gaps == 0, "{gaps} gaps without a loss");
        let write_failed = outcome.as_ref().is_err_and(|it| it.kind() != ErrorKind::RecordsLost);
        ensure!(write_failed == (disk.refusals() > 0), "{outcome:?}");
        ensure!(lost == 0 || outcome.is_err(), "the shutdown hid {lost} lost records");
        Ok(Totals::from([("records streamed", records), ("records lost and counted", lost)]))
    }

    fn read(&self, bytes: Vec<u8>) -> Result<Contents> {
        let mut trace = Trace::from_bytes(bytes)?;
        let mut records = trace.records(&self.catalog);
        let (mut contents, mut latest) = (Contents::default(), HashMap::new());
        for record in &mut records {
            let record = record?;
            contents.lost += record.lost_records().unwrap_or(0);
            if record.component() != points::VM.name() {
                continue;
            }
            contents.records += 1;
            if let Some(Value::Unsigned(number)) = record.values().next()
                && let Some(before) = latest.insert(record.thread_id(), number)
            {
                ensure!(before < number, "record {number} follows record {before}");
                contents.gaps += u64::from(number != before + 1);
            }
        }
        match records.warnings().iter().find(|it| it.to_string().contains("damaged")) {
            Some(damage) => bail!("{damage}"),
            None => Ok(contents),
        }
    }
}
