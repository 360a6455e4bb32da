//! Linking in a sweep: what any backend can ask for, and the backend that asks for all of it.

// Lowest first: the classes as the linker sees them, the words for its errors, then the backend.
mod classes;
mod copies;
pub(super) mod explain;
mod guards;
mod references;
mod backend;

pub use self::backend::Link;
pub(super) use self::copies::Copies;
pub(super) use self::guards::{Caught, Guards, is_tried, live};
pub use self::references::LinkWorker;
pub(super) use self::references::{bootstrap_rows, lambda_at};
