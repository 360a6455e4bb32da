//! Writes indented XML elements.

use std::fmt::Display;

use crate::event::Initialized;
use crate::text::{needs_spelling_out, put, spell_out};

/// GCViewer chooses its parser by looking for these anywhere near the top of a file.
const MARKS_OF_OTHER_FORMATS: [&str; 9] = [
    "[",
    "(young)",
    "(mixed)",
    "G1Ergonomics",
    "-XX:+UseG1GC",
    "GC cycle started",
    "CommandLine flags:",
    "CMS-initial-mark",
    "PSYoungGen",
];

#[derive(Default)]
pub(crate) struct Xml {
    out: String,
    open: Vec<&'static str>,
}

/// A start tag that is still taking attributes.
#[must_use]
pub(crate) struct Tag<'a> {
    xml: &'a mut Xml,
    name: &'static str,
}

impl Xml {
    pub fn tag(&mut self, name: &'static str) -> Tag<'_> {
        self.indent();
        put!(self.out, "<{name}");
        Tag { xml: self, name }
    }

    /// Closes the innermost open element.
    pub fn close(&mut self) {
        if let Some(name) = self.open.pop() {
            self.indent();
            put!(self.out, "</{name}>\n");
        }
    }

    /// Takes the text so far, with the blank line that follows a record.
    pub fn take(&mut self) -> String {
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        std::mem::take(&mut self.out)
    }

    pub fn warning(&mut self, details: impl Display, count: Option<u64>) {
        self.tag("warning").attr("details", details).optional("count", count).empty();
    }

    /// The children of `initialized`, which both of OpenJ9's formats share.
    pub fn settings(&mut self, settings: &Initialized) {
        self.setting("gcPolicy", &settings.policy);
        settings.attributes.iter().for_each(|(name, value)| self.setting(name, value));
        self.tag("system").open();
        settings.system.iter().for_each(|(name, value)| self.setting(name, value));
        self.close();
        self.tag("vmargs").open();
        settings.vm_args.iter().for_each(|arg| self.tag("vmarg").attr("name", arg).empty());
        self.close();
    }

    fn setting(&mut self, name: &str, value: &str) {
        self.tag("attribute").attr("name", name).attr("value", value).empty();
    }

    fn indent(&mut self) {
        self.out.extend(self.open.iter().map(|_| "  "));
    }
}

impl Tag<'_> {
    pub fn attr(self, name: &str, value: impl Display) -> Self {
        let out = &mut self.xml.out;
        put!(out, " {name}=\"");
        let start = out.len();
        put!(out, "{value}");
        if !out[start..].bytes().all(|byte| byte.is_ascii_digit() || b".-:T".contains(&byte)) {
            let text = out.split_off(start);
            escape(out, &text);
        }
        out.push('"');
        self
    }

    /// Three attributes, for the least, the mean and the most of something.
    pub fn spread(self, names: [&str; 3], values: [impl Display; 3]) -> Self {
        names.into_iter().zip(values).fold(self, |tag, (name, value)| tag.attr(name, value))
    }

    pub fn optional(self, name: &str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.attr(name, value),
            None => self,
        }
    }

    pub fn open(self) {
        self.xml.out.push_str(">\n");
        self.xml.open.push(self.name);
    }

    pub fn empty(self) {
        self.xml.out.push_str(" />\n");
    }
}

/// Appends text for an attribute or an element. XML has no way to hold most control characters,
/// so they are spelled out.
pub(crate) fn escape(out: &mut String, text: &str) {
    for (index, c) in text.char_indices() {
        let is_mark = || MARKS_OF_OTHER_FORMATS.iter().any(|mark| text[index..].starts_with(mark));
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '"' => out.push_str("&quot;"),
            '\t' | '\n' | '\r' => put!(out, "&#{};", u32::from(c)),
            _ if needs_spelling_out(c) => spell_out(out, c),
            _ if is_mark() => put!(out, "&#{};", u32::from(c)),
            _ => out.push(c),
        }
    }
}
