//! Text files as people save them.

use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{At, Result};
use crate::size_limit::{SizeLimit, read_file};

/// Reads a file without its byte-order mark. UTF-16, which Windows PowerShell writes, becomes
/// UTF-8. Other bytes stay as they are, since a path need not be UTF-8.
pub(crate) fn read_text(path: &Path, limit: SizeLimit) -> Result<Vec<u8>> {
    let (bytes, mut text) = (read_file(path, limit)?, Vec::new());
    let mut decoder = DecodeReaderBytesBuilder::new().build(&bytes[..]);
    decoder.read_to_end(&mut text).at(path)?;
    Ok(text)
}

/// The lines that are not blank, trimmed. LF, CR and CRLF each end one.
pub(crate) fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}
