//! Feeding HotSpot's counters from a sweep.

use std::time::Duration;

use vm_classfile::{ClassFile, Method};
use vm_perf::{ClassLoading, Compilation, OpenScope, Registry, ThreadTimers, Timer};

use super::observe::{Event, Listener, Observer};

/// How long a worker holds its figures back, so that workers do not contend for the counters.
const BATCH: Duration = Duration::from_millis(10);

/// An [`Observer`] that feeds the counters behind `jstat -class` and `jstat -compiler`.
///
/// ```
/// use std::ops::ControlFlow;
/// use vm_classpath::sweep::{Counters, Sweep, VerifyOnly};
/// # let directory = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweep/example.rs"));
/// # let opened = vm_classpath::ClassPath::builder().targets([directory.path()]).open()?;
///
/// let registry = vm_perf::Registry::new();
/// let counters = Counters::new(&registry);
/// Sweep::new(&opened).observer(&counters).plan()?.run(&VerifyOnly, |_| ControlFlow::Continue(()))?;
/// assert_eq!(registry.snapshot().number("java.cls.loadedClasses"), Some(3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Counters {
    registry: Registry,
    loading: ClassLoading,
    compilation: Compilation,
}

impl Counters {
    /// Finds or makes the counters in `registry`.
    pub fn new(registry: &Registry) -> Self {
        let (loading, compilation) = (ClassLoading::new(registry), Compilation::new(registry));
        Self { registry: registry.clone(), loading, compilation }
    }
}

impl Observer for Counters {
    fn attach(&self) -> Box<dyn Listener> {
        let timers = self.registry.thread_timers().batched(BATCH);
        Box::new(Meter { counters: self.clone(), scopes: Scopes { timers, open: Vec::new() } })
    }
}

struct Meter {
    counters: Counters,
    scopes: Scopes,
}

struct Scopes {
    timers: ThreadTimers,
    open: Vec<OpenScope>,
}

impl Scopes {
    fn begin(&mut self, timer: &Timer) {
        self.open.push(self.timers.begin(timer));
    }

    /// Also ends the scopes inside it, at the same reading of the clock.
    fn end(&mut self) {
        self.open.pop().into_iter().for_each(|scope| self.timers.end(scope));
    }

    /// Begins a scope that ends with the one around it.
    fn begin_inner(&self, timer: &Timer) {
        let _ends_with_outer = self.timers.begin(timer);
    }
}

impl Listener for Meter {
    fn event(&mut self, event: Event<'_>) {
        let Counters { loading, compilation, .. } = &self.counters;
        match event {
            Event::ReadStarted { from_jdk: true, .. } => self.scopes.begin(&loading.boot_load),
            Event::ReadStarted { from_jdk: false, .. } => self.scopes.begin(&loading.load),
            Event::ParseStarted { .. } => self.scopes.begin_inner(&loading.parse),
            Event::VerifyStarted { .. } => {
                self.scopes.begin(&loading.link);
                self.scopes.begin_inner(&loading.verify);
            }
            Event::ReadFinished { .. } | Event::VerifyFinished { .. } => self.scopes.end(),
            Event::Loaded { file, from_jdk } => self.count_loaded(file, from_jdk),
            Event::CompileStarted { .. } => self.scopes.begin(&compilation.compile),
            Event::CompileFinished { method, failed } => {
                self.scopes.end();
                let (class, name) =
                    (method.class().name().to_string_lossy(), method.name().to_string_lossy());
                if failed {
                    compilation.failed(&class, &name);
                } else {
                    compilation.succeeded(&class, &name, code_size(method) as u32);
                }
            }
            Event::ClassStarted { .. } | Event::ClassFinished { .. } => {}
        }
    }
}

impl Meter {
    fn count_loaded(&self, file: &ClassFile<'_>, from_jdk: bool) {
        let (loading, timers) = (&self.counters.loading, &self.scopes.timers);
        let size = file.bytes().len() as u64;
        timers.add(&loading.loaded_classes, 1);
        timers.add(&loading.loaded_bytes, size);
        timers
            .add(if from_jdk { &loading.boot_class_bytes } else { &loading.app_class_bytes }, size);
        timers.add(&loading.method_bytes, file.methods().map(code_size).sum::<usize>() as u64);
    }
}

fn code_size(method: Method<'_>) -> usize {
    method.code().map_or(0, |code| code.bytecode().len())
}
