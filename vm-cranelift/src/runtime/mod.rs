//! What a VM tells the compiler, and what compiled code asks of it.

// Lowest first: the trait comes last, since it gives the layout.
mod helper;
mod thread;
mod layout;
mod resolution;
mod answers;

pub use self::answers::{Callee, Field, Initialization, Runtime, Use};
pub(crate) use self::answers::{Position, Route};
pub use self::helper::Helper;
pub use self::layout::{ClassField, Layout, WriteBarrier};
pub use self::resolution::{Resolution, Resolved};
pub use self::thread::Thread;
