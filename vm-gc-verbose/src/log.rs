//! The hook that a collector fires, and how to set it up.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::chain::{Chains, Policy};
use crate::clock::Calendar;
use crate::event::{Event, Stamped, Thread};
use crate::output::Output;
use crate::sync::{AtomicU8, thread};
use crate::{Agent, Clock, Error, ErrorKind};

/// One VM's GC log. Any thread may report to it. The default has no agent.
///
/// Dropping it shuts it down, but only [`shutdown`](Self::shutdown) tells whether all was written.
///
/// ```
/// use vm_gc_verbose::event::{Cause, Heap, PauseEnd, PauseStart};
/// use vm_gc_verbose::{Agent, Format, GcLog};
///
/// let log = GcLog::builder().agent(Agent::stderr(Format::Xml)).background(true).build()?;
/// if log.is_enabled() {
///     log.report(PauseStart::new(Cause::other("heap dump"), Heap::new(1 << 20, 8 << 20)));
///     log.report(PauseEnd::new());
/// }
/// log.shutdown()?;
/// assert_eq!(log.lost_records(), 0);
/// # Ok::<(), vm_gc_verbose::Error>(())
/// ```
#[derive(Default)]
pub struct GcLog {
    /// One word, so that turning the log on cannot undo a shutdown that races it.
    state: AtomicU8,
    active: Option<Active>,
}

const OFF: u8 = 0;
const ON: u8 = 1;
const CLOSED: u8 = 2;

struct Active {
    clock: Box<dyn Clock>,
    chains: Arc<Chains>,
}

impl GcLog {
    /// Starts to set a log up.
    pub fn builder() -> GcLogBuilder {
        let policy =
            Policy { background: false, capacity: 16_384, timeout: Duration::from_secs(5) };
        GcLogBuilder {
            agents: Vec::new(),
            clock: Box::new(Instant::now()),
            local_time: false,
            policy,
        }
    }

    /// Whether events go anywhere. Ask before gathering figures that are costly.
    #[inline]
    pub fn is_enabled(&self) -> bool {
        self.state.load(Ordering::Relaxed) == ON
    }

    /// Turns logging off or on again, between pauses. Without an agent, or after a shutdown, it
    /// stays off.
    pub fn set_enabled(&self, enabled: bool) {
        let (from, to) = if enabled && self.active.is_some() { (OFF, ON) } else { (ON, OFF) };
        let _ = self.state.compare_exchange(from, to, Ordering::Relaxed, Ordering::Relaxed);
    }

    /// Appends an [event](crate::event) to the chain. It never fails: see
    /// [`lost_records`](Self::lost_records).
    #[inline]
    pub fn report(&self, event: impl Into<Event>) {
        if self.is_enabled() {
            self.append(event.into());
        }
    }

    fn append(&self, Event { payload, at, thread }: Event) {
        let Some(Active { clock, chains }) = &self.active else { return };
        chains.append(Stamped {
            at: at.unwrap_or_else(|| clock.uptime()),
            thread: thread.unwrap_or_else(Thread::current),
            ends_chain: payload.ends_chain(),
            payload,
        });
    }

    /// How many records are missing: one for each chain that found the queue full, and one for
    /// each write that failed.
    pub fn lost_records(&self) -> u64 {
        self.active.as_ref().map_or(0, |active| active.chains.losses.records())
    }

    /// Ends the chain, and waits until the agents have had every finished record.
    ///
    /// # Errors
    /// [`ErrorKind::TimedOut`] if they take longer than [`GcLogBuilder::timeout`].
    pub fn flush(&self) -> Result<(), Error> {
        self.wait(false)
    }

    /// Writes what is left and the footers. Later events are ignored.
    ///
    /// # Errors
    /// [`ErrorKind::TimedOut`] if an agent is blocked, the first failure to write in the life of
    /// the log, or else [`ErrorKind::RecordsLost`] if the queue was ever full.
    pub fn shutdown(&self) -> Result<(), Error> {
        self.state.swap(CLOSED, Ordering::Relaxed);
        self.wait(true)?;
        let cause = self.active.as_ref().and_then(|active| active.chains.losses.first_error.get());
        let lost = self.lost_records();
        let message = format!("the GC log lost {lost} of its records");
        match (lost, cause.cloned()) {
            (0, None) => Ok(()),
            (0, Some(cause)) => Err(Error::io("the GC log lacks its footer", cause)),
            (_, Some(cause)) => Err(Error::io(message, cause)),
            (_, None) => Err(Error::new(ErrorKind::RecordsLost, message + ": its queue was full")),
        }
    }

    fn wait(&self, close: bool) -> Result<(), Error> {
        if self.active.as_ref().is_none_or(|active| active.chains.flush(close)) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::TimedOut, "the GC log is blocked in a write"))
    }
}

impl Drop for GcLog {
    fn drop(&mut self) {
        if self.state.load(Ordering::Relaxed) != CLOSED {
            let _ = self.shutdown();
        }
    }
}

impl fmt::Debug for GcLog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("GcLog").field("enabled", &self.is_enabled()).finish_non_exhaustive()
    }
}

/// The options of a [`GcLog`].
#[must_use]
pub struct GcLogBuilder {
    agents: Vec<Agent>,
    clock: Box<dyn Clock>,
    local_time: bool,
    policy: Policy,
}

impl GcLogBuilder {
    /// Adds an output. Each gets every record.
    pub fn agent(mut self, agent: Agent) -> Self {
        self.agents.push(agent);
        self
    }

    /// Replaces the clock, which by default counts from the call of [`GcLog::builder`].
    pub fn clock(mut self, clock: impl Clock) -> Self {
        self.clock = Box::new(clock);
        self
    }

    /// Prints dates in the system's time zone, as OpenJ9 does. This reads `TZ`. Default: UTC.
    pub fn local_time(mut self, local_time: bool) -> Self {
        self.local_time = local_time;
        self
    }

    /// Formats and writes on a thread of the log's own, so that a blocked disk cannot stop the
    /// collector. Default: the thread that ends a chain writes it.
    pub fn background(mut self, background: bool) -> Self {
        self.policy.background = background;
        self
    }

    /// How many events may wait to be written before chains are dropped. Default: 16,384.
    pub fn queue_capacity(mut self, events: usize) -> Self {
        self.policy.capacity = events.max(1);
        self
    }

    /// How long `flush` and `shutdown` wait for another thread's write. Default: five seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.policy.timeout = timeout;
        self
    }

    /// Opens the agents.
    ///
    /// # Errors
    /// If a file cannot be created, or the background thread cannot start.
    pub fn build(self) -> Result<GcLog, Error> {
        if self.agents.is_empty() {
            return Ok(GcLog::default());
        }
        let calendar = Calendar::new(self.clock.as_ref(), self.local_time);
        let now = self.clock.uptime();
        let agents = self.agents.into_iter().map(|agent| agent.open(calendar, now));
        let output = Output::new(agents.collect::<Result<_, _>>()?);
        let chains = Arc::new(Chains::new(output, self.policy));
        if self.policy.background {
            let chains = Arc::clone(&chains);
            // Never joined: it may be stuck in a write for good.
            thread::Builder::new()
                .name("GC log".into())
                .spawn(move || chains.write_until_closed())
                .map_err(|error| Error::io("cannot start the GC log's thread", error))?;
        }
        let active = Some(Active { clock: self.clock, chains });
        Ok(GcLog { state: AtomicU8::new(ON), active })
    }
}

impl fmt::Debug for GcLogBuilder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("GcLogBuilder").field("agents", &self.agents).finish_non_exhaustive()
    }
}
