#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Lowest first: a module uses only those above it. Files and errors, what an entry is, each kind of
// entry, the list of them, opening a whole list, and the sweep over one.
mod platform;
mod names;
mod error;
mod sync;
mod size_limit;
mod text;
mod file_pool;
mod release;
mod options;
mod entry;
mod layout;
mod directory;
mod lone_class;
mod image;
mod zip;
mod jar;
mod meta_index;
mod lazy;
#[cfg(feature = "sweep")]
mod older_api;
mod jdk;
mod list;
mod open;
#[cfg(feature = "sweep")]
pub mod sweep;

pub use bytes::Bytes;

pub use directory::Directory;
pub use entry::{ClassList, Entry, EntryKind, ListedClass, Member, ReadBuffer};
pub use error::{Error, ErrorKind, Result, Warning, WarningKind};
pub use image::Image;
pub use jar::{Jar, MainAttributes};
pub use jdk::Jdk;
pub use lazy::LazyEntry;
pub use list::{ClassPath, Found, LoadError, Loaded};
pub use lone_class::LoneClass;
pub use meta_index::MetaIndex;
pub use open::{ClassPathBuilder, Opened, SearchPath, read_argfile, split_arguments};
pub use options::Options;
