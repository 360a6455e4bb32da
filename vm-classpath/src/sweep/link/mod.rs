//! Linking in a sweep: what any backend can ask for, and the backend that asks for all of it.

// Lowest first: the classes as the linker sees them, the words for its errors, then the backend.
mod classes;
mod copies;
mod explain;
mod references;
mod backend;

pub use self::backend::Link;
pub use self::references::LinkWorker;
