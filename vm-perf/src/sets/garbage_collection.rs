//! The counters behind `jstat -gc`, `-gcutil` and `-gccause`.

use crate::{Registry, TextVariable, Timer, Unit, Variable};

const CAUSE_CAPACITY: usize = 79;

/// What `jstat -gc`, `-gcutil` and `-gccause` show. The default value is turned off.
///
/// A collector uses the spaces and timers that fit it, and the others show as 0.
///
/// ```
/// let registry = vm_perf::Registry::new();
/// let gc = vm_perf::GarbageCollection::new(&registry);
/// gc.young.record(std::time::Duration::from_millis(3));
/// gc.eden.set(0, 64 << 20);
/// assert_eq!(registry.snapshot().number("sun.gc.collector.0.invocations"), Some(1));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GarbageCollection {
    /// Where new objects go: columns EC and EU.
    pub eden: Space,
    /// The two survivor spaces: S0C, S0U, S1C and S1U.
    pub survivors: [Space; 2],
    /// The old generation: OC and OU.
    pub old: Space,
    /// Class metadata: MC and MU.
    pub metaspace: Space,
    /// The part of that which compressed class pointers reach: CCSC and CCSU.
    pub class_space: Space,
    /// Collections of the young generation: YGC and YGCT.
    pub young: Timer,
    /// Collections of the whole heap: FGC and FGCT.
    pub full: Timer,
    /// The pauses of concurrent cycles: CGC and CGCT.
    pub concurrent: Timer,
    /// Why the collection in progress runs, and `No GC` otherwise: GCC.
    pub cause: TextVariable,
    /// Why the last collection ran: LGCC.
    pub last_cause: TextVariable,
}

/// The size of one part of the heap. The default value is turned off.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Space {
    /// Bytes in use.
    pub used: Variable,
    /// Bytes committed.
    pub capacity: Variable,
}

impl GarbageCollection {
    /// Finds or makes the counters in `registry`.
    pub fn new(registry: &Registry) -> Self {
        let space = |name: &str| Space {
            used: registry.variable(&format!("sun.gc.{name}.used"), Unit::Bytes),
            capacity: registry.variable(&format!("sun.gc.{name}.capacity"), Unit::Bytes),
        };
        let collector = |index: u8, label| {
            let [time, events] =
                ["time", "invocations"].map(|name| format!("sun.gc.collector.{index}.{name}"));
            registry.timer(&time).events(&events).label(label).build()
        };
        let cause = |name| {
            let cause = registry.text_variable(name, CAUSE_CAPACITY);
            if cause.get().is_empty() {
                cause.set("No GC");
            }
            cause
        };
        Self {
            eden: space("generation.0.space.0"),
            survivors: [space("generation.0.space.1"), space("generation.0.space.2")],
            old: space("generation.1.space.0"),
            metaspace: space("metaspace"),
            class_space: space("compressedclassspace"),
            young: collector(0, "young GC"),
            full: collector(1, "full GC"),
            concurrent: collector(2, "concurrent GC"),
            cause: cause("sun.gc.cause"),
            last_cause: cause("sun.gc.lastCause"),
        }
    }
}

impl Space {
    /// Sets both sizes, in bytes.
    pub fn set(&self, used: usize, capacity: usize) {
        self.capacity.set(capacity.try_into().unwrap_or(i64::MAX));
        self.used.set(used.try_into().unwrap_or(i64::MAX));
    }
}
