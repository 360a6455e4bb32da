//! `META-INF/MANIFEST.MF`, read as strictly as `java` reads it.

use std::path::Path;

use super::main_attributes::MainAttributes;
use crate::error::{Error, Result};
use crate::zip::{Extent, Zip, ZipMember};

/// The default of `jdk.jar.maxSignatureFileSize`, which holds for unsigned jars too.
const MAX_SIZE: u64 = 16_000_000;
/// Up to here `java` believes the declared size. Past it, it checks that size.
const MAX_TRUSTED_SIZE: u64 = 65_535;
/// `java` reads a manifest in blocks of this length.
const BLOCK_LEN: usize = 8192;
/// With its line end, a line must fit `java`'s buffer of 512 bytes.
const MAX_LINE_LEN: usize = 511;
const MAX_NAME_LEN: usize = 70;
const WRONG_SIZE: &str = "it is not of its declared size";
const CLASS_PATH: &[u8] = b"Class-Path: ";

/// What a manifest means for the class path.
#[derive(Debug, Default)]
pub(super) struct Manifest {
    pub class_path: String,
    pub multi_release: bool,
    /// A syntax error that `java` meets only when it defines a package from the jar.
    pub late_error: Option<Error>,
}

impl Manifest {
    /// An error is one for which `java` skips the jar.
    pub(super) fn read(zip: &Zip) -> Result<Self> {
        let Some(member) = find(zip)? else { return Ok(Self::default()) };
        match zip.read(member, Extent::Stream) {
            Ok(text) if text.len() as u64 == member.size => Self::parse(&text, &zip.path),
            whole if member.size <= MAX_TRUSTED_SIZE => {
                let declared = zip.read(member, Extent::Declared)?;
                let manifest = Self::parse(&declared, &zip.path)?;
                if mentions(&declared, CLASS_PATH) {
                    return Ok(manifest);
                }
                // Not having parsed it yet, `java` reads it again for a package, and to its end.
                let late = whole.and_then(|text| Self::parse(&text, &zip.path));
                Ok(Self { late_error: late.map_or_else(Some, |it| it.late_error), ..manifest })
            }
            whole => whole.and(Err(zip.damaged(member, WRONG_SIZE))),
        }
    }

    /// `java` parses a manifest at once only if a plain search finds one of the two attributes.
    fn parse(text: &[u8], jar: &Path) -> Result<Self> {
        let mut manifest = Self::default();
        let mut lines = Lines::new(text);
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
        let is_needed = parsed_at_once && main.is_err();
        if let Err(what) = main.and_then(|()| lines.named_sections()) {
            let error = lines.error(jar, &what);
            if is_needed || mentions(text, CLASS_PATH) {
                return Err(error);
            }
            manifest.late_error = Some(error);
        }
        Ok(manifest)
    }
}

/// Reads the manifest as `JarFile.getManifest` does, which fails for an error in any section.
pub(super) fn main_attributes(zip: &Zip) -> Result<MainAttributes> {
    let mut attributes = MainAttributes::default();
    let Some(member) = find(zip)? else { return Ok(attributes) };
    let extent = if member.size <= MAX_TRUSTED_SIZE { Extent::Declared } else { Extent::Stream };
    let text = zip.read(member, extent)?;
    if text.len() as u64 != member.size {
        return Err(zip.damaged(member, WRONG_SIZE));
    }
    let mut lines = Lines::new(&text);
    let main = lines.section(|name, value| attributes.push(name, value));
    main.and_then(|()| lines.named_sections()).map_err(|what| lines.error(&zip.path, &what))?;
    Ok(attributes)
}

/// The last member of that name, in any case.
fn find(zip: &Zip) -> Result<Option<&ZipMember>> {
    let is_manifest = |it: &&_| zip.name(it).eq_ignore_ascii_case(b"META-INF/MANIFEST.MF");
    match zip.members.iter().rfind(is_manifest) {
        Some(member) if member.size > MAX_SIZE => {
            Err(zip.damaged(member, "it is past java's limit of 16,000,000 bytes"))
        }
        member => Ok(member),
    }
}

