//! The name and rotation of a log file: the value of `-Xverbosegclog`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use chrono::NaiveDateTime;

use crate::{Error, ErrorKind};

const DEFAULT_NAME: &str = "verbosegc.%Y%m%d.%H%M%S.%pid.txt";
/// The first that fits counts. OMR's tokens for z/OS stand for themselves elsewhere.
const TOKENS: [&str; 17] = [
    "%seq", "%pid", "%uid", "%home", "%last", "%tick", "%p", "%#", "%%", "%Y", "%y", "%m", "%b",
    "%d", "%H", "%M", "%S",
];

/// A log file's name and rotation. It parses from `-Xverbosegclog`'s `[NAME[,FILES,PAUSES]]`.
///
/// | In the name | Stands for |
/// |---|---|
/// | `%Y %y %m %b %d %H %M %S` | The time at which the log opens |
/// | `%tick` | That time as a count of nanoseconds |
/// | `%pid`, `%p` | The process id |
/// | `%uid` | The user's name |
/// | `%home` | The VM's [home](Self::home) |
/// | `%last` | Nothing: OpenJ9 fills it in only for dumps |
/// | `%seq`, and with rotation `#` | The file's number from `001`. With neither, rotation appends it |
/// | `%%` | `%` |
///
/// ```
/// use vm_gc_verbose::LogFile;
///
/// let parsed: LogFile = "gc.%uid.#.xml,5,10M".parse()?;
/// assert_eq!(parsed, LogFile::new("gc.%uid.#.xml").rotate_by_size(5, 10 << 20));
/// # Ok::<(), vm_gc_verbose::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogFile {
    pattern: PathBuf,
    home: PathBuf,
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
        Self { pattern: pattern.into(), home: PathBuf::new(), rotation: None }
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

    /// The VM's home directory, for `%home`. Default: empty, as in OMR.
    #[must_use]
    pub fn home(self, home: impl Into<PathBuf>) -> Self {
        Self { home: home.into(), ..self }
    }

    /// The path of the file with this number, counted from 1.
    pub(super) fn path(&self, opened: NaiveDateTime, number: u32) -> PathBuf {
        let mut is_numbered = self.rotation.is_none();
        let mut path = OsString::new();
        let mut rest = self.pattern.to_str().unwrap_or_else(|| {
            // A name that is not Unicode has no tokens.
            path.push(&self.pattern);
            ""
        });
        while let Some(first) = rest.chars().next() {
            let token = TOKENS.into_iter().find(|token| rest.starts_with(token));
            let (piece, after) = rest.split_at(token.map_or(first.len_utf8(), str::len));
            match piece {
                "#" | "%#" if self.rotation.is_none() => path.push(piece),
                "#" | "%#" | "%seq" => {
                    path.push(format!("{number:03}"));
                    is_numbered = true;
                }
                "%pid" | "%p" => path.push(std::process::id().to_string()),
                "%uid" => path.push(user_name().unwrap_or_else(|| piece.into())),
                "%home" => path.push(&self.home),
                "%last" => {}
                "%tick" => path.push(opened.format("%s%9f").to_string()),
                _ if token.is_some() => path.push(opened.format(piece).to_string()),
                _ => path.push(piece),
            }
            rest = after;
        }
        if !is_numbered {
            path.push(format!(".{number:03}"));
        }
        path.into()
    }
}

/// As in OMR, `USER` serves for an id that has no name, which is common in containers.
fn user_name() -> Option<OsString> {
    #[cfg(unix)]
    if let Ok(Some(user)) = nix::unistd::User::from_uid(nix::unistd::getuid()) {
        return Some(user.name.into());
    }
    std::env::var_os("USER")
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
