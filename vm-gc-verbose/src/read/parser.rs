//! Decides line by line which format speaks, so that joined and mixed logs need no special case.

use std::borrow::Cow;
use std::mem;

use memchr::{memchr, memmem};

use super::decorations::Decorated;
use super::found::Found;
use super::prefix::{Unwrapped, unwrap};
use super::queue::Queue;
use super::stream::{Id, Streams, Writer};
use super::warning::WarningKind;
use super::{json, unified};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub(super) struct Parser {
    pub found: Found,
    pub queue: Queue,
    streams: Streams,
}

impl Parser {
    pub fn line(&mut self, line: &[u8]) {
        let Self { found, queue, streams } = self;
        let Unwrapped { source, text: line } =
            unwrap(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line));
        // Truncating a file that is being written leaves zeros before the next line.
        let text = &line[line.iter().position(|&byte| byte > b' ').unwrap_or(line.len())..];
        let id = json::run(text).map(Id::Sure);
        let mut stream = streams.of(Writer { source, host: None, id }, queue, found);
        if stream.xml.continue_tag(line, found) || text.is_empty() {
        } else if let Some(tags) = text.strip_prefix(b"<") {
            stream.xml.tags(tags, true, found);
        } else if !json::line(text.trim_ascii_end(), found) && !json_after_other_output(text, found)
        {
            // The strict check is several times faster than the lossy one.
            let text = text.trim_ascii_end();
            let text =
                str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::from);
            let decorated = Decorated::split(&text);
            let id = id_of(&decorated);
            if id.is_some() || decorated.host.is_some() {
                stream.deliver(queue, found);
                stream = streams.of(Writer { source, host: decorated.host, id }, queue, found);
            }
            if !stream.unified.line(&decorated, found) {
                found.warn(WarningKind::OtherOutput);
                if let Some(tag) = memchr(b'<', line) {
                    stream.deliver(queue, found);
                    stream = streams.of(Writer { source, ..Writer::default() }, queue, found);
                    stream.xml.tags(&line[tag + 1..], false, found);
                }
            }
        }
        stream.deliver(queue, found);
    }

    /// Returns whether the file was a GC log.
    pub fn end_file(&mut self, is_last: bool) -> bool {
        self.streams.end_file(is_last, &mut self.queue, &mut self.found);
        mem::take(&mut self.found.is_log)
    }
}

fn id_of(line: &Decorated<'_>) -> Option<Id> {
    let id = line.ids[0]?;
    Some(if line.ids[1].is_some() || unified::is_from_vm_thread(line) {
        Id::Sure(id)
    } else if unified::is_announcement(line) {
        Id::First(id)
    } else {
        Id::Unsure(id)
    })
}

fn json_after_other_output(text: &[u8], found: &mut Found) -> bool {
    let Some(start) = json::find_start(text) else { return false };
    // Inside a unified line, it is somebody's name.
    let is_ours = memmem::find(&text[..start], b"][gc").is_none()
        && json::line(text[start..].trim_ascii_end(), found);
    if is_ours {
        found.warn(WarningKind::OtherOutput);
    }
    is_ours
}
