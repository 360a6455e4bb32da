//! Ready-made sets of counters, under the names that `jstat` looks for.

// None imports from another.
mod class_loading;
mod compilation;
mod garbage_collection;

pub use class_loading::ClassLoading;
pub use compilation::Compilation;
pub use garbage_collection::{GarbageCollection, Space};
