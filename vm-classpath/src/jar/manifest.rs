//! `META-INF/MANIFEST.MF`, read as strictly as `java` reads it.

use crate::text::has_byte_order_mark;

/// With its line end, a line must fit `java`'s buffer of 512 bytes.
const MAX_LINE_LEN: usize = 511;
const MAX_NAME_LEN: usize = 70;

/// What a manifest means for the class path.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Manifest {
    pub class_path: String,
    pub multi_release: bool,
    /// A syntax error that `java` meets only when it defines a package from the jar.
    pub late_fault: Option<String>,
}

impl Manifest {
    /// An error is a fault for which `java` skips the jar. It parses a manifest at once only if a
    /// plain search finds one of the two attributes in it.
    pub(super) fn parse(text: &[u8]) -> Result<Self, String> {
        let mut manifest = Self::default();
        let mut lines = Lines { rest: text, number: 0 };
        let mut multi_release = false;
        let main = lines.section(|name, value| {
            if name.eq_ignore_ascii_case(b"Class-Path") {
                manifest.class_path = String::from_utf8_lossy(value).into_owned();
            } else if name.eq_ignore_ascii_case(b"Multi-Release") {
                multi_release = value.eq_ignore_ascii_case(b"true");
            }
        });
        let parsed_at_once =
            (multi_release || main.is_err()) && mentions(text, b"Multi-Release: true");
        manifest.multi_release = parsed_at_once;
        if let Err(fault) = main.and_then(|()| lines.named_sections()) {
            let fault = format!("line {} of its manifest {fault}", lines.number);
            if mentions(text, b"Class-Path: ") || (parsed_at_once && main.is_err()) {
                return Err(fault);
            }
            manifest.late_fault = Some(fault);
        }
        Ok(manifest)
    }
}

fn mentions(text: &[u8], words: &[u8]) -> bool {
    text.windows(words.len()).any(|window| window.eq_ignore_ascii_case(words))
}

type Fault = &'static str;

const MARKED: Fault = "starts with a byte-order mark";

struct Lines<'a> {
    rest: &'a [u8],
    number: usize,
}

impl<'a> Lines<'a> {
    /// The next line. A last one without a line end does not count.
    fn next(&mut self) -> Result<Option<&'a [u8]>, Fault> {
        self.number += 1;
        let end = memchr::memchr2(b'\n', b'\r', self.rest);
        let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if line.len() > MAX_LINE_LEN {
            return Err("is longer than 511 bytes");
        }
        self.rest = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        Ok(end.map(|_| line))
    }

    /// Joins `start` and its continuation lines in `value`. `false` if the last is unfinished.
    fn continued(&mut self, start: &[u8], value: &mut Vec<u8>) -> Result<bool, Fault> {
        value.clear();
        value.extend_from_slice(start);
        while self.rest.starts_with(b" ") {
            let Some(line) = self.next()? else { return Ok(false) };
            value.extend_from_slice(&line[1..]);
        }
        Ok(true)
    }

    /// Reads attributes up to a blank line.
    fn section(&mut self, mut attribute: impl FnMut(&[u8], &[u8])) -> Result<(), Fault> {
        let mut value = Vec::new();
        while let Some(line) = self.next()?.filter(|line| !line.is_empty()) {
            let (name, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
            let blame = |fault| if has_byte_order_mark(line) { MARKED } else { fault };
            let start = rest
                .strip_prefix(b": ")
                .ok_or_else(|| blame("is not of the form `Name: value`"))?;
            if !self.continued(start, &mut value)? {
                break;
            }
            let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
            if !(1..=MAX_NAME_LEN).contains(&name.len()) || !name.iter().all(allowed) {
                return Err(blame("has an invalid attribute name"));
            }
            attribute(name, &value);
        }
        Ok(())
    }

    fn named_sections(&mut self) -> Result<(), Fault> {
        let mut name = Vec::new();
        while let Some(line) = self.next()? {
            match line.split_at_checked(b"Name: ".len()) {
                _ if line.is_empty() => {}
                Some((key, start)) if key.eq_ignore_ascii_case(b"Name: ") => {
                    self.continued(start, &mut name)?;
                    self.section(|_, _| ())?;
                }
                _ => return Err("starts a section without `Name: `"),
            }
        }
        Ok(())
    }
}
