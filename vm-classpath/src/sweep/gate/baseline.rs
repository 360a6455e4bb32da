//! The findings that a project has accepted.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};
use std::path::Path;

use crate::size_limit::SizeLimit;
use crate::text::{filled_lines, read_text};
use crate::{Error, ErrorKind, Result};

const MAX_SIZE: SizeLimit = SizeLimit(256 << 20);
const VERSION: &str = "1";

/// A sorted set of lines, each of which stands for a finding wherever its jars are.
///
/// Its [`Display`] is the file: the [header](Self::HEADER) and a version, then `ERROR FROM` or
/// `ERROR FROM -> TARGET` for each finding. A reader passes over lines that start with `#`.
///
/// ```
/// use vm_classpath::sweep::Baseline;
///
/// let line = Baseline::line("NoClassDefFoundError", "app/Main", None, Some("lib/Gone"));
/// let baseline = Baseline::from_iter([line]);
/// let text = "jvmkit-link-baseline 1\nNoClassDefFoundError app/Main -> lib/Gone\n";
/// assert_eq!(baseline.to_string(), text);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline(BTreeSet<String>);

impl Baseline {
    /// The first word of the file.
    pub const HEADER: &str = "jvmkit-link-baseline";

    /// Reads a file, in UTF-8 or as a byte-order mark says.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = read_text(path, MAX_SIZE)?;
        let text = String::from_utf8_lossy(&text);
        let lines = filled_lines(&text).filter(|line| !line.starts_with('#'));
        let mut lines = lines.map(|line| Vec::from_iter(line.split_ascii_whitespace()));
        match lines.next().as_deref() {
            Some([Self::HEADER, VERSION]) => {}
            Some([Self::HEADER, version]) => {
                let message = format_args!(
                    "it is a baseline of version {version}, and only {VERSION} is known"
                );
                return Err(Error::new(ErrorKind::Unsupported, path, message));
            }
            _ => {
                return Err(Error::malformed(
                    path,
                    format_args!(
                        "not a baseline: it does not start with `{} {VERSION}`",
                        Self::HEADER
                    ),
                ));
            }
        }
        let checked = |words: Vec<&str>| match words[..] {
            [_, _] | [_, _, "->", _] => Ok(words.join(" ")),
            _ => Err(Error::malformed(
                path,
                format_args!("`{}` is not of the form `ERROR FROM -> TARGET`", words.join(" ")),
            )),
        };
        lines.map(checked).collect()
    }

    /// The line for an error in a class, from the parts of a [`Problem`](crate::sweep::Problem). For a
    /// missing class leave `method` out, as only the first method that needs one is reported.
    pub fn line(error: &str, class: &str, method: Option<&str>, target: Option<&str>) -> String {
        let mut line = format!("{error} {}", Word(class));
        if let Some(method) = method {
            // Compilers number lambdas and accessors anew with each change to their class.
            let name = method.split('(').next().unwrap_or(method);
            let unnumbered = name.trim_end_matches(|it: char| it.is_ascii_digit());
            let _ = write!(
                line,
                ".{}",
                Word(if unnumbered.ends_with('$') { unnumbered } else { method })
            );
        }
        target.into_iter().for_each(|target| _ = write!(line, " -> {}", Word(target)));
        line
    }

    /// Whether it has this line.
    pub fn contains(&self, line: &str) -> bool {
        self.0.contains(line)
    }

    /// The lines, sorted.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// A name with its spaces, control characters and backslashes spelled out.
struct Word<'a>(&'a str);

impl Display for Word<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|it| {
            match it.is_ascii_graphic() && it != '\\' || it.is_alphanumeric() {
                true => out.write_char(it),
                false => write!(out, "{}", it.escape_unicode()),
            }
        })
    }
}

impl FromIterator<String> for Baseline {
    fn from_iter<I: IntoIterator<Item = String>>(lines: I) -> Self {
        Self(lines.into_iter().collect())
    }
}

impl Display for Baseline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} {VERSION}", Self::HEADER)?;
        self.lines().try_for_each(|line| writeln!(out, "{line}"))
    }
}
