//! What terminals, supervisors and system logs do to each line of a program.

use std::borrow::Cow;

use memchr::memchr;
use serde::Deserialize;

use super::number::iso_date;

/// Docker cuts a longer line into pieces of this many bytes.
const DOCKERS_PIECE: usize = 16 << 10;

/// A line without its prefix.
pub(super) struct Unwrapped<'a> {
    /// The words of the prefix that say which program wrote the line.
    pub source: &'a str,
    pub text: &'a str,
    /// Whether the next line goes on with it.
    pub is_partial: bool,
}

pub(super) fn is_plain(text: &str) -> bool {
    text.is_ascii() && memchr(0x1b, text.as_bytes()).is_none()
}

/// The line without colour codes, and with the no-break spaces of web pages made plain.
pub(super) fn plain(line: &str) -> Cow<'_, str> {
    let mut line = Cow::from(line);
    if memchr(0x1b, line.as_bytes()).is_some() {
        line = anstream::adapter::strip_str(&line).to_string().into();
    }
    // In JSON they are a part of some name.
    if !line.is_ascii() && !line.starts_with('{') {
        line = line.replace(['\u{a0}', '\u{202f}'], " ").into();
    }
    line
}

/// A line of Docker's `json-file` driver, of `journalctl -o json`, or of a log shipper.
#[derive(Deserialize)]
pub(super) struct Envelope {
    #[serde(alias = "MESSAGE", alias = "message", alias = "msg")]
    log: Message,
    stream: Option<String>,
    #[serde(rename = "CONTAINER_NAME", alias = "container_name")]
    container: Option<String>,
    #[serde(rename = "_HOSTNAME")]
    host: Option<String>,
    #[serde(rename = "_PID")]
    pid: Option<String>,
    #[serde(skip)]
    is_dockers: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Text(String),
    /// The journal's form for text with control characters, such as colour codes.
    Bytes(Vec<u8>),
}

impl Envelope {
    pub fn parse(line: &str) -> Option<Self> {
        if !line.starts_with('{') || line.starts_with("{\"event\":") {
            return None;
        }
        let envelope: Self = serde_json::from_str(line).ok()?;
        let is_dockers = line.starts_with("{\"log\":") && envelope.stream.is_some();
        Some(Self { is_dockers, ..envelope })
    }

    pub fn message(&self) -> Cow<'_, str> {
        match &self.log {
            Message::Text(text) => text.into(),
            Message::Bytes(bytes) => String::from_utf8_lossy(bytes),
        }
    }

    /// Which program wrote it, or nothing.
    pub fn source(&self) -> String {
        let names =
            [&self.host, if self.container.is_some() { &self.container } else { &self.pid }];
        names.into_iter().flatten().cloned().collect::<Vec<_>>().join(" ")
    }

    /// Whether a message without a line break is only a piece of a line. Log shippers keep
    /// Docker's shape and drop the break, so only the length can tell.
    pub fn may_be_partial(&self) -> bool {
        let Message::Text(text) = &self.log else { return false };
        // Each byte that is no UTF-8 has become a character of three.
        self.is_dockers && text.len() >= DOCKERS_PIECE && text.chars().count() <= DOCKERS_PIECE
    }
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
    let is_prefixed = text.len() < line.len();
    // Kubernetes' files say whether a line is full or partial.
    match text.split_at_checked("stdout F ".len()).filter(|_| is_prefixed) {
        Some(("stdout F " | "stderr F ", text)) => Unwrapped { source, text, is_partial: false },
        Some(("stdout P " | "stderr P ", text)) => Unwrapped { source, text, is_partial: true },
        _ => Unwrapped { source, text, is_partial: false },
    }
}

type Parts<'a> = Option<(&'a str, &'a str)>;

/// The first word, and what follows the space after it.
fn word(text: &str) -> Parts<'_> {
    let end = memchr(b' ', &text.as_bytes()[..text.len().min(256)])?;
    Some((&text[..end], &text[end + 1..]))
}

/// `2026-01-02T03:04:05.678Z `
fn after_timestamp(text: &str) -> Option<&str> {
    let (date, rest) = word(text).filter(|(date, _)| !date.ends_with(':'))?;
    iso_date(date).map(|_| rest)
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
