//! What the VM tells the outside: counters for `jstat`, the GC log and the trace.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result};
use vm_gc_verbose::event::Initialized;
use vm_gc_verbose::{Agent, Format, GcLog};
use vm_perf::{ClassLoading, Compilation, GarbageCollection, Registry};
use vm_trace::catalog::Catalog;
use vm_trace::format::Trace;
use vm_trace::tdf::Tdf;
use vm_trace::{Engine, ThreadTrace};

use crate::console::warning;
use crate::process::process;
use crate::{console, trace};

pub struct Telemetry {
    pub counters: Registry,
    pub classes: ClassLoading,
    pub compiler: Compilation,
    pub gc: GarbageCollection,
    pub gc_log: GcLog,
    pub engine: Engine,
    /// `-verbose:class`, which `ClassLoadingMXBean` can change.
    pub prints_classes: AtomicBool,
    /// `-verbose:gc`, which `MemoryMXBean` can change.
    pub prints_collections: AtomicBool,
}

static TELEMETRY: OnceLock<Telemetry> = OnceLock::new();

#[inline]
pub fn telemetry() -> &'static Telemetry {
    TELEMETRY.get().expect("the VM has started")
}

/// Standard output, while `-verbose:gc` is on.
struct VerboseGc;

impl io::Write for VerboseGc {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let is_on = TELEMETRY
            .get()
            .map_or(process().options.verbose_gc, |it| it.prints_collections.load(Relaxed));
        if is_on { io::stdout().write(text) } else { Ok(text.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

pub fn start() -> Result<()> {
    let (options, home) = (&process().options, process().jdk.home());
    let engine = Engine::builder().components(trace::COMPONENTS);
    // Unless it is told what to trace, it keeps the last few events in memory for a crash.
    let wanted = if options.trace.is_empty() {
        "maximal=minivm{level1}".into()
    } else {
        options.trace.join(",")
    };
    let engine = engine.options(&wanted).build()?;

    let mut gc_log = GcLog::builder();
    if let Some(file) = &options.gc_log {
        gc_log = gc_log.agent(Agent::file(Format::Xml, file.clone().home(home)));
    }
    let gc_log = gc_log.agent(Agent::writer(Format::Unified, VerboseGc)).build()?;
    let (initial, max) = (options.initial_heap as u64, options.max_heap as u64);
    let collector = Initialized::new(format!("{:?}", options.collector));
    gc_log.report(collector.heap_size(initial, max).vm_args(&options.words));

    let counters = Registry::builder()
        .command(options.property("sun.java.command").unwrap_or_default())
        .vm_args(&options.words);
    let counters = match options.hide_counters {
        true => counters.build(),
        false => counters.tick_every(Duration::from_millis(50)).publish().remove_at_exit().build(),
    };
    TELEMETRY.get_or_init(|| Telemetry {
        classes: ClassLoading::new(&counters),
        compiler: Compilation::new(&counters),
        gc: GarbageCollection::new(&counters),
        counters,
        gc_log,
        engine,
        prints_collections: options.verbose_gc.into(),
        prints_classes: options.verbose_classes.into(),
    });
    Ok(())
}

/// Completes the files. The program has run by now, so a failure is only worth a warning.
pub fn shut_down() {
    let Some(telemetry) = TELEMETRY.get() else { return };
    telemetry.counters.unpublish();
    if let Err(error) = telemetry.engine.shutdown() {
        warning!("minivm: {error:#}");
    }
    if let Err(error) = telemetry.gc_log.shutdown() {
        warning!("minivm: {error:#}");
    }
}

/// The newest lines of the trace that is in memory.
pub fn last_tracepoints(count: usize) -> Result<Vec<String>> {
    let (mut bytes, mut catalog) = (Vec::new(), Catalog::new());
    TELEMETRY.get().context("there is no trace yet")?.engine.snap_to(&mut bytes)?;
    catalog.add(&Tdf::parse(include_str!("../minivm.tdf"), "minivm.tdf")?);
    catalog.add_engine_records();
    let mut trace = Trace::from_bytes(bytes)?;
    let lines = trace
        .records(&catalog)
        .flatten()
        .map(|it| format!("{:?}: {}", it.thread_name(), it.message().escape_debug()));
    let mut lines: Vec<_> = lines.collect();
    Ok(lines.split_off(lines.len().saturating_sub(count)))
}

/// Ends the process at once.
pub fn exit(status: i32) -> ! {
    shut_down();
    std::process::exit(status)
}

thread_local! {
    /// It has no destructor, since C may call Java from its own, which run after Rust's.
    static TRACE: ManuallyDrop<RefCell<Option<Rc<ThreadTrace>>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// The running thread's trace, which starts at its first tracepoint.
pub fn tracer() -> Rc<ThreadTrace> {
    let start =
        || telemetry().engine.attach_thread(thread::current().name().unwrap_or("main")).into();
    TRACE.with(|trace| Rc::clone(trace.borrow_mut().get_or_insert_with(start)))
}

/// The running thread has ended as a Java thread.
pub fn end_trace() {
    TRACE.with(|trace| trace.take());
}

/// Prints a line of `-verbose:class`, if that is on.
pub fn print_class_event(tags: &str, text: impl FnOnce() -> String) {
    if telemetry().prints_classes.load(Relaxed) {
        let uptime = process().started.elapsed().as_secs_f64();
        console::print(&format!("[{uptime:.3}s][info][{tags}] {}\n", text()));
    }
}
