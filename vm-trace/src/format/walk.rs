//! Finding the records in one thread's pages.
//!
//! A page is walked backwards, from length byte to length byte. Where that fails, the walk steps
//! back a byte at a time until a plausible record ends there.

use std::ops::Range;

use super::header::{FileHeader, PageHeader};
use crate::catalog::Catalog;
use crate::layout::{
    ENGINE_COMPONENT, ENGINE_LABEL, ID_BIAS, ID_MASK, LONG_TRAILER, MARKER, RECORDS_LOST,
    high_half, join_halves, last_record,
};
use crate::template::Wire;

const MAX_LABEL: usize = 255;
/// More than this is no start of a record.
const MAX_UNFINISHED: usize = u16::MAX as usize + LONG_TRAILER;

/// A record within [`Walker::bytes`].
pub(super) struct Found {
    pub ticks: u64,
    pub id: u16,
    /// `None` for the engine's own records.
    pub label: Option<Range<usize>>,
    pub args: Range<usize>,
    /// It is OpenJ9's marker, whose argument counts lost buffers.
    pub is_marker: bool,
}

enum Item {
    Record(Found),
    TimerWrap { high_before: u32 },
}

#[derive(Default)]
pub(super) struct Walker {
    pub bytes: Vec<u8>,
    /// Newest first.
    pub found: Vec<Found>,
    /// What follows the last whole record of the previous page.
    unfinished: Vec<u8>,
    /// Before the first page with a record's end, a record may lack its start through no damage.
    has_met_record: bool,
}

pub(super) struct Page<'a> {
    pub bytes: &'a [u8],
    pub header: &'a PageHeader<'a>,
    pub file: &'a FileHeader,
    /// It was overwritten in a circle.
    pub is_ring: bool,
}

impl Walker {
    /// Replaces the records with those of the thread's next page. Returns whether it was intact.
    pub fn walk(&mut self, page: &Page<'_>, catalog: &Catalog) -> bool {
        self.found.clear();
        let first = page.header.first_entry.min(page.bytes.len());
        let Some(stated_end) = page.header.end else {
            if self.unfinished.len() <= MAX_UNFINISHED {
                self.unfinished.extend(&page.bytes[first..]);
            }
            return true;
        };
        let (records, tail) =
            page.bytes[first..].split_at(stated_end.min(page.bytes.len()).saturating_sub(first));
        let is_cut = stated_end > page.bytes.len();

        let earlier = if page.is_ring { tail } else { &self.unfinished[..] };
        self.bytes.clear();
        self.bytes.extend(earlier.iter().chain(records));
        let own_start = earlier.len();
        self.unfinished.clear();
        self.unfinished.extend(tail);

        let mut high = high_half(page.header.newest_ticks);
        let mut newest_wrap = None;
        let mut is_intact = !page.header.is_damaged;
        let mut is_searching =
            is_cut || stated_end == page.file.page_size && page.header.is_damaged;
        let mut end = self.bytes.len();
        while end > if page.is_ring { 0 } else { own_start } {
            // A page that continues no record begins with a 0.
            if !is_searching && end == own_start + 1 && self.bytes[own_start] == 0 {
                break;
            }
            let range = last_record(&self.bytes[..end]).filter(|range| match page.is_ring {
                true => range.start > 0,
                false => range.start >= own_start || range.start == 0,
            });
            let item = range.clone().and_then(|range| self.item(range, page.file.wire, high));
            let item = item.filter(|item| !is_searching || self.is_whole(item, page.file, catalog));
            match (item, range) {
                (Some(item), Some(range)) => {
                    match item {
                        Item::Record(record) => self.found.push(record),
                        Item::TimerWrap { high_before } => {
                            newest_wrap.get_or_insert((self.found.len(), high_before));
                            high = high_before;
                        }
                    }
                    // Unless the page was cut, a search that finds a record has crossed damage.
                    is_intact &= !is_searching || is_cut;
                    (end, is_searching) = (range.start, false);
                }
                // The oldest record of a ring is partly overwritten.
                (_, None) if page.is_ring && !is_searching && end <= own_start => break,
                _ => {
                    is_intact &= is_searching || self.may_lack_start(own_start.min(end)..end);
                    (end, is_searching) = (end - 1, true);
                }
            }
        }
        self.has_met_record = true;
        if is_cut {
            self.redate_after_cut(page.header, newest_wrap);
        }
        is_intact
    }

