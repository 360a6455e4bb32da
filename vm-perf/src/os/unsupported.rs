//! The published file, in a build that cannot have one.

use std::path::Path;
use std::sync::Arc;

use crate::region::Words;
use crate::{Error, ErrorKind};

pub(crate) enum PublishedFile {}

impl PublishedFile {
    pub fn create(_temp_dir: &Path, _len: usize) -> Result<(Arc<Self>, Words), Error> {
        Err(Error::new(ErrorKind::Unsupported, "counters can be published only on Unix"))
    }

    pub fn path(&self) -> Option<&Path> {
        match *self {}
    }

    pub fn remove(&self) {}

    pub fn remove_at_exit(self: &Arc<Self>) {}
}
