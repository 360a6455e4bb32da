//! The parser. It is as lenient as OMR's `tracegen`, so that both give each tracepoint the same id.

use std::fmt::Display;
use std::path::Path;

use super::file::Tdf;
use super::flat::{self, Start};
use super::tracepoint::Tracepoint;
use crate::error::Position;
use crate::layout::MAX_TRACEPOINTS;
use crate::template::{Piece, pieces};
use crate::text::{self, excerpt, strip_prefix_ignoring_case as strip};
use crate::{Error, ErrorKind, Kind, Warning};

/// `tracegen` stops reading at a line of this many bytes.
const UPSTREAM_LINE_LIMIT: usize = 1024;
const MAX_COMPONENT_NAME: usize = 100;
const MAX_WARNINGS: usize = 100;
const BLANKS: [char; 2] = [' ', '\t'];

/// A line, or what was one before the file was flattened.
#[derive(Clone, Copy)]
struct Item<'a> {
    text: &'a str,
    start: Position,
}

impl Item<'_> {
    /// Where `rest`, an end of the item's text, begins.
    fn position_of(&self, rest: &str) -> Position {
        let before = &self.text[..self.text.len() - rest.len()];
        Position { column: self.start.column + before.chars().count(), ..self.start }
    }

    fn error(&self, rest: &str, message: impl Display) -> Error {
        Error::new(ErrorKind::Tdf, message).at(self.position_of(rest))
    }
}

impl Tdf {
    /// Reads and parses a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&text::read(path.as_ref(), ErrorKind::Tdf)?, path)
    }

    /// Parses the text of a file. The path serves only to place errors and warnings.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        parse(&text::decoded(text), path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }
}

fn parse(text: &str, path: &Path) -> Result<Tdf, Error> {
    let mut tdf = Tdf {
        path: path.to_owned(),
        component: String::new(),
        submodules: Vec::new(),
        auxiliary: false,
        tracepoints: Vec::new(),
        warnings: Vec::new(),
    };
    let lines = || text::lines(text).filter(|(_, text)| !text.trim().is_empty());
    let is_flat = lines().nth(1).is_none();
    for (line, text) in lines() {
        if is_flat {
            tdf.add_flattened(line, text)?;
        } else {
            tdf.add(Item { text, start: Position { line, column: 1 } })?;
        }
    }
    if tdf.component.is_empty() {
        let message = match tdf.tracepoints.is_empty() {
            true => "defines no tracepoints: expected `Executable=` and `Trace...=` lines",
            false => "no `Executable=` line names the component",
        };
        let error = Error::new(ErrorKind::Tdf, message);
        return Err(error.at(Position { line: 1, column: 1 }));
    }
    Ok(tdf)
}

impl Tdf {
    fn add_flattened(&mut self, line: usize, text: &str) -> Result<(), Error> {
        let starts = flat::line_starts(text);
        let ends = starts.iter().skip(1).map(|next| next.0).chain([text.len()]);
        let mut column = 1 + starts.first().map_or(0, |first| first.0);
        for (&(offset, start), end) in starts.iter().zip(ends) {
            let item =
                Item { text: text[offset..end].trim_end(), start: Position { line, column } };
            match start {
                Start::Item => self.add(item)?,
                Start::Comment => {}
                Start::DisabledTracepoint => {
                    self.warn(item, item.text, "taken as commented out, so it has no id");
                }
            }
            column += text[offset..end].chars().count();
        }
        Ok(())
    }

    fn add(&mut self, item: Item<'_>) -> Result<(), Error> {
        let line = item.text;
        if line.len() >= UPSTREAM_LINE_LIMIT {
            self.warn(item, line, "OpenJ9's tracegen ignores a file from a line this long onwards");
        }
        if let Some(name) = strip(line, "Executable=") {
            self.component = component_name(item, name)?;
        } else if strip(line, "DATFileName=").is_some() {
            // It names a catalogue in OpenJ9's build alone.
        } else if let Some(names) = strip(line, "Submodules=") {
            self.submodules = list(names);
        } else if strip(line, "Auxiliary").is_some() {
            self.auxiliary = true;
        } else if strip(line, "Trace").is_some() {
            let tracepoint = self.tracepoint(item)?;
            self.tracepoints.push(tracepoint);
        } else if line.trim_start().starts_with("Trace") {
            self.warn(item, line, "an indented tracepoint is skipped and has no id");
        } else if !line.trim_start().starts_with("//") {
            self.warn(item, line, format_args!("skipped the unknown line `{}`", excerpt(line)));
        }
        Ok(())
    }

