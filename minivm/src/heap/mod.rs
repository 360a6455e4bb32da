//! The heap: minivm's binding of MMTk.

// Lowest first: what a collection works on, its steps, MMTk's view of those, and allocating.
mod address_space;
mod instance;
mod header_bits;
mod history;
mod sizing;
mod critical;
mod interned;
mod trimming;
mod synchronizers;
mod roots;
mod references;
mod weak;
mod pause;
mod binding;
mod requests;
mod stores;
mod allocation;

pub use self::allocation::{LARGEST_SMALL, collect_at_each_allocation};
pub use self::binding::start;
pub use self::history::{Collection, await_news, history, subscribe, take_peak};
pub use self::instance::{Usage, usage};
pub use self::interned::intern;
pub use self::pause::retire;
pub use self::references::{PENDING, REFERENT, await_pending};
pub use self::roots::mark_of;
pub use self::sizing::{class_bytes, initial_size};
