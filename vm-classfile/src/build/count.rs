//! The limits of a class file and of its lists.

use crate::error::error;
use crate::{ClassFile, Error, Result};

/// A count as the class file stores it.
pub(super) fn count(length: usize, what: &str) -> Result<u16> {
    length.try_into().map_err(|_| error!(ClassFormat, "{length} {what} exceed the limit of 65535"))
}

pub(super) fn too_large() -> Error {
    error!(ClassFormat, "the class exceeds the limit of {} MiB", ClassFile::MAX_SIZE >> 20)
}