    fn tracepoint(&mut self, item: Item<'_>) -> Result<Tracepoint, Error> {
        if self.tracepoints.len() == MAX_TRACEPOINTS {
            return Err(item.error(item.text, format!("more than {MAX_TRACEPOINTS} tracepoints")));
        }
        let (head, attributes) = first_word(item.text);
        let (keyword, name) = head.split_once('=').unwrap_or((head, ""));
        let Some(kind) = Kind::from_keyword(keyword) else {
            let message = format!("`{}` is no kind of tracepoint", excerpt(keyword));
            return Err(item.error(item.text, message));
        };
        if name.is_empty() {
            let message = format!("expected `=` and a name after `{keyword}`");
            return Err(item.error(&item.text[keyword.len()..], message));
        }
        let mut tracepoint = Tracepoint {
            id: self.tracepoints.len() as u16,
            kind,
            name: name.to_owned(),
            level: 1,
            overhead: 0,
            groups: Vec::new(),
            no_env: false,
            test: false,
            obsolete: false,
            text: "null".to_owned(),
            position: item.start,
        };
        self.read_attributes(item, attributes, &mut tracepoint)?;
        Ok(tracepoint)
    }

    fn read_attributes<'a>(
        &mut self,
        item: Item<'a>,
        mut rest: &'a str,
        tracepoint: &mut Tracepoint,
    ) -> Result<(), Error> {
        let is_assertion = tracepoint.kind == Kind::Assert;
        let text_key = if is_assertion { "Assert=" } else { "Template=" };
        let mut in_comment = false;
        while !rest.is_empty() {
            let (word, mut after) = first_word(rest);
            in_comment |= word.starts_with("//");
            if let Some(quoted) = strip(rest, text_key) {
                let text;
                (text, after) = unquote(item, quoted)?;
                if !is_assertion {
                    check_template(item, text, &quoted[1..])?;
                }
                tracepoint.text = text.to_owned();
            } else if let Some(digits) = strip(word, "Level=") {
                tracepoint.level = self.number(item, rest, digits)?;
            } else if let Some(digits) = strip(word, "Overhead=") {
                tracepoint.overhead = self.number(item, rest, digits)?;
            } else if let Some(groups) = strip(word, "Group=") {
                tracepoint.groups = list(groups);
            } else if strip(word, "NoEnv").is_some() {
                tracepoint.no_env = true;
            } else if strip(word, "Test").is_some() {
                tracepoint.test = true;
            } else if strip(word, "Obsolete").is_some() {
                tracepoint.obsolete = true;
            } else if !in_comment {
                self.warn(item, rest, format_args!("skipped the unknown word `{}`", excerpt(word)));
            }
            rest = after;
        }
        Ok(())
    }

    /// Reads a number as C's `atoi` does.
    fn number(&mut self, item: Item<'_>, at: &str, text: &str) -> Result<u32, Error> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let digits = unsigned.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        if digits.is_empty() {
            self.warn(item, at, format_args!("`{}` is no number and counts as 0", excerpt(text)));
            return Ok(0);
        }
        let number = digits.parse().ok().filter(|_| !text.starts_with('-'));
        number.ok_or_else(|| item.error(at, format!("`{}` is out of range", excerpt(text))))
    }

    fn warn(&mut self, item: Item<'_>, rest: &str, message: impl Display) {
        let message = match self.warnings.len() {
            ..MAX_WARNINGS => message.to_string(),
            MAX_WARNINGS => "further warnings are not shown".to_owned(),
            _ => return,
        };
        self.warnings.push(Warning::new(&self.path, Some(item.position_of(rest)), message));
    }
}

fn component_name(item: Item<'_>, value: &str) -> Result<String, Error> {
    let name = value.trim();
    let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if (1..=MAX_COMPONENT_NAME).contains(&name.len()) && name.chars().all(allowed) {
        return Ok(name.to_owned());
    }
    let rule =
        format!("a component's name is 1 to {MAX_COMPONENT_NAME} letters, digits, `_` or `-`");
    Err(item.error(value, rule))
}

/// The text up to the line's last quote, and what follows that.
fn unquote<'a>(item: Item<'_>, quoted: &'a str) -> Result<(&'a str, &'a str), Error> {
    let Some(inner) = quoted.strip_prefix('"') else {
        return Err(item.error(quoted, "expected text in double quotes"));
    };
    match inner.rsplit_once('"') {
        Some((text, after)) if quoted.matches('"').count().is_multiple_of(2) => {
            Ok((text, after.trim_start_matches(BLANKS)))
        }
        _ => Err(item.error(quoted, "a quote is not closed")),
    }
}

/// `rest` is the item's text from the start of the template.
fn check_template(item: Item<'_>, template: &str, rest: &str) -> Result<(), Error> {
    for piece in pieces(template) {
        if let Piece::Stray(offset) = piece {
            let specifier = excerpt(first_word(&template[offset..]).0);
            let message = format!("`{specifier}` is no specifier; a percent sign is written `%%`");
            return Err(item.error(&rest[offset..], message));
        }
    }
    Ok(())
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(BLANKS).unwrap_or((text, ""));
    (word, rest.trim_start_matches(BLANKS))
}

fn list(names: &str) -> Vec<String> {
    names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
