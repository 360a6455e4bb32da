//! What a VM tells the compiler, and what compiled code asks of it.

// Lowest first: the trait comes last, since it gives all the others.
mod helper;
mod thread;
mod layout;
mod resolution;
mod facts;
mod types;
mod intrinsic;
mod field;
mod callee;
mod answers;

pub use self::answers::{Runtime, Use};
pub(crate) use self::callee::Route;
pub use self::callee::{Body, Callee, Guard, Guess, Itable};
pub use self::facts::{Constant, Facts};
pub(crate) use self::field::Position;
pub use self::field::{Field, Initialization};
pub use self::helper::Helper;
pub use self::intrinsic::{Access, Intrinsic};
pub use self::layout::{Bump, ClassField, Layout, ThinLocks, WriteBarrier};
pub use self::resolution::{Resolution, Resolved};
pub use self::thread::Thread;
pub use self::types::{Probe, TypeTest};