/// A section of a manifest or of a signature file.
#[cfg(feature = "sweep")]
#[derive(Default)]
pub(super) struct Section<'a> {
    pub attributes: MainAttributes,
    /// With the blank line that ends it, as a digest covers it.
    pub bytes: &'a [u8],
}

/// The sections up to the first syntax error.
#[cfg(feature = "sweep")]
pub(super) fn sections(text: &[u8]) -> impl Iterator<Item = Section<'_>> {
    let mut lines = Lines::new(text);
    std::iter::from_fn(move || {
        let (start, mut attributes) =
            (Some(lines.rest).filter(|it| !it.is_empty())?, MainAttributes::default());
        lines.section(|name, value| attributes.push(name, value)).ok()?;
        Some(Section { attributes, bytes: &start[..start.len() - lines.rest.len()] })
    })
}

/// Shows what an editor would hide, such as a mark in front of the first line.
fn quoted_start(text: &[u8]) -> String {
    format!("\"{}\"", text[..text.len().min(40)].escape_ascii())
}

fn mentions(text: &[u8], words: &[u8]) -> bool {
    text.windows(words.len()).any(|window| window.eq_ignore_ascii_case(words))
}

/// Its errors say what is wrong with the line at `number`.
struct Lines<'a> {
    rest: &'a [u8],
    text_len: usize,
    number: usize,
}

impl<'a> Lines<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { rest: text, text_len: text.len(), number: 0 }
    }

    fn error(&self, jar: &Path, what: &str) -> Error {
        Error::malformed(jar, format_args!("line {} of its manifest {what}", self.number))
    }

    /// The next line. A last one without a line end does not count.
    fn next(&mut self) -> Result<Option<&'a [u8]>, String> {
        self.number += 1;
        let end = memchr::memchr2(b'\n', b'\r', self.rest);
        let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if line.len() > MAX_LINE_LEN {
            return Err("is longer than 511 bytes".into());
        }
        // Where CR fills the buffer, LF is an empty line of its own, unless a block ends between.
        let after_cr = self.text_len - rest.len() + 1;
        let takes_both = line.len() < MAX_LINE_LEN || after_cr.is_multiple_of(BLOCK_LEN);
        let after_both = rest.strip_prefix(b"\r\n").filter(|_| takes_both);
        self.rest = after_both.or(rest.get(1..)).unwrap_or_default();
        Ok(end.map(|_| line))
    }

    /// Joins `start` and its continuation lines in `value`. `false` if the last is unfinished.
    fn continued(&mut self, start: &[u8], value: &mut Vec<u8>) -> Result<bool, String> {
        value.clear();
        value.extend_from_slice(start);
        while self.rest.starts_with(b" ") {
            let Some(line) = self.next()? else { return Ok(false) };
            value.extend_from_slice(&line[1..]);
        }
        Ok(true)
    }

    /// Reads attributes up to a blank line.
    fn section(&mut self, mut attribute: impl FnMut(&[u8], &[u8])) -> Result<(), String> {
        let mut value = Vec::new();
        while let Some(line) = self.next()?.filter(|line| !line.is_empty()) {
            if line.starts_with(b" ") {
                return Err(format!("continues no attribute: {}", quoted_start(line)));
            }
            let (name, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
            let start = rest.strip_prefix(b": ").ok_or_else(|| {
                format!("is not of the form `Name: value`: {}", quoted_start(line))
            })?;
            if !self.continued(start, &mut value)? {
                break;
            }
            let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
            if !(1..=MAX_NAME_LEN).contains(&name.len()) || !name.iter().all(allowed) {
                return Err(format!("has an invalid attribute name: {}", quoted_start(name)));
            }
            attribute(name, &value);
        }
        Ok(())
    }

    fn named_sections(&mut self) -> Result<(), String> {
        let mut name = Vec::new();
        while let Some(line) = self.next()? {
            match line.split_at_checked(b"Name: ".len()) {
                _ if line.is_empty() => {}
                Some((key, start)) if key.eq_ignore_ascii_case(b"Name: ") => {
                    self.continued(start, &mut name)?;
                    self.section(|_, _| ())?;
                }
                _ => return Err("starts a section without `Name: `".into()),
            }
        }
        Ok(())
    }
}
