//! The bytes of one record.

use super::args::Packed;
use crate::layout::{
    ENGINE_LABEL, ID_BIAS, LONG_TRAILER, MARKER, MAX_SHORT_RECORD, RECORD_HEAD, RECORDS_LOST,
    last_record,
};

#[derive(Clone, Copy)]
pub(super) struct Record<A> {
    stored_id: u16,
    label: &'static str,
    pub args: A,
}

impl<A: Packed> Record<A> {
    #[inline(always)]
    pub fn new(label: &'static str, id: u16, args: A) -> Self {
        Self { stored_id: id + ID_BIAS, label, args }
    }

    pub fn of_engine(id: u16, args: A) -> Self {
        Self { stored_id: id, label: ENGINE_LABEL, args }
    }

    /// The length that the record states, which leaves out a long record's trailer.
    #[inline(always)]
    pub fn length(self) -> usize {
        RECORD_HEAD + self.label.len() + self.args.size() + 1
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.length() + if self.length() > MAX_SHORT_RECORD { LONG_TRAILER } else { 0 }
    }

    /// Fills [`size`](Self::size) bytes.
    #[inline(always)]
    pub fn write(self, ticks: u64, out: &mut [u8]) {
        let [length_low, length_high] = (self.length() as u16).to_le_bytes();
        let [id_high, id_low] = self.stored_id.to_be_bytes();
        let id: &[u8] = &[0, id_high, id_low];
        let label = (self.label.len() as u32, self.label.as_bytes());
        let (record, trailer) = out.split_at_mut(self.length());
        ((((id, ticks as u32), label), self.args), length_low).pack(record);
        if !trailer.is_empty() {
            trailer.copy_from_slice(&[0, 0, length_high, LONG_TRAILER as u8]);
        }
    }

    pub fn append_to(self, out: &mut Vec<u8>, ticks: u64) {
        let start = out.len();
        out.resize(start + self.size(), 0);
        self.write(ticks, &mut out[start..]);
    }
}

impl Record<u32> {
    pub const LOSS_SIZE: usize = RECORD_HEAD + ENGINE_LABEL.len() + size_of::<u32>() + 1;

    pub fn of_loss(records: u64) -> Self {
        Self::of_engine(RECORDS_LOST, u32::try_from(records).unwrap_or(u32::MAX))
    }
}

impl Record<&[u8]> {
    /// Cuts the arguments so that the record's length is at most `limit`.
    pub fn cut_to(self, limit: usize) -> Self {
        let excess = self.length().saturating_sub(limit);
        Self { args: &self.args[..self.args.len().saturating_sub(excess)], ..self }
    }
}

/// Says that the records before it have this high half in their ticks.
pub(super) fn timer_wrap(high_before: u32) -> [u8; MARKER] {
    let [a, b, c, d] = high_before.to_ne_bytes();
    [0, 0, 0, a, b, c, d, MARKER as u8]
}

/// How many of these whole records come from tracepoints.
pub(super) fn count(mut records: &[u8]) -> u64 {
    let mut count = 0;
    while let Some(range) = last_record(records) {
        let label = records[range.clone()].get(RECORD_HEAD..);
        count += u64::from(label.is_some_and(|it| !it.starts_with(ENGINE_LABEL.as_bytes())));
        records = &records[..range.start];
    }
    count
}
