//! The class path that an argument file names.

use super::argfile::arguments;
use crate::platform::path_from_bytes;

/// The other options of `java` whose value is the next argument.
const TAKE_A_VALUE: [&[u8]; 13] = [
    b"-p",
    b"--module-path",
    b"--upgrade-module-path",
    b"--add-modules",
    b"--limit-modules",
    b"--add-exports",
    b"--add-opens",
    b"--add-reads",
    b"--patch-module",
    b"--enable-native-access",
    b"-d",
    b"--describe-module",
    b"--source",
];

/// A class path as it was written.
pub(super) enum Written {
    /// Values of `-cp`, one after the other.
    Lists(Vec<Vec<u8>>),
    /// The value of `java.class.path`, in which the launcher expands no wildcard.
    Property(Vec<u8>),
}

pub(super) fn class_path_in(text: &[u8]) -> Option<Written> {
    one_a_line(text).map(Written::Lists).or_else(|| command_line(arguments(text)))
}

/// The lines, if the file is a list as `ls` or `find` prints it, and so has no option.
fn one_a_line(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut list = Vec::new();
    for line in text.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii) {
        let words = arguments(line);
        match &words[..] {
            [] => {}
            [only] if only == line && !line.starts_with(b"-") => list.extend(words),
            // Spaces, quotes and `#` may be a part of a file's name.
            _ if path_from_bytes(line).exists() => list.push(line.to_vec()),
            _ if line.ends_with(b"\\") || words.iter().any(|it| it.starts_with(b"-")) => {
                return None;
            }
            [_] => list.extend(words),
            // The list, then the main class.
            _ if list.is_empty() => return None,
            _ => list.push(line.to_vec()),
        }
    }
    (!list.is_empty()).then_some(list)
}

/// The last class path before the main class, after which arguments are the program's. A file that
/// starts with no option stands after `-cp` itself.
fn command_line(arguments: Vec<Vec<u8>>) -> Option<Written> {
    let list = |value| Written::Lists(vec![value]);
    let mut arguments = arguments.into_iter().peekable();
    let mut found = arguments.next_if(|first| !first.starts_with(b"-")).map(list);
    let mut runs_a_jar = false;
    while let Some(option) = arguments.next_if(|it| it.starts_with(b"-")) {
        if let Some(value) = option.strip_prefix(b"--class-path=") {
            found = Some(list(value.to_vec()));
        } else if let Some(value) = option.strip_prefix(b"-Djava.class.path=") {
            found = Some(Written::Property(value.to_vec()));
        }
        match &option[..] {
            b"-cp" | b"-classpath" | b"--class-path" => found = arguments.next().map(list),
            b"-jar" => runs_a_jar = true,
            b"-m" | b"--module" => break,
            _ if option.starts_with(b"--module=") => break,
            other if TAKE_A_VALUE.contains(&other) => drop(arguments.next()),
            _ => {}
        }
    }
    if runs_a_jar { arguments.next().map(list) } else { found }
}
