//! What a thread is doing: as the VM sees it, and as Java does.

/// Where a thread is. The values are those of the [state word](crate::Words::STATE).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum State {
    /// In foreign code, or detached. It cannot touch the heap, and holds up no safepoint.
    Native = 0,
    /// Waiting inside the VM. It cannot touch the heap, and holds up no safepoint.
    Blocked = 1,
    /// Running the VM's own code. It may touch the heap, and must poll.
    Vm = 2,
    /// Running Java code. It may touch the heap, and must poll.
    Java = 3,
}

impl State {
    pub(crate) const ALL: [Self; 4] = [Self::Native, Self::Blocked, Self::Vm, Self::Java];
}

/// What `Thread.getState` and a thread dump say of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// None of the others. That includes native code and the VM's own waits.
    Runnable,
    /// Waiting to enter a monitor.
    Blocked,
    /// In `Object.wait` without a timeout.
    Waiting,
    /// In `Object.wait` with a timeout.
    TimedWaiting,
    /// Woken in `Object.wait`, and waiting to get the monitor back.
    Relocking,
    /// In `park` without a timeout.
    Parked,
    /// In `park` with a timeout.
    TimedParked,
    /// In `Thread.sleep`.
    Sleeping,
}

impl Status {
    pub(crate) const ALL: [Self; 8] = [
        Self::Runnable,
        Self::Blocked,
        Self::Waiting,
        Self::TimedWaiting,
        Self::Relocking,
        Self::Parked,
        Self::TimedParked,
        Self::Sleeping,
    ];

    /// The value for the field `threadStatus` of a `java.lang.Thread`: JVMTI's bits of state.
    pub const fn thread_status(self) -> i32 {
        match self {
            Self::Runnable => 0x005,
            Self::Blocked | Self::Relocking => 0x401,
            Self::Waiting => 0x191,
            Self::TimedWaiting => 0x1a1,
            Self::Parked => 0x291,
            Self::TimedParked => 0x2a1,
            Self::Sleeping => 0x0e1,
        }
    }
}
