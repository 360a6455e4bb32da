//! The counters behind `jstat -compiler` and `-printcompilation`.

use crate::{Counter, Registry, TextVariable, Timer, Unit, Variable};

const METHOD_NAME_CAPACITY: usize = 255;
/// HotSpot's code for a compilation that is neither on-stack replacement nor a native wrapper.
const NORMAL_COMPILE: i64 = 1;

/// What `jstat -compiler` and `jstat -printcompilation` show. The default value is turned off.
///
/// ```
/// let registry = vm_perf::Registry::new();
/// let (compiler, timers) = (vm_perf::Compilation::new(&registry), registry.thread_timers());
/// drop(timers.enter(&compiler.compile));
/// compiler.succeeded("demo/Main", "run", 42);
/// assert_eq!(registry.snapshot().text("sun.ci.lastMethod"), Some("demo/Main run"));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Compilation {
    /// Compiling one method: `java.ci.totalTime` and `sun.ci.totalCompiles`.
    pub compile: Timer,
    /// Compilations whose result was out of date when it was ready: `sun.ci.totalInvalidates`.
    pub invalidations: Counter,
    bailouts: Counter,
    last_method: TextVariable,
    last_size: Variable,
    last_type: Variable,
    last_failed_method: TextVariable,
    last_failed_type: Variable,
}

impl Compilation {
    /// Finds or makes the counters in `registry`.
    pub fn new(registry: &Registry) -> Self {
        let compile = registry.timer("java.ci.totalTime").label("compile");
        let method = |name| registry.text_variable(name, METHOD_NAME_CAPACITY);
        Self {
            compile: compile.events("sun.ci.totalCompiles").build(),
            invalidations: registry.counter("sun.ci.totalInvalidates", Unit::Events),
            bailouts: registry.counter("sun.ci.totalBailouts", Unit::Events),
            last_method: method("sun.ci.lastMethod"),
            last_size: registry.variable("sun.ci.lastSize", Unit::Bytes),
            last_type: registry.variable("sun.ci.lastType", Unit::None),
            last_failed_method: method("sun.ci.lastFailedMethod"),
            last_failed_type: registry.variable("sun.ci.lastFailedType", Unit::None),
        }
    }

    /// Names the method that was compiled last. `class` is an internal name, with slashes.
    pub fn succeeded(&self, class: &str, method: &str, bytecode_len: u32) {
        self.last_method.set(&format!("{class} {method}"));
        self.last_size.set(bytecode_len.into());
        self.last_type.set(NORMAL_COMPILE);
    }

    /// Counts a method that the compiler gave up on, and names it.
    pub fn failed(&self, class: &str, method: &str) {
        self.bailouts.increment();
        self.last_failed_method.set(&format!("{class} {method}"));
        self.last_failed_type.set(NORMAL_COMPILE);
    }
}
