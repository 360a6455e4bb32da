//! Opening a whole class path.

// Lowest first: from words to paths, from paths to entries, from entries to a list.
mod argfile;
mod launcher;
mod search_path;
mod reference;
mod target;
mod archive;
mod element;
mod order;
mod builder;

pub use builder::{ClassPathBuilder, Opened};
pub use search_path::{SearchPath, read_argfile, split_arguments};
