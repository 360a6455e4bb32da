//! Decides line by line which format speaks, so that joined and mixed logs need no special case.

use std::borrow::Cow;
use std::mem;

use super::decorations::Decorated;
use super::found::Found;
use super::json::{self, Object};
use super::prefix::{Unwrapped, unwrap};
use super::queue::Queue;
use super::stream::{Id, Stream, Streams, Writer};
use super::unified;
use super::warning::WarningKind;

#[derive(Default)]
pub(super) struct Parser {
    pub found: Found,
    pub queue: Queue,
    streams: Streams,
}

impl Parser {
    pub fn line(&mut self, line: &[u8]) {
        // The strict check is several times faster than the lossy one.
        let line = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
        let Unwrapped { source, text } = unwrap(&line);
        self.text(Writer { source, ..Writer::default() }, text);
        self.streams.deliver(&mut self.queue, &mut self.found);
    }

    /// Returns whether the file was a GC log.
    pub fn end_file(&mut self, is_last: bool) -> bool {
        self.streams.end_file(is_last, &mut self.queue, &mut self.found);
        mem::take(&mut self.found.is_log)
    }

    fn stream(&mut self, writer: Writer<'_>) -> (&mut Stream, &mut Found) {
        (self.streams.of(writer, &mut self.queue, &mut self.found), &mut self.found)
    }

    fn text(&mut self, writer: Writer<'_>, line: &str) {
        // Truncating a file that is being written leaves zeros before the next line.
        let text = &line[line.bytes().position(|byte| byte > b' ').unwrap_or(line.len())..];
        let (stream, found) = self.stream(writer);
        if stream.xml.continue_tag(line, found) || text.is_empty() {
            return;
        }
        if let Some(tags) = text.strip_prefix('<') {
            return stream.xml.tags(tags, true, found);
        }
        let text = text.trim_ascii_end();
        if self.json(writer, text) || self.unified(writer, text) {
            return;
        }
        self.found.warn(WarningKind::OtherOutput);
        if let Some((_, tags)) = line.split_once('<') {
            let (stream, found) = self.stream(writer);
            stream.xml.tags(tags, false, found);
        }
    }

    fn json(&mut self, writer: Writer<'_>, text: &str) -> bool {
        let (before, json) = text.split_at(json::find_start(text).unwrap_or(0));
        // Inside a unified line, it is somebody's name.
        let Some(object) = Object::parse(json).filter(|_| !before.contains("][gc")) else {
            return false;
        };
        let (_, found) = self.stream(Writer { id: object.run().map(Id::Sure), ..writer });
        if !before.is_empty() {
            found.warn(WarningKind::OtherOutput);
        }
        object.read(found);
        true
    }

    fn unified(&mut self, writer: Writer<'_>, text: &str) -> bool {
        let line = Decorated::split(text);
        let id = line.ids[0].map(|id| match id {
            _ if line.ids[1].is_some() || unified::is_from_vm_thread(&line) => Id::Sure(id),
            _ if unified::is_announcement(&line) => Id::First(id),
            _ => Id::Unsure(id),
        });
        let (stream, found) = self.stream(Writer { host: line.host, id, ..writer });
        stream.unified.line(&line, found)
    }
}
