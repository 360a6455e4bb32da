//! Where a [`Loader`](crate::Loader) gets class files from.

use core::fmt;

use bytes::Bytes;

use crate::error::error;
use crate::{JavaStr, Result};

/// Class files by internal name. A function from a name to `Option<Bytes>` is one.
pub trait ClassSource {
    /// `None` if there is no such class, and an error if it cannot be read.
    fn class_file(&mut self, name: JavaStr<'_>) -> Result<Option<Bytes>>;
}

impl<F: FnMut(JavaStr<'_>) -> Option<Bytes>> ClassSource for F {
    fn class_file(&mut self, name: JavaStr<'_>) -> Result<Option<Bytes>> {
        Ok(self(name))
    }
}

/// The source of a [`Loader::reading`](crate::Loader::reading).
#[derive(Clone, Debug)]
pub struct Reading<F>(pub(crate) F);

impl<F, B, E> ClassSource for Reading<F>
where
    F: FnMut(JavaStr<'_>) -> core::result::Result<Option<B>, E>,
    B: Into<Bytes>,
    E: fmt::Display,
{
    fn class_file(&mut self, name: JavaStr<'_>) -> Result<Option<Bytes>> {
        let found = self.0(name).map_err(|cause| error!(NoClassDefFound, "{name}: {cause:#}"))?;
        Ok(found.map(Into::into))
    }
}
