//! The JNI functions, by subject. `table` gives each its names.

pub(crate) mod references;
pub(crate) mod exceptions;
pub(crate) mod classes;
pub(crate) mod objects;
pub(crate) mod methods;
pub(crate) mod fields;
pub(crate) mod strings;
pub(crate) mod arrays;
pub(crate) mod buffers;
