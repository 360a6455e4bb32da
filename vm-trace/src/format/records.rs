//! The records of all threads, merged by time.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::fmt;
use std::sync::{Arc, LazyLock};

use super::file::TraceFile;
use super::header::PageHeader;
use super::record::Record;
use super::trace::{PageRef, Trace, Warnings};
use super::walk::{Page, Walker, split_label};
use crate::catalog::Catalog;
use crate::{Error, Warning};

/// Components that the catalogue lacks are listed up to this many.
const MAX_UNKNOWN: usize = 20;

static ENGINE_RECORDS: LazyLock<Catalog> = LazyLock::new(|| {
    let mut catalog = Catalog::new();
    catalog.add_engine_records();
    catalog
});

/// An iterator over a [`Trace`]. It ends after an error, which is always one of reading a file.
pub struct Records<'t, 'a> {
    trace: &'t mut Trace,
    catalog: &'a Catalog,
    /// One for each thread, but only while the merge is within the thread's lifetime.
    cursors: Vec<Option<Box<Cursor>>>,
    /// The time of each thread's next record. `None` before the first call.
    next: Option<BinaryHeap<Reverse<Place>>>,
    page: Vec<u8>,
    damage: Warnings,
    unknown: BTreeSet<String>,
    has_gaps: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    nanos: u64,
    ticks: u64,
    thread: usize,
}

#[derive(Default)]
struct Cursor {
    pages_read: usize,
    walker: Walker,
    thread_name: Arc<str>,
    /// The ticks of the newest record in the pages so far.
    newest: Option<u64>,
}

impl Cursor {
    /// Drops the records of a new page that the page before it, in another file, had too. That
    /// happens with several snaps of one run, or a snap and the stream.
    fn drop_repeats(&mut self, page: PageRef, previous: PageRef) {
        let Some(newest) = self.newest.filter(|_| page.file != previous.file) else { return };
        let found = &mut self.walker.found;
        // A coarse clock may give the end of one page and the start of the next the same ticks.
        let has_newest = page.begun_ticks != newest && found.iter().any(|it| it.ticks == newest);
        if has_newest || page.begun_ticks == previous.begun_ticks {
            found.retain(|record| record.ticks > newest);
        }
    }
}

impl Trace {
    /// The records of all threads, merged by time.
    pub fn records<'a>(&mut self, catalog: &'a Catalog) -> Records<'_, 'a> {
        Records {
            cursors: self.threads.iter().map(|_| None).collect(),
            damage: self.warnings.clone(),
            trace: self,
            catalog,
            next: None,
            page: Vec::new(),
            unknown: BTreeSet::new(),
            has_gaps: false,
        }
    }
}

