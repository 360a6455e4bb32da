//! One line of a catalogue.

use crate::{ArgType, Kind, template};

/// What a catalogue knows of one tracepoint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(super) kind: Kind,
    pub(super) overhead: u32,
    pub(super) level: u32,
    pub(super) name: String,
    /// The kind's prefix, then the template.
    pub(crate) text: String,
}

impl Entry {
    pub(super) fn new(kind: Kind, name: &str, template: &str) -> Self {
        let text = format!("{}{template}", kind.prefix());
        Self { kind, overhead: 0, level: 1, name: name.to_owned(), text }
    }

    /// What the tracepoint marks.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The tracepoint's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The tracepoint's level.
    pub fn level(&self) -> u32 {
        self.level
    }

    /// The printf-style text of its records.
    pub fn template(&self) -> &str {
        self.text.strip_prefix(self.kind.prefix()).unwrap_or(&self.text)
    }

    /// The arguments that its records hold.
    pub fn args(&self) -> impl Iterator<Item = ArgType> {
        template::arg_types(&self.text)
    }
}

pub(super) fn parse_entry(line: &str) -> Option<(&str, u16, Entry)> {
    let mut fields = line.splitn(7, ' ');
    let (component, id) = fields.next()?.rsplit_once('.')?;
    let entry = Entry {
        kind: Kind::from_number(fields.next()?.parse().ok()?)?,
        overhead: fields.next()?.parse().ok()?,
        level: fields.next()?.parse().ok()?,
        name: fields.nth(1)?.to_owned(),
        text: fields.next()?.strip_prefix('"')?.strip_suffix('"')?.to_owned(),
    };
    Some((component, id.parse().ok()?, entry))
}
