//! Text files as people save them.

use std::path::Path;

use crate::Result;
use crate::entry::read_file;
use crate::options::SizeLimit;

const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";
const LITTLE_ENDIAN_MARK: &[u8] = b"\xff\xfe";
const BIG_ENDIAN_MARK: &[u8] = b"\xfe\xff";

/// Reads a file without its byte-order mark. UTF-16, which Windows PowerShell writes, becomes
/// UTF-8. Other bytes stay as they are, since a path need not be UTF-8.
pub(crate) fn read_text(path: &Path, limit: SizeLimit) -> Result<Vec<u8>> {
    let bytes = read_file(path, limit)?;
    Ok(if let Some(text) = bytes.strip_prefix(LITTLE_ENDIAN_MARK) {
        from_utf16(text, u16::from_le_bytes)
    } else if let Some(text) = bytes.strip_prefix(BIG_ENDIAN_MARK) {
        from_utf16(text, u16::from_be_bytes)
    } else {
        bytes.strip_prefix(UTF_8_MARK).map(Vec::from).unwrap_or(bytes)
    })
}

pub(crate) fn has_byte_order_mark(text: &[u8]) -> bool {
    [UTF_8_MARK, LITTLE_ENDIAN_MARK, BIG_ENDIAN_MARK].iter().any(|mark| text.starts_with(mark))
}

/// The lines that are not blank, trimmed. LF, CR and CRLF each end one.
pub(crate) fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let units = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit));
    String::from_utf16_lossy(&units).into_bytes()
}
