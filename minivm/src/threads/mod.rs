//! Java's threads: their locks, their lives, and what others see of them.

// Lowest first.
mod os;
mod faults;
mod monitors;
mod census;
mod lifecycle;
mod snapshot;
mod dump;
mod signals;

pub use self::census::{census, platform_thread, platform_threads, reset_peak};
pub use self::dump::parked_on;
pub use self::faults::survive_bus_error;
pub use self::lifecycle::{STACK_RESERVE, attach, detach, handle_of};
pub use self::os::{cpu_times, set_os_name};
pub use self::signals::{raise_signal, register_signal, signal_number};
pub use self::snapshot::{Snapshot, synchronizer_owner};
