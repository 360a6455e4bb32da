//! What the threads of one VM share.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use crate::counters::Counters;
use crate::handle::Handle;
use crate::safepoint::Safepoints;
use crate::sync::Mutex;
use crate::table::Table;
use crate::vm::Vm;

/// The threads and monitors of one VM. A clone is another handle to the same.
///
/// A thread [attaches](Self::attach) itself. One that does not, such as a collector's, can still
/// [stop the world](Self::stop) or [one thread](Self::pause).
///
/// ```
/// use vm_threads::{State, Threads, simple::SimpleVm};
///
/// let threads = Threads::<SimpleVm>::new();
/// let mut main = threads.attach("main".into())?;
/// assert_eq!(main.enter(|thread| thread.handle().state()), State::Vm);
/// assert_eq!(threads.stop().threads()[0].data(), "main");
/// # Ok::<(), vm_threads::Error>(())
/// ```
pub struct Threads<V: Vm>(pub(crate) Arc<Shared<V>>);

pub(crate) struct Shared<V: Vm> {
    pub safepoints: Safepoints<V>,
    pub monitors: Table<V>,
    pub counters: Counters,
    /// When the world was last resumed, or made.
    pub running_since: Mutex<Instant>,
}

impl<V: Vm> Threads<V> {
    /// No threads yet.
    pub fn new() -> Self {
        Self::counting(Counters::default())
    }

    /// The same, with HotSpot's counters `java.threads.*`, `sun.rt.safepoint*`,
    /// `sun.rt.applicationTime` and `sun.rt._sync_*` kept in `registry`. No fast path counts.
    #[cfg(feature = "perf")]
    pub fn with_counters(registry: &vm_perf::Registry) -> Self {
        Self::counting(Counters::new(registry))
    }

    fn counting(counters: Counters) -> Self {
        Self(Arc::new(Shared {
            safepoints: Safepoints::new(),
            monitors: Table::new(),
            counters,
            running_since: Mutex::new(Instant::now()),
        }))
    }

    /// The threads that were attached a moment ago.
    pub fn list(&self) -> Vec<Handle<V>> {
        self.0.safepoints.threads()
    }

    /// How many monitors are inflated. A VM that seldom collects can tell by it when to
    /// [deflate](crate::World::deflate).
    pub fn monitor_count(&self) -> usize {
        self.0.monitors.used_count()
    }
}

impl<V: Vm> Default for Threads<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: Vm> Clone for Threads<V> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<V: Vm> fmt::Debug for Threads<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.list()).finish()
    }
}
