//! What the VM tells the outside: counters for `jstat`, the GC log and the trace.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use vm_gc_verbose::event::Initialized;
use vm_gc_verbose::{Agent, Format, GcLog};
use vm_perf::{ClassLoading, Compilation, GarbageCollection, Registry, ThreadTimers, Timer};
use vm_trace::{Engine, ThreadTrace};

use crate::memory::Heap;
use crate::options::Options;
use crate::trace;
use crate::vm::Vm;

pub struct Telemetry {
    pub started: Instant,
    pub registry: Registry,
    pub timers: ThreadTimers,
    pub classes: ClassLoading,
    pub compiler: Compilation,
    pub gc: GarbageCollection,
    pub gc_log: GcLog,
    pub trace: ThreadTrace,
    engine: Engine,
}

impl Telemetry {
    pub fn new(options: &Options, java_home: &Path) -> Result<Self> {
        let engine = Engine::builder().components(trace::COMPONENTS);
        let engine = engine.options(&options.trace.join(",")).build()?;

        let mut gc_log = GcLog::builder();
        if let Some(file) = &options.gc_log {
            gc_log = gc_log.agent(Agent::file(Format::Xml, file.clone().home(java_home)));
        }
        let gc_log = gc_log.build()?;
        let (initial, max) = (Heap::INITIAL_CAPACITY as u64, options.max_heap as u64);
        gc_log.report(Initialized::new("semispace").heap_size(initial, max));

        let registry = Registry::builder()
            .enabled(options.publish_counters)
            .command(&options.main_class)
            .tick_every(Duration::from_millis(50))
            .publish()
            .build();

        Ok(Self {
            started: Instant::now(),
            timers: registry.thread_timers(),
            classes: ClassLoading::new(&registry),
            compiler: Compilation::new(&registry),
            gc: GarbageCollection::new(&registry),
            registry,
            gc_log,
            trace: engine.attach_thread("main"),
            engine,
        })
    }

    /// Completes the files. The program has run by now, so a failure is only worth a warning.
    pub fn shut_down(&self) {
        self.registry.unpublish();
        if let Err(error) = self.engine.shutdown() {
            eprintln!("minivm: {error:#}");
        }
        if let Err(error) = self.gc_log.shutdown() {
            eprintln!("minivm: {error:#}");
        }
    }
}

impl Vm {
    /// Counts and times some work, which may itself contain timed work.
    pub fn timed<T>(
        &mut self,
        timer: fn(&Telemetry) -> &Timer,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let scope = self.telemetry.timers.begin(timer(&self.telemetry));
        let result = work(self);
        self.telemetry.timers.end(scope);
        result
    }
}
