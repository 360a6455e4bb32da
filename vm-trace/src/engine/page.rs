//! Laying records out as the pages of a .trc file.
//!
//! Each page begins afresh, so any one can be dropped without harm to the others. Only a record
//! that is larger than a page is split.

use std::ops::Range;

use super::clock::Clock;
use super::record::{self, Record, timer_wrap};
use crate::layout::{MARKER, MAX_THREAD_NAME, NO_RECORD_ENDS, PAGE_HEADER, high_half, join_halves};

/// Makes the pages of one thread.
#[derive(Clone, Debug)]
pub(super) struct Pages {
    pub clock: Clock,
    size: usize,
    pub thread_id: u64,
    pub thread_name: String,
}

/// Records that were dropped, and when.
#[derive(Clone, Copy, Default)]
pub(super) struct Loss {
    pub records: u64,
    pub ticks: u64,
}

/// What reaches the file as a whole or not at all: a page, or the pages of one large record.
#[derive(Debug, Default)]
pub struct Chunk {
    /// Whole pages.
    pub bytes: Vec<u8>,
    /// Where a page's records lie. `None` for one large record.
    records: Option<Range<usize>>,
    /// The number of lost records that the chunk tells of.
    pub(super) reported_loss: u64,
}

impl Chunk {
    pub(super) fn count_records(&self) -> u64 {
        self.records.clone().map_or(1, |range| record::count(&self.bytes[range]))
    }
}

impl Pages {
    pub fn new(clock: Clock, size: usize, thread_id: u64, name: &str) -> Self {
        let thread_name = name[..name.floor_char_boundary(MAX_THREAD_NAME)].replace('\0', "?");
        Self { clock, size, thread_id, thread_name }
    }

    fn first_entry(&self) -> usize {
        PAGE_HEADER + self.thread_name.len() + 1
    }

    /// The bytes of records that a page holds beside its leading 0 and a notice of loss.
    pub fn capacity(&self) -> usize {
        self.size - self.first_entry() - 1 - Record::LOSS_SIZE - MARKER
    }

    /// One page of records, the last of which has `high` in its ticks. It reuses `bytes`.
    pub fn page(
        &self,
        mut bytes: Vec<u8>,
        begun: u64,
        loss: Loss,
        records: &[u8],
        high: u32,
    ) -> Chunk {
        bytes.clear();
        bytes.reserve_exact(self.size);
        bytes.resize(self.first_entry() + 1, 0);
        let start = bytes.len();
        if loss.records > 0 {
            Record::of_loss(loss.records).append_to(&mut bytes, loss.ticks);
            bytes.extend(timer_wrap(high_half(loss.ticks)));
        }
        bytes.extend_from_slice(records);
        let end = bytes.len();
        bytes.resize(self.size, 0);
        self.write_header(&mut bytes, begun, high, end as u32 - 1);
        Chunk { bytes, records: Some(start..end), reported_loss: loss.records }
    }

    /// The pages of a record that does not fit one.
    pub fn spread(&self, record: Record<&[u8]>, ticks: u64) -> Chunk {
        let room = self.size - self.first_entry();
        let mut data = vec![0];
        // OpenJ9's formatter trips over a last part that is little more than the length bytes.
        if (1..=MARKER).contains(&((1 + record.size()) % room)) {
            data.extend(timer_wrap(high_half(ticks)));
        }
        let record_start = data.len();
        record.append_to(&mut data, ticks);

        let count = data.len().div_ceil(room);
        let mut bytes = vec![0; count * self.size];
        for (index, (page, part)) in bytes.chunks_mut(self.size).zip(data.chunks(room)).enumerate()
        {
            page[self.first_entry()..][..part.len()].copy_from_slice(part);
            let last_entry = match index {
                _ if index + 1 == count => (self.first_entry() + part.len() - 1) as u32,
                0 => (self.first_entry() + record_start - 1) as u32,
                _ => NO_RECORD_ENDS,
            };
            self.write_header(page, ticks + index as u64, high_half(ticks), last_entry);
        }
        Chunk { bytes, records: None, reported_loss: 0 }
    }

    fn write_header(&self, page: &mut [u8], begun: u64, high: u32, last_entry: u32) {
        let (ticks, millis) = self.clock.calibration();
        // Readers use only the high half of the newest record's ticks, so a bound will do.
        let newest = ticks.clamp(join_halves(high, 0), join_halves(high, u32::MAX));
        let id = self.thread_id;
        let words = [newest, begun, ticks, millis, id, id, id].map(u64::to_ne_bytes);
        let entries = [self.first_entry() as u32, last_entry].map(u32::to_ne_bytes);
        let mut rest = page;
        for field in [words.as_flattened(), entries.as_flattened(), self.thread_name.as_bytes()] {
            let (place, after) = rest.split_at_mut(field.len());
            place.copy_from_slice(field);
            rest = after;
        }
    }
}
