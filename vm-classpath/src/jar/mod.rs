//! Jars and jmods: what `java` makes of a zip archive.

// Lowest first: the files that steer a search, the names that result, the entry, and its parts.
mod main_attributes;
mod manifest;
#[cfg(feature = "sweep")]
mod trust;
mod index_list;
mod view;
mod reader;
mod nested;

pub(crate) use index_list::IndexedJar;
pub use main_attributes::MainAttributes;
pub(crate) use reader::JMOD_MAGIC;
pub use reader::Jar;
#[cfg(feature = "sweep")]
pub(crate) use trust::{Trust, names_below};
