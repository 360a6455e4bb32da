//! The name and rotation of a log file: the value of `-Xverbosegclog`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use chrono::NaiveDateTime;

use crate::{Error, ErrorKind};

const DEFAULT_NAME: &str = "verbosegc.%Y%m%d.%H%M%S.%pid.txt";

/// A log file's name and rotation. It parses from `-Xverbosegclog`'s `[NAME[,FILES,PAUSES]]`.
///
/// In the name, `%Y %y %m %d %H %M %S` stand for the time at which the log opens, `%pid` and `%p`
/// for the process, and `%%` for `%`. With rotation, `#` and `%seq` stand for the file's number,
/// from `001`; a name with neither gets `.001` appended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogFile {
    pattern: PathBuf,
    pub(super) rotation: Option<Rotation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rotation {
    pub files: u32,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    Pauses(u64),
    Bytes(u64),
}

impl LogFile {
    /// One file. If it exists it is emptied; missing directories are made.
    pub fn new(pattern: impl Into<PathBuf>) -> Self {
        Self { pattern: pattern.into(), rotation: None }
    }

    /// Rotates through `files` files of `pauses` pauses each. A zero turns rotation off.
    #[must_use]
    pub fn rotate_by_count(self, files: u32, pauses: u64) -> Self {
        let rotation = Rotation { files, limit: Limit::Pauses(pauses) };
        Self { rotation: (files > 0 && pauses > 0).then_some(rotation), ..self }
    }

    /// Rotates through `files` files of at most `bytes` bytes each, though a file always takes
    /// its first record. A zero turns rotation off.
    #[must_use]
    pub fn rotate_by_size(self, files: u32, bytes: u64) -> Self {
        let rotation = Rotation { files, limit: Limit::Bytes(bytes) };
        Self { rotation: (files > 0 && bytes > 0).then_some(rotation), ..self }
    }

    /// The path of the file with this number, counted from 1.
    pub(super) fn path(&self, opened: NaiveDateTime, number: u32) -> PathBuf {
        let sequence = self.rotation.map(|_| format!("{number:03}"));
        let mut is_numbered = false;
        let mut path = OsString::new();
        let mut rest = self.pattern.to_str().unwrap_or_else(|| {
            // A name that is not Unicode has no tokens.
            path.push(&self.pattern);
            ""
        });
        while let Some(first) = rest.chars().next() {
            let tokens = ["%seq", "%pid", "%p", "%%", "%Y", "%y", "%m", "%d", "%H", "%M", "%S"];
            let token = tokens.into_iter().find(|token| rest.starts_with(token));
            let (piece, after) = rest.split_at(token.map_or(first.len_utf8(), str::len));
            match (piece, &sequence) {
                ("#" | "%seq", Some(sequence)) => {
                    path.push(sequence);
                    is_numbered = true;
                }
                ("%seq", None) => path.push("001"),
                ("%pid" | "%p", _) => path.push(std::process::id().to_string()),
                _ if token.is_some() => path.push(opened.format(piece).to_string()),
                _ => path.push(piece),
            }
            rest = after;
        }
        if let Some(sequence) = sequence.filter(|_| !is_numbered) {
            path.push(format!(".{sequence}"));
        }
        path.into()
    }
}

impl Default for LogFile {
    fn default() -> Self {
        Self::new(DEFAULT_NAME)
    }
}

/// In place of a number of pauses, a size such as `10M` rotates by size.
impl FromStr for LogFile {
    type Err = Error;

    fn from_str(option: &str) -> Result<Self, Error> {
        let invalid = || {
            let forms = "NAME, NAME,FILES,PAUSES or NAME,FILES,SIZE with K, M or G";
            Error::new(ErrorKind::InvalidOption, format!("GC log `{option}`: expected {forms}"))
        };
        let named = |name: &str| Self::new(if name.is_empty() { DEFAULT_NAME } else { name });
        let Some((name, rotation)) = option.split_once(',') else { return Ok(named(option)) };
        let (files, limit) = rotation.split_once(',').ok_or_else(invalid)?;
        let files = files.trim().parse().map_err(|_| invalid())?;
        let limit = limit.trim().to_ascii_uppercase();
        if let Ok(pauses) = limit.parse() {
            return Ok(named(name).rotate_by_count(files, pauses));
        }
        let bytes = [('K', 10), ('M', 20), ('G', 30)].into_iter().find_map(|(unit, shift)| {
            limit.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(1 << shift)
        });
        Ok(named(name).rotate_by_size(files, bytes.ok_or_else(invalid)?))
    }
}
