//! The list of entries: appended to under a lock, read without one.

// Lowest first: the index, the list, and what is asked of it.
mod fingerprint;
mod index;
mod node;
mod class_path;
mod find;
mod packages;
mod load;
mod self_check;
#[cfg(feature = "sweep")]
mod snapshot;

pub use class_path::ClassPath;
pub use find::Found;
pub(crate) use fingerprint::Fingerprints;
pub use load::{LoadError, Loaded};
pub(crate) use node::{JarFacts, Node};
#[cfg(feature = "sweep")]
pub(crate) use snapshot::Snapshot;
