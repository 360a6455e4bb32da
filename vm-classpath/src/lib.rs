#![doc = include_str!("../README.md")]

mod entry;
mod error;
mod image;
mod jar;
mod jdk;
mod list;
mod names;
mod open;
mod options;
mod platform;
#[cfg(feature = "sweep")]
pub mod sweep;
mod sync;
mod text;

pub use bytes::Bytes;

pub use entry::{
    ClassList, Directory, Entry, EntryKind, LazyEntry, ListedClass, LoneClass, Member, MetaIndex,
    ReadBuffer,
};
pub use error::{Error, ErrorKind, Result, Warning, WarningKind};
pub use image::Image;
pub use jar::Jar;
pub use jdk::Jdk;
pub use list::{ClassPath, Found, LoadError, Loaded};
pub use open::{ClassPathBuilder, Opened, SearchPath};
pub use options::Options;
