//! Decides line by line which format speaks, so that joined and mixed logs need no special case.

use std::borrow::Cow;

use memchr::memchr2_iter;

use super::entry::Fact;
use super::found::{Found, Nature};
use super::hotspot::{self, Decorated};
use super::json::{self, Object};
use super::queue::Queue;
use super::stream::{Id, Stream, Streams, Writer};
use super::warning::WarningKind;
use super::wrapper::{self, Envelope, Unwrapped};

/// A line that a container's runtime has cut in pieces is put together up to this length.
const MAX_PIECES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Parser {
    pub found: Found,
    pub queue: Queue,
    streams: Streams,
    /// In unified text that we converted, the run of the current lines.
    converted_run: u64,
    /// The source and the beginning of such a line.
    pieces: Option<(String, String)>,
}

impl Parser {
    pub fn lines(&mut self, block: &[u8]) {
        // The strict check is several times faster than the lossy one.
        let text = str::from_utf8(block).map_or_else(|_| String::from_utf8_lossy(block), Cow::from);
        let is_plain = wrapper::is_plain(&text);
        let breaks = memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|at| at + 1);
        let mut start = 0;
        self.found.is_cut_off = false;
        for end in breaks.filter(|&end| !text[end - 1..].starts_with("\r\n")) {
            self.line(&text[start..end], is_plain);
            self.found.line += u64::from(text.as_bytes()[end - 1] == b'\n');
            start = end;
        }
        self.found.is_cut_off = start < text.len();
        if self.found.is_cut_off {
            self.line(&text[start..], is_plain);
        }
    }

    fn line(&mut self, line: &str, is_plain: bool) {
        // No wrapper's line begins so, and most of the longest logs' lines do.
        if let (true, [b' ' | b'\n', ..] | [b'[', b'0'..=b'9', ..]) =
            (is_plain && self.pieces.is_none(), line.as_bytes())
        {
            return self.whole_line("", line);
        }
        let line = if is_plain { line.into() } else { wrapper::plain(line) };
        let unwrapped = wrapper::unwrap(&line);
        match Envelope::parse(unwrapped.text) {
            None => self.piece(unwrapped),
            Some(envelope) => {
                let (source, message) = (envelope.source(), envelope.message());
                let source = if source.is_empty() { unwrapped.source } else { &source };
                for text in wrapper::plain(&message).split_inclusive('\n') {
                    let is_partial = envelope.may_be_partial() && !text.ends_with('\n');
                    self.piece(Unwrapped { source, text, is_partial });
                }
            }
        }
    }

    pub fn end_file(&mut self, is_last: bool) -> Nature {
        if let Some((source, text)) = self.pieces.take() {
            self.found.is_cut_off = true;
            self.whole_line(&source, &text);
        }
        self.converted_run = 0;
        self.streams.end_file(is_last, &mut self.queue, &mut self.found);
        if let Some(caveat) = self.found.lack_of_pauses().filter(|_| is_last) {
            self.stream(Writer::default()).1.sightings.push(Fact::Caveat(caveat).into());
            self.streams.deliver(&mut self.queue, &mut self.found);
        }
        self.found.end_file()
    }

    fn piece(&mut self, Unwrapped { source, text, is_partial }: Unwrapped<'_>) {
        if self.pieces.is_none() && !is_partial {
            return self.whole_line(source, text);
        }
        let (source, mut line) = self.pieces.take().unwrap_or((source.to_owned(), String::new()));
        line += if is_partial { text.trim_end_matches(['\r', '\n']) } else { text };
        if is_partial && line.len() < MAX_PIECES {
            self.pieces = Some((source, line));
        } else {
            self.whole_line(&source, &line);
        }
    }

    fn whole_line(&mut self, source: &str, line: &str) {
        self.text(Writer { source, ..Writer::default() }, line);
        self.streams.deliver(&mut self.queue, &mut self.found);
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
        // Its details are indented and its stamps end with a colon, unlike any other format's lines.
        let is_detail = line.starts_with(' ')
            && !matches!(text.as_bytes(), [b'[', b'0'..=b'9', ..] | [b'G', b'C', b'(', ..]);
        let is_stamped = || {
            text.starts_with(|c: char| c.is_ascii_digit())
                && text.split(' ').next().is_some_and(|it| it.ends_with(':'))
        };
        if stream.java8.is_speaking && (is_detail || is_stamped()) {
            stream.java8.line(text, &mut stream.shenandoah, found);
            return;
        }
        if self.json(writer, text) || self.hotspot(writer, text) {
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

    fn hotspot(&mut self, writer: Writer<'_>, text: &str) -> bool {
        let line = Decorated::split(text);
        let id = line.ids[0].map(|id| match id {
            _ if line.ids[1].is_some() || hotspot::is_from_vm_thread(&line) => Id::Sure(id),
            _ if hotspot::is_announcement(&line) => Id::First(id),
            _ => Id::Unsure(id),
        });
        self.converted_run = hotspot::converted_run(&line).unwrap_or(self.converted_run);
        let id = id.or((self.converted_run > 0).then_some(Id::Sure(self.converted_run)));
        let (stream, found) = self.stream(Writer { host: line.host, id, ..writer });
        // Java 8 has some lines that are like undecorated ones, and must see them in its order.
        let is_java8s =
            stream.java8.is_speaking && !line.is_decorated() && !text.starts_with("GC(");
        if !is_java8s && stream.unified.line(&line, &mut stream.shenandoah, found) {
            found.is_related |= line.is_plainly_hotspot();
            stream.java8.is_speaking = false;
            return true;
        }
        found.is_related |= line.is_plainly_hotspot();
        let is_taken = stream.java8.line(text, &mut stream.shenandoah, found);
        if (!is_taken || text.contains("GC("))
            && !text.contains('<')
            && hotspot::looks_like_pause(text)
        {
            found.unread(text);
            return true;
        }
        is_taken || line.is_decorated()
    }
}
