//! What a thread dump says about a thread and its locks.

use core::fmt;
use core::time::Duration;

/// An object that is locked or waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LockObject<'a> {
    address: u64,
    class: &'a str,
    is_mirror: bool,
}

impl<'a> LockObject<'a> {
    /// An instance of `class`, which is named as by `Class.getName`.
    pub const fn new(address: u64, class: &'a str) -> Self {
        Self { address, class, is_mirror: false }
    }

    /// The `Class` object of `class`, which its static synchronized methods lock.
    pub const fn class_object(address: u64, class: &'a str) -> Self {
        Self { address, class, is_mirror: true }
    }
}

impl fmt::Display for LockObject<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mirror = if self.is_mirror { "java.lang.Class for " } else { "" };
        write!(out, "<{:#018x}> (a {mirror}{})", self.address, self.class)
    }
}

/// What a thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ThreadState<'a> {
    /// Running.
    Runnable,
    /// In `Thread.sleep`.
    Sleeping,
    /// In `Object.wait` without a timeout.
    Waiting(LockObject<'a>),
    /// In `Object.wait` with a timeout.
    TimedWaiting(LockObject<'a>),
    /// Woken in `Object.wait`, and waiting to get the monitor back.
    Relocking(LockObject<'a>),
    /// Waiting to enter a monitor.
    Blocked(LockObject<'a>),
    /// In `LockSupport.park`, with its blocker if it has one.
    Parked(Option<LockObject<'a>>),
    /// In `LockSupport.parkNanos` or `parkUntil`.
    TimedParked(Option<LockObject<'a>>),
}

impl<'a> ThreadState<'a> {
    /// The status in the thread's first line, and the state in its second.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Runnable => ("runnable", "RUNNABLE"),
            Self::Sleeping => ("waiting on condition", "TIMED_WAITING (sleeping)"),
            Self::Waiting(_) => ("in Object.wait()", "WAITING (on object monitor)"),
            Self::TimedWaiting(_) => ("in Object.wait()", "TIMED_WAITING (on object monitor)"),
            Self::Relocking(_) => ("in Object.wait()", "BLOCKED (on object monitor)"),
            Self::Blocked(_) => ("waiting for monitor entry", "BLOCKED (on object monitor)"),
            Self::Parked(_) => ("waiting on condition", "WAITING (parking)"),
            Self::TimedParked(_) => ("waiting on condition", "TIMED_WAITING (parking)"),
        }
    }

    /// The line under the top frame.
    pub(super) fn awaited(self) -> Option<(&'static str, LockObject<'a>)> {
        match self {
            Self::Runnable | Self::Sleeping => None,
            Self::Waiting(lock) | Self::TimedWaiting(lock) => Some(("waiting on", lock)),
            Self::Relocking(lock) => Some(("waiting to re-lock in wait()", lock)),
            Self::Blocked(lock) => Some(("waiting to lock", lock)),
            // HotSpot has two spaces here.
            Self::Parked(lock) | Self::TimedParked(lock) => Some(("parking to wait for ", lock?)),
        }
    }
}

/// The facts in the first lines of a thread. Those that are not given print as 0.
///
/// ```
/// use vm_stackwalk::{DumpStyle, ThreadDump, ThreadInfo, ThreadState};
///
/// let thread = ThreadInfo::new("Finalizer", 3, ThreadState::Runnable).daemon(true).priority(8);
/// let mut dump = ThreadDump::new(String::new(), DumpStyle::Jdk17);
/// dump.thread(&thread)?.finish()?;
/// assert!(dump.into_inner().starts_with("\"Finalizer\" #3 daemon prio=8 "));
/// # Ok::<(), std::fmt::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ThreadInfo<'a> {
    pub(super) name: &'a str,
    pub(super) id: u64,
    pub(super) state: ThreadState<'a>,
    pub(super) daemon: bool,
    pub(super) priority: u8,
    pub(super) os_priority: i32,
    pub(super) os_id: u64,
    pub(super) cpu: Duration,
    pub(super) elapsed: Duration,
    pub(super) address: u64,
    pub(super) stack_pointer: u64,
}

impl<'a> ThreadInfo<'a> {
    /// A thread of normal priority that is no daemon. `id` is `Thread.getId`.
    pub const fn new(name: &'a str, id: u64, state: ThreadState<'a>) -> Self {
        Self {
            name,
            id,
            state,
            daemon: false,
            priority: 5,
            os_priority: 0,
            os_id: 0,
            cpu: Duration::ZERO,
            elapsed: Duration::ZERO,
            address: 0,
            stack_pointer: 0,
        }
    }

    /// `Thread.isDaemon`.
    pub const fn daemon(self, daemon: bool) -> Self {
        Self { daemon, ..self }
    }

    /// `Thread.getPriority`.
    pub const fn priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }

    /// The operating system's id and priority: `nid` and `os_prio`.
    pub const fn os_thread(self, os_id: u64, os_priority: i32) -> Self {
        Self { os_id, os_priority, ..self }
    }

    /// The processor time that it has used, and its age.
    pub const fn times(self, cpu: Duration, elapsed: Duration) -> Self {
        Self { cpu, elapsed, ..self }
    }

    /// The address of the VM's record of the thread (`tid`), and of its newest Java frame.
    pub const fn addresses(self, address: u64, stack_pointer: u64) -> Self {
        Self { address, stack_pointer, ..self }
    }
}
