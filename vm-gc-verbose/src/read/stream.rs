//! The lines of one program, which others' may come between.

use std::mem;

use super::found::Found;
use super::hotspot::{Java8, Shenandoah, Unified};
use super::openj9::Xml;
use super::queue::Queue;
use super::runs::Runs;
use crate::text::shortened;

/// Beyond this many, the stream that has been silent longest is ended.
const MAX_STREAMS: usize = 256;

/// The readers' state for one program.
#[derive(Default)]
pub(super) struct Stream {
    source: String,
    host: Option<String>,
    id: Option<u64>,
    /// Whether the id is known to be on all of its pauses.
    is_settled: bool,
    pub xml: Xml,
    pub unified: Unified,
    pub java8: Java8,
    pub shenandoah: Shenandoah,
    runs: Runs,
}

/// What a line says of the program that wrote it.
#[derive(Clone, Copy, Default)]
pub(super) struct Writer<'a> {
    pub source: &'a str,
    pub host: Option<&'a str>,
    pub id: Option<Id>,
}

/// HotSpot's `pid` and `tid` decorations look alike, so one alone may be either.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Id {
    /// That of the process, or of the one thread that logs all its pauses.
    Sure(u64),
    /// On a JVM's first line.
    First(u64),
    /// On a line that any thread may write.
    Unsure(u64),
}

impl Stream {
    /// Passes on what the readers have found.
    fn deliver(&mut self, queue: &mut Queue, found: &mut Found) {
        let mut sightings = mem::take(&mut found.sightings);
        sightings.iter_mut().for_each(|sighting| self.runs.add(sighting, queue, found));
        sightings.clear();
        found.sightings = sightings;
    }

    pub fn end_file(&mut self, is_last: bool, queue: &mut Queue, found: &mut Found) {
        self.xml.end_file(is_last, found);
        self.java8.finish(true, found);
        self.java8.is_speaking = false;
        if is_last {
            self.shenandoah.finish(found);
        }
        self.deliver(queue, found);
    }

    fn take_name(&mut self, writer: Writer<'_>) {
        (self.source, self.host) = (writer.source.to_owned(), writer.host.map(str::to_owned));
        self.id = writer.id.map(|(Id::Sure(id) | Id::First(id) | Id::Unsure(id))| id);
        self.is_settled = matches!(writer.id, Some(Id::Sure(_)));
        let words =
            [Some(self.source.clone()), self.host.clone(), self.id.map(|id| id.to_string())];
        let name = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        self.runs.jvm =
            Some(name.trim()).filter(|name| !name.is_empty()).map(|name| shortened(name).into());
    }
}

/// The one that spoke last is the last.
#[derive(Default)]
#[allow(clippy::vec_box, reason = "they are large, and change places")]
pub(super) struct Streams(Vec<Box<Stream>>);

impl Streams {
    #[inline]
    pub fn of(&mut self, writer: Writer<'_>, queue: &mut Queue, found: &mut Found) -> &mut Stream {
        let is_nameless = writer.source.is_empty() && writer.host.is_none() && writer.id.is_none();
        if !(is_nameless && self.0.last().is_some_and(|last| last.runs.jvm.is_none())) {
            self.turn_to(writer, queue, found);
        }
        let last = self.0.len() - 1;
        &mut self.0[last]
    }

    fn turn_to(&mut self, writer: Writer<'_>, queue: &mut Queue, found: &mut Found) {
        let id = writer.id.map(|(Id::Sure(id) | Id::First(id) | Id::Unsure(id))| id);
        let is_near = |stream: &Stream| {
            stream.source == writer.source && stream.host.as_deref() == writer.host
        };
        let latest = |test: &dyn Fn(&Stream) -> bool| {
            self.0.iter().rposition(|stream| is_near(stream) && test(stream))
        };
        let index = latest(&|stream| stream.id == id).or_else(|| match writer.id? {
            Id::Sure(_) => latest(&|stream| stream.id.is_some() && !stream.is_settled),
            Id::Unsure(_) => latest(&|stream| stream.id.is_some()),
            Id::First(_) => None,
        });
        if index.is_none_or(|index| index + 1 < self.0.len()) {
            self.deliver(queue, found);
        }
        match index {
            Some(index) => self.0[index..].rotate_left(1),
            None if self.0.len() == MAX_STREAMS => {
                self.0.remove(0).end_file(true, queue, found);
                self.0.push(Box::default());
            }
            None => self.0.push(Box::default()),
        }
        let last = self.0.len() - 1;
        let stream = &mut self.0[last];
        if index.is_none() || !stream.is_settled && matches!(writer.id, Some(Id::Sure(_))) {
            stream.take_name(writer);
        }
    }

    /// Passes on what the readers of the last stream have found.
    #[inline]
    pub fn deliver(&mut self, queue: &mut Queue, found: &mut Found) {
        if let (false, Some(stream)) = (found.sightings.is_empty(), self.0.last_mut()) {
            stream.deliver(queue, found);
        }
    }

    pub fn end_file(&mut self, is_last: bool, queue: &mut Queue, found: &mut Found) {
        self.0.iter_mut().for_each(|stream| stream.end_file(is_last, queue, found));
    }
}