impl<'a> Records<'_, 'a> {
    /// The damage, losses, changes to the files and unknown tracepoints that have been met so far.
    pub fn warnings(&self) -> Vec<Warning> {
        let about_trace = |message: &str| Warning::new(&self.trace.files[0].path, None, message);
        let mut warnings = self.damage.shown.clone();
        warnings.extend(self.trace.files.iter().filter_map(TraceFile::change));
        if self.has_gaps {
            warnings.push(about_trace("the VM had to drop records; look for dg.256"));
        }
        let unknown = |name| about_trace(&format!("the catalogue lacks tracepoints of {name}"));
        warnings.extend(self.unknown.iter().map(unknown));
        warnings
    }

    /// Reads pages until the thread has a record, and tells when that is.
    fn peek(&mut self, thread: usize) -> Result<Option<Place>, Error> {
        let Trace { files, threads, runs, .. } = &mut *self.trace;
        let pages = &threads[thread].pages;
        let cursor = self.cursors[thread].get_or_insert_default();
        while cursor.walker.found.is_empty() {
            let Some(place) = pages.get(cursor.pages_read) else {
                self.cursors[thread] = None;
                return Ok(None);
            };
            let index = cursor.pages_read;
            cursor.pages_read += 1;
            let file = &mut files[place.file as usize];
            file.read_page(place.number, (threads[thread].id, place.begun_ticks), &mut self.page)?;
            let Some(header) = PageHeader::parse(&self.page, &file.header) else {
                // A record that was begun before the gap does not go on after it.
                cursor.walker = Walker::default();
                continue;
            };
            let mut neighbours =
                pages[index.saturating_sub(1)..].iter().take(if index == 0 { 2 } else { 3 });
            let page = Page {
                bytes: &self.page,
                header: &header,
                file: &file.header,
                is_ring: file.header.has_rings
                    && !neighbours.any(|it| it.file == place.file && it.number != place.number),
            };
            if !cursor.walker.walk(&page, self.catalog) {
                self.damage.add(&file.path, file.about_page(place.number, "is damaged"));
            }
            if let Some(&previous) = pages[..index].last() {
                cursor.drop_repeats(*place, previous);
            }
            cursor.newest = cursor.walker.found.first().map(|it| it.ticks).or(cursor.newest);
            cursor.thread_name = String::from_utf8_lossy(header.thread_name).into();
        }
        let run = &runs[threads[thread].run];
        Ok(cursor.walker.found.last().map(|it| Place {
            nanos: run.nanos(it.ticks),
            ticks: it.ticks,
            thread,
        }))
    }

    /// Finds each thread's first time. Its page is let go, to be read again when its turn comes.
    fn start(&mut self) -> Result<BinaryHeap<Reverse<Place>>, Error> {
        let mut places = BinaryHeap::new();
        for thread in 0..self.cursors.len() {
            let known_damage = self.damage.shown.len();
            if let Some(place) = self.peek(thread)? {
                places.push(Reverse(place));
                self.cursors[thread] = None;
                self.damage.shown.truncate(known_damage);
            }
        }
        Ok(places)
    }

    fn advance(&mut self) -> Result<Option<Record<'a>>, Error> {
        let mut places = match self.next.replace(BinaryHeap::new()) {
            Some(places) => places,
            None => self.start()?,
        };
        let mut record = None;
        while record.is_none()
            && let Some(Reverse(place)) = places.pop()
        {
            // A thread's first page is read twice, and may have gone in between.
            if self.cursors[place.thread].is_some()
                || self.peek(place.thread)?.as_ref() == Some(&place)
            {
                record = self.take(&place);
            } else if self.cursors[place.thread].is_none() {
                continue;
            }
            places.extend(self.peek(place.thread)?.map(Reverse));
        }
        self.next = Some(places);
        Ok(record)
    }

    fn take(&mut self, place: &Place) -> Option<Record<'a>> {
        let cursor = self.cursors[place.thread].as_mut()?;
        let found = cursor.walker.found.pop()?;
        let thread = &self.trace.threads[place.thread];
        let label = cursor.walker.label(&found);
        let component = split_label(label).0;
        let entry = self
            .catalog
            .get(component, found.id)
            .or_else(|| ENGINE_RECORDS.get(component, found.id));
        if entry.is_none() && self.unknown.len() < MAX_UNKNOWN {
            self.unknown.insert(component.to_owned());
        }
        let record = Record {
            entry,
            label: label.to_owned(),
            id: found.id,
            args: cursor.walker.bytes[found.args].to_vec(),
            wire: self.trace.files[thread.pages[cursor.pages_read - 1].file as usize].header.wire,
            ticks: found.ticks,
            nanos: place.nanos,
            thread: place.thread,
            thread_id: thread.id,
            thread_name: cursor.thread_name.clone(),
            is_marker: found.is_marker,
        };
        self.has_gaps |= record.lost_records().is_some();
        Some(record)
    }
}

impl<'a> Iterator for Records<'_, 'a> {
    type Item = Result<Record<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

impl fmt::Debug for Records<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Records").field("trace", &self.trace).finish_non_exhaustive()
    }
}
