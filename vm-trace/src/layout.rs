//! What the writer and the reader of .trc files agree on.
//!
//! A file is a header followed by pages of equal size, which OpenJ9 calls buffers. A page belongs
//! to one thread. Each record ends in its length, so a page is read backwards.

use std::ops::Range;

/// Tag, length, version and modification: the start of each block of the file header.
pub(crate) const BLOCK_HEADER: usize = 16;
pub(crate) const ENDIAN_SIGNATURE: u32 = 0x1234_5678;

/// The fields of a page that come before the thread's name.
pub(crate) const PAGE_HEADER: usize = 64;
pub(crate) const MAX_PAGE_SIZE: usize = 64 << 20;
pub(crate) const MAX_THREAD_NAME: usize = 512;
/// In place of the offset of a page's last length byte: one record covers the whole page.
pub(crate) const NO_RECORD_ENDS: u32 = u32::MAX;

/// A component's tracepoint is stored as its id plus this.
pub(crate) const ID_BIAS: u16 = 257;
pub(crate) const ID_MASK: u16 = 0x3fff;
pub(crate) const MAX_TRACEPOINTS: usize = (ID_MASK - ID_BIAS) as usize + 1;

/// Id, ticks and the length of the component's name.
pub(crate) const RECORD_HEAD: usize = 11;
/// The longest record whose length fits its last byte.
pub(crate) const MAX_SHORT_RECORD: usize = 255;
pub(crate) const MAX_RECORD: usize = 65_527;
/// A longer record is followed by `00 00 <high byte of its length> 04`.
pub(crate) const LONG_TRAILER: usize = 4;
/// The length of the two records that have no component: a timer wrap, and lost pages.
pub(crate) const MARKER: usize = 8;

/// The name under which the engine writes records of its own, and the name that shows them.
pub(crate) const ENGINE_LABEL: &str = "INTERNALTRACECOMPONENT";
pub(crate) const ENGINE_COMPONENT: &str = "dg";
pub(crate) const RECORDS_LOST: u16 = 256;
pub(crate) const THREAD_SWITCH: u16 = 259;
pub(crate) const THREAD_END: u16 = 262;

/// Where the record that ends with `bytes` lies, without its length bytes, if it lies within them.
pub(crate) fn last_record(bytes: &[u8]) -> Option<Range<usize>> {
    let (end, length) = match *bytes {
        [.., low, 0, 0, high, 4] => {
            (bytes.len() - LONG_TRAILER, usize::from(u16::from_le_bytes([low, high])))
        }
        [.., length] => (bytes.len(), usize::from(length)),
        [] => return None,
    };
    (length >= MARKER).then_some(end.checked_sub(length)?..end - 1)
}

pub(crate) fn high_half(ticks: u64) -> u32 {
    (ticks >> 32) as u32
}

pub(crate) fn join_halves(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
