//! The jimage format of `lib/modules`.

// Lowest first: the bytes, their index, what is derived from it, and the entry.
mod map;
mod index;
mod catalog;
mod compressed;
mod reader;

pub(crate) use index::MAGIC as IMAGE_MAGIC;
pub use reader::Image;
