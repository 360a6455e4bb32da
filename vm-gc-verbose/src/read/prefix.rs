//! What supervisors and system logs put before each line of a program.

use super::number::iso_date;

/// A line without its prefix.
pub(super) struct Unwrapped<'a> {
    /// The words of the prefix that say which program wrote the line.
    pub source: &'a str,
    pub text: &'a str,
}

pub(super) fn unwrap(line: &str) -> Unwrapped<'_> {
    let (source, text) = match line.as_bytes() {
        [b'[', b'p', b'o', b'd', b'/', ..] => word(line),
        [b'<', b'0'..=b'9', ..] => network_syslog(line),
        [b'0'..=b'9', ..] => after_timestamp(line).map(|rest| syslog(rest).unwrap_or(("", rest))),
        [first, ..] if first.is_ascii_alphabetic() => compose(line).or_else(|| local_syslog(line)),
        _ => None,
    }
    .unwrap_or(("", line));
    let text = if source.is_empty() { text } else { after_timestamp(text).unwrap_or(text) };
    Unwrapped { source, text }
}

type Parts<'a> = Option<(&'a str, &'a str)>;

/// The first word, and what follows the space after it.
fn word(text: &str) -> Parts<'_> {
    let end = text.bytes().take(256).position(|byte| byte == b' ')?;
    Some((&text[..end], &text[end + 1..]))
}

/// `docker logs -t` and Kubernetes' files: `2026-01-02T03:04:05.678Z stdout F `.
fn after_timestamp(text: &str) -> Option<&str> {
    let (date, rest) = word(text).filter(|(date, _)| !date.ends_with(':'))?;
    iso_date(date)?;
    let streams = ["stdout F ", "stderr F "];
    Some(streams.iter().find_map(|stream| rest.strip_prefix(stream)).unwrap_or(rest))
}

/// `web-1  | `
fn compose(line: &str) -> Parts<'_> {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte);
    let (name, rest) = line.split_at(line.bytes().position(|byte| !is_in_name(byte))?);
    let text = rest.strip_prefix(' ')?.trim_ascii_start().strip_prefix('|')?;
    Some((name, text.strip_prefix(' ').unwrap_or(text)))
}

/// `host java[123]: `
fn syslog(text: &str) -> Parts<'_> {
    let (host, rest) = word(text)?;
    let (program, message) = word(rest)?;
    let is_name = |word: &str| word.starts_with(|c: char| c.is_ascii_alphanumeric());
    (is_name(host) && is_name(program) && !host.ends_with(':') && program.ends_with(':'))
        .then(|| (&text[..host.len() + program.len()], message))
}

/// `Jan  2 03:04:05 host java[123]: `
fn local_syslog(line: &str) -> Parts<'_> {
    let [_, _, _, b' ', _, b'0'..=b'9', b' ', _, _, b':', ..] = line.as_bytes() else {
        return None;
    };
    syslog(word(&line[7..])?.1)
}

/// `<14>` and a local line, or `<14>1 2026-01-02T03:04:05Z host java 123 - - `.
fn network_syslog(line: &str) -> Parts<'_> {
    let rest = line.split_once('>')?.1;
    let Some(rest) = rest.strip_prefix("1 ") else {
        return local_syslog(rest).or_else(|| syslog(after_timestamp(rest)?));
    };
    let names = after_timestamp(rest)?;
    let after_names = (0..3).try_fold(names, |rest, _| Some(word(rest)?.1))?;
    let rest = word(after_names)?.1;
    let source = names[..names.len() - after_names.len()].trim_ascii();
    Some((source, rest.strip_prefix("- ").unwrap_or(rest)))
}
