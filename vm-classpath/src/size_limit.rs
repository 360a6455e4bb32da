//! Reading without allocating more than a stated limit.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{At, Error, ErrorKind, Result};

/// The most bytes that one read may return.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeLimit(pub u32);

impl SizeLimit {
    /// `size` as a length that may be allocated.
    pub(crate) fn admit(self, size: u64, path: impl FnOnce() -> PathBuf) -> Result<usize> {
        if size <= u64::from(self.0) {
            return Ok(size as usize);
        }
        let message = format!("its {size} bytes are past the limit of {}", self.0);
        Err(Error::new(ErrorKind::TooLarge, path(), message))
    }
}

/// Reads a whole file, but never more than the limit, whatever length it claims.
pub(crate) fn read_file(path: &Path, limit: SizeLimit) -> Result<Vec<u8>> {
    let file = File::open(path).at(path)?;
    let claimed = limit.admit(file.metadata().at(path)?.len(), || path.into())?;
    let mut bytes = Vec::with_capacity(claimed);
    file.take(u64::from(limit.0) + 1).read_to_end(&mut bytes).at(path)?;
    limit.admit(bytes.len() as u64, || path.into())?;
    Ok(bytes)
}
