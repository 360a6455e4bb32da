//! The command that repeats one class of this run.

use std::borrow::Cow;

/// Options with a value that choose classes, or that would overwrite what this run has written.
const LEFT_OUT: [&str; 7] =
    ["--start-at", "--stop-at", "--shard", "--jobs", "-j", "--perf-file", "--trace"];

/// This process's command line for a POSIX shell, cut down to the class with this number.
pub(super) fn command(number: usize) -> String {
    let args: Vec<_> = std::env::args_os().map(|arg| arg.to_string_lossy().into_owned()).collect();
    only_class(&args, number)
}

fn only_class(args: &[impl AsRef<str>], number: usize) -> String {
    let mut args = args.iter().map(AsRef::as_ref).peekable();
    let mut words = Vec::new();
    while let Some(arg) = args.next_if(|&arg| arg != "--") {
        let name = if arg.starts_with("-j") { "-j" } else { arg.split('=').next().unwrap_or(arg) };
        if !LEFT_OUT.contains(&name) {
            words.push(quoted(arg));
        } else if arg == name {
            args.next();
        }
    }
    words.push(format!("--start-at {number} --stop-at {number}").into());
    words.extend(args.map(quoted));
    words.join(" ")
}

fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,+@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use super::only_class;

    #[test]
    fn the_range_replaces_other_choices_and_words_are_quoted() {
        let args =
            ["jit", "-j4", "--shard=1/2", "--stop-at", "9", "--cp", "it's/*", "--", "-j.jar"];
        let expected = r"jit --cp 'it'\''s/*' --start-at 7 --stop-at 7 -- -j.jar";
        assert_eq!(only_class(&args, 7), expected);
    }
}
