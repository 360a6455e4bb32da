//! Decides line by line which format speaks, so that joined and mixed logs need no special case.

use std::mem;

use memchr::{memchr, memmem};

use super::findings::Findings;
use super::modern::Modern;
use super::old::Old;
use super::tag::Tag;
use super::unified::Unified;
use super::{WarningKind, json};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A tag that is still open after this many bytes of further lines is taken as damaged.
const MAX_SPLIT_TAG: usize = 4096;

#[derive(Default)]
pub(super) struct Parser {
    pub findings: Findings,
    modern: Modern,
    old: Old,
    unified: Unified,
    awaits_footer: bool,
    /// The start of a tag whose line ended too soon.
    split_tag: Vec<u8>,
}

impl Parser {
    pub fn line(&mut self, line: &[u8]) {
        if !self.split_tag.is_empty() && self.continue_tag(line) {
            return;
        }
        // Truncating a file that is being written leaves zeros before the next line.
        let blanks = line.iter().position(|&byte| byte > b' ').unwrap_or(line.len());
        let line = &line[blanks..];
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        if let Some(tags) = line.strip_prefix(b"<") {
            return self.tags(tags, true);
        }
        let text = line.trim_ascii_end();
        if text.is_empty()
            || json::line(text, &mut self.findings)
            || self.json_after_other_output(text)
            || self.unified.line(text, &mut self.findings)
        {
            return;
        }
        self.findings.warn(WarningKind::OtherOutput);
        if let Some(tag) = memchr(b'<', line) {
            self.tags(&line[tag + 1..], false);
        }
    }

    fn json_after_other_output(&mut self, text: &[u8]) -> bool {
        let Some(start) = json::find_start(text) else { return false };
        // Inside a unified line, it is somebody's name.
        let is_ours = memmem::find(&text[..start], b"][gc").is_none()
            && json::line(&text[start..], &mut self.findings);
        if is_ours {
            self.findings.warn(WarningKind::OtherOutput);
        }
        is_ours
    }

    /// Returns whether the file was a GC log.
    pub fn end_file(&mut self, is_last: bool) -> bool {
        self.end_split_tag();
        if is_last {
            self.abandon_records();
        }
        self.expect_footer(false);
        mem::take(&mut self.findings.is_log)
    }

    /// `text` follows a `<`.
    fn tags(&mut self, mut text: &[u8], begins_line: bool) {
        while let Some(next) = memchr(b'<', text) {
            self.tag(&text[..next], begins_line);
            text = &text[next + 1..];
        }
        if text.trim_ascii_end().ends_with(b">") || Tag::new(text).is_whole() {
            self.tag(text, begins_line);
        } else {
            self.split_tag.extend_from_slice(text);
        }
    }

    /// Adds a line to the split tag. Returns whether it belonged there.
    fn continue_tag(&mut self, line: &[u8]) -> bool {
        let has_room = self.split_tag.len() + line.len() <= MAX_SPLIT_TAG;
        let is_log_line = memchr(b'<', line).is_some()
            || json::find_start(line).is_some()
            || Unified::might_match(line);
        if !has_room || is_log_line {
            self.end_split_tag();
            return false;
        }
        self.split_tag.extend_from_slice(line);
        if memchr(b'>', line).is_some() && Tag::new(&self.split_tag).is_whole() {
            self.end_split_tag();
        }
        true
    }

    fn end_split_tag(&mut self) {
        let text = mem::take(&mut self.split_tag);
        if !text.is_empty() {
            if !Tag::new(&text).is_whole() {
                self.findings.warn(WarningKind::OtherOutput);
            }
            self.tag(&text, true);
        }
    }

    fn tag(&mut self, text: &[u8], begins_line: bool) {
        let tag = Tag::new(text);
        match tag.name {
            b"verbosegc" => {
                self.abandon_records();
                self.expect_footer(true);
                // Prose may mention the tag; a log starts a line with it.
                self.findings.is_log |= begins_line;
            }
            b"/verbosegc" => {
                self.abandon_records();
                self.awaits_footer = false;
            }
            _ => {
                self.modern.tag(&tag, &mut self.findings);
                self.old.tag(&tag, &mut self.findings);
            }
        }
    }

    fn expect_footer(&mut self, awaits: bool) {
        if mem::replace(&mut self.awaits_footer, awaits) {
            self.findings.warn(WarningKind::NoFooter);
        }
    }

    fn abandon_records(&mut self) {
        self.modern.abandon(&mut self.findings);
        self.old.abandon(&mut self.findings);
    }
}
