//! Linking in a sweep: what any backend can ask for, and the backend that asks for all of it.

// Lowest first: the classes as the linker sees them, the words for its errors, what handlers do
// with them, then the backend.
mod classes;
mod copies;
pub(super) mod explain;
mod caught;
mod flow;
mod handlers;
mod guards;
mod references;
mod backend;

pub use self::backend::Link;
pub(super) use self::caught::Caught;
pub(super) use self::copies::Copies;
pub(super) use self::flow::{after, live, sides};
pub(super) use self::guards::Guards;
pub(super) use self::handlers::{Fate, callee, is_tried};
pub use self::references::LinkWorker;
pub(super) use self::references::{bootstrap_rows, lambda_at};
