//! Text files as people save them, and text made safe to show.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;

use crate::escape::{Escaped, is_unsafe_to_show};
use crate::replace::replace;
use crate::version::Version;
use crate::{Error, ErrorKind};

const MAX_FILE_MIB: u64 = 16;

/// Reads a file in UTF-8, or in UTF-16 with a byte-order mark. One that is too large is an error
/// of the given kind.
pub(crate) fn read(path: &Path, kind: ErrorKind) -> Result<String, Error> {
    let limit = MAX_FILE_MIB << 20;
    let bytes = File::open(path)
        .and_then(|file| read_settled(&file, |bytes| (&file).take(limit + 1).read_to_end(bytes)))
        .map_err(|error| Error::reading(path, error))?;
    if bytes.len() as u64 > limit {
        return Err(Error::new(kind, format!("larger than {MAX_FILE_MIB} MiB")).in_file(path));
    }
    Ok(UTF_8.decode(&bytes).0.into_owned())
}

/// Fails if someone wrote to the file meanwhile: a part of it, or parts of two versions, could
/// well pass for a whole one.
fn read_settled(
    file: &File,
    read: impl FnOnce(&mut Vec<u8>) -> io::Result<usize>,
) -> io::Result<Vec<u8>> {
    let (version, mut bytes) = (Version::of(file)?, Vec::new());
    read(&mut bytes)?;
    match version.change_to(Version::of(file)?) {
        Some(change) => Err(io::Error::other(change.to_string())),
        None => Ok(bytes),
    }
}

/// Writes a whole file, or leaves the earlier one as it was.
pub(crate) fn save(path: &Path, text: &str) -> Result<(), Error> {
    replace(path, text.as_bytes()).map_err(|error| Error::writing(path, error))
}

/// The text of a file that the caller has read, as [`read`] would have given it.
pub(crate) fn decoded(text: &str) -> Cow<'_, str> {
    UTF_8.decode(text.as_bytes()).0
}

/// The lines, numbered from 1. LF, CR and CRLF each end one.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

pub(crate) fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The start of a piece of input, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", escape_controls(&text[..end])).into(),
        None => escape_controls(text),
    }
}

/// Spells out the characters that could drive a terminal or forge a line.
pub(crate) fn escape_controls(text: &str) -> Cow<'_, str> {
    if text.contains(is_unsafe_to_show) { Escaped(text).to_string().into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek, Write};

    #[test]
    fn a_file_that_changes_while_it_is_read_is_refused() {
        for (length, what) in [(3, "was cut"), (30, "grew")] {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(b"Executable=vm\n").and_then(|()| file.rewind()).unwrap();
            let read = |bytes: &mut _| file.set_len(length).and((&file).read_to_end(bytes));
            let error = super::read_settled(&file, read).unwrap_err();
            assert_eq!(error.to_string(), format!("the file {what} while it was read"));
        }
    }
}
