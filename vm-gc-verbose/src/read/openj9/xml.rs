//! Cuts lines into XML tags, for the readers of both of OpenJ9's formats.

use std::mem;

use memchr::memchr;

use super::metronome::Metronome;
use super::modern::Modern;
use super::old::Old;
use super::tag::Tag;
use crate::read::found::Found;
use crate::read::json;
use crate::read::warning::WarningKind;

/// A tag that is still open after this many bytes of further lines is taken as damaged.
const MAX_SPLIT_TAG: usize = 4096;

#[derive(Default)]
pub(in crate::read) struct Xml {
    modern: Modern,
    old: Old,
    metronome: Metronome,
    awaits_footer: bool,
    /// The start of a tag whose line ended too soon.
    split_tag: String,
}

impl Xml {
    /// A record may go on in the next file.
    pub fn end_file(&mut self, is_last: bool, found: &mut Found) {
        self.end_split_tag(found);
        if is_last {
            self.abandon_records(found);
        }
        self.expect_footer(false, found);
    }

    /// `text` follows a `<`.
    pub fn tags(&mut self, mut text: &str, begins_line: bool, found: &mut Found) {
        while let Some(next) = memchr(b'<', text.as_bytes()) {
            self.tag(&text[..next], begins_line, found);
            text = &text[next + 1..];
        }
        if text.trim_ascii_end().ends_with('>') || Tag::new(text).is_whole() {
            self.tag(text, begins_line, found);
        } else {
            self.split_tag.push_str(text);
        }
    }

    /// Adds a line to the split tag. Returns whether it belonged there.
    #[inline]
    pub fn continue_tag(&mut self, line: &str, found: &mut Found) -> bool {
        !self.split_tag.is_empty() && self.extend_tag(line, found)
    }

    fn extend_tag(&mut self, line: &str, found: &mut Found) -> bool {
        let has_room = self.split_tag.len() + line.len() <= MAX_SPLIT_TAG;
        let is_log_line = line.contains('<')
            || json::find_start(line).is_some()
            || line.starts_with('[')
            || line.contains("GC(");
        if !has_room || is_log_line {
            self.end_split_tag(found);
            return false;
        }
        self.split_tag.push_str(line);
        if line.contains('>') && Tag::new(&self.split_tag).is_whole() {
            self.end_split_tag(found);
        }
        true
    }

    fn end_split_tag(&mut self, found: &mut Found) {
        let text = mem::take(&mut self.split_tag);
        if !text.is_empty() {
            if !Tag::new(&text).is_whole() {
                found.warn(WarningKind::OtherOutput);
            }
            self.tag(&text, true, found);
        }
    }

    fn tag(&mut self, text: &str, begins_line: bool, found: &mut Found) {
        let tag = Tag::new(text);
        match tag.name {
            "verbosegc" => {
                self.abandon_records(found);
                self.expect_footer(true, found);
                self.metronome = Metronome::default();
                // Prose may mention the tag; a log starts a line with it.
                found.is_log |= begins_line;
            }
            "/verbosegc" => {
                self.abandon_records(found);
                self.awaits_footer = false;
            }
            // No other record lies inside one of these.
            _ if self.modern.is_in_pause() => self.modern.tag(&tag, found),
            _ => {
                self.modern.tag(&tag, found);
                self.old.tag(&tag, found);
                self.metronome.tag(&tag, found);
            }
        }
    }

    fn expect_footer(&mut self, awaits: bool, found: &mut Found) {
        if mem::replace(&mut self.awaits_footer, awaits) {
            found.warn(WarningKind::NoFooter);
        }
    }

    fn abandon_records(&mut self, found: &mut Found) {
        self.modern.abandon(true, found);
        self.old.abandon(true, found);
        self.metronome.abandon(true, found);
    }
}