    /// Whether these first bytes of a page may be the rest of a record from an overwritten page.
    fn may_lack_start(&self, range: Range<usize>) -> bool {
        let bytes = &self.bytes[range];
        let ends_in_length =
            |&last: &u8| usize::from(last) == LONG_TRAILER || usize::from(last) >= MARKER;
        !self.has_met_record
            && bytes.last().is_some_and(ends_in_length)
            && last_record(bytes).is_none()
    }

    fn item(&self, range: Range<usize>, wire: Wire, high: u32) -> Option<Item> {
        let mut fields = wire.decoder(&self.bytes[range.clone()]);
        let &[_, id_high, id_low] = fields.bytes(3)? else { return None };
        let (stored_id, word) = (u16::from_be_bytes([id_high, id_low]) & ID_MASK, fields.u32()?);
        if range.len() + 1 == MARKER {
            let args = range.start + 3..range.end;
            return match stored_id {
                0 => Some(Item::TimerWrap { high_before: word }),
                // It has no time, so it takes that of the record after it.
                RECORDS_LOST => {
                    let ticks = self.found.last().map_or(join_halves(high, 0), |next| next.ticks);
                    Some(Item::Record(Found {
                        ticks,
                        id: RECORDS_LOST,
                        label: None,
                        args,
                        is_marker: true,
                    }))
                }
                _ => None,
            };
        }
        let length =
            fields.u32().map(|it| it as usize).filter(|it| (1..=MAX_LABEL).contains(it))?;
        let name = fields.bytes(length).filter(|name| name.iter().all(u8::is_ascii_graphic))?;
        let args = range.end - fields.rest.len()..range.end;
        let (id, label) = match name == ENGINE_LABEL.as_bytes() {
            true => (stored_id, None),
            false => (stored_id.checked_sub(ID_BIAS)?, Some(args.start - length..args.start)),
        };
        Some(Item::Record(Found {
            ticks: join_halves(high, word),
            id,
            label,
            args,
            is_marker: false,
        }))
    }

    /// Tells a record from what an argument that looks like a length byte makes of its neighbours.
    fn is_whole(&self, item: &Item, file: &FileHeader, catalog: &Catalog) -> bool {
        let Item::Record(record @ Found { is_marker: false, .. }) = item else { return false };
        let label = self.label(record);
        let mut args = file.wire.decoder(&self.bytes[record.args.clone()]);
        let Some(entry) = catalog.get(split_label(label).0, record.id) else {
            return !args.rest.windows(label.len()).any(|it| it == label.as_bytes());
        };
        let is_minimal = |option: &String| option.to_ascii_lowercase().starts_with("minimal");
        (record.args.is_empty() && file.trace_options.iter().any(is_minimal))
            || (entry.args().all(|arg| args.value(arg).is_some()) && args.rest.is_empty())
    }

    /// The header's time is that of a record which was cut off, perhaps beyond a timer wrap.
    fn redate_after_cut(&mut self, header: &PageHeader<'_>, newest_wrap: Option<(usize, u32)>) {
        let (count, high) = match newest_wrap {
            Some((count, high_before)) => (count, high_before.saturating_add(1)),
            None => (self.found.len(), high_half(header.begun_ticks)),
        };
        for record in &mut self.found[..count] {
            record.ticks = record.ticks.min(join_halves(high, record.ticks as u32));
        }
    }

    pub fn label(&self, record: &Found) -> &str {
        let label = record.label.clone().and_then(|range| str::from_utf8(&self.bytes[range]).ok());
        label.unwrap_or(ENGINE_COMPONENT)
    }
}

/// The two names of `submodule(parent)`.
pub(super) fn split_label(label: &str) -> (&str, Option<&str>) {
    match label.split_once('(') {
        Some((component, parent)) => (component, Some(parent.trim_end_matches(')'))),
        None => (label, None),
    }
}
