//! Java's threads: their locks, their lives, and what others see of them.

// Lowest first.
mod os;
mod monitors;
mod lifecycle;
mod snapshot;
mod dump;
mod signals;

pub use self::lifecycle::{STACK_RESERVE, attach, detach, handle_of};
pub use self::os::set_os_name;
pub use self::signals::{raise_signal, register_signal, signal_number};
pub use self::snapshot::Snapshot;
