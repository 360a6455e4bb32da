//! A parsed class: its bytes, and an index of where each part starts.

// Lowest first: the index, the views that it gives, and parsing, which checks what they rely on.
mod scan;
mod file;
mod member;
mod reflection;
mod rename;
mod references;
mod parse;
mod owned;

pub use self::file::ClassFile;
pub use self::member::{Field, Method};
pub use self::owned::OwnedClass;
