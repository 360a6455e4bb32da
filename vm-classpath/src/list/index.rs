//! The name index: from a name's fingerprint to the first entry that has it.
//!
//! An open-addressed table that only grows. Each slot is one atomic word, and an entry's names go
//! in before the entry is published, so whoever sees an entry sees its names.

use std::hash::{BuildHasher, RandomState};

use bytes::Bytes;

use crate::sync::AppendList;
use crate::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A slot is 40 bits of fingerprint, a position of 23 bits, and `REPEATED`. An empty one is 0.
const FINGERPRINT_SHIFT: u32 = 24;
/// A later entry has the same fingerprint.
const REPEATED: u64 = 1;
/// Entries from here on are not indexed.
pub(super) const POSITION_LIMIT: usize = 1 << 23;
const FINGERPRINT_LEN: usize = 5;

/// The low 40 bits of a name's XXH3, but never 0. Shared archives hold these, so they are fixed.
#[derive(Clone, Copy)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    pub(super) fn of(name: &[u8]) -> Self {
        Self((xxhash_rust::xxh3::xxh3_64(name) & (u64::MAX >> FINGERPRINT_SHIFT)).max(1))
    }
}

/// The fingerprints of one entry's names, five little-endian bytes each.
#[derive(Clone, Debug)]
pub(crate) struct Fingerprints(pub Bytes);

impl Fingerprints {
    pub(crate) fn of<'a>(names: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut bytes = Vec::with_capacity(names.size_hint().0 * FINGERPRINT_LEN);
        for name in names {
            bytes.extend_from_slice(&Fingerprint::of(name).0.to_le_bytes()[..FINGERPRINT_LEN]);
        }
        Self(bytes.into())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len() / FINGERPRINT_LEN
    }

    pub(super) fn contains(&self, name: Fingerprint) -> bool {
        self.iter().any(|known| known == name.0)
    }

    fn iter(&self) -> impl Iterator<Item = u64> {
        let widen =
            |&[a, b, c, d, e]: &[u8; 5]| u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]).max(1);
        self.0.as_chunks::<FINGERPRINT_LEN>().0.iter().map(widen)
    }
}

/// Where a name may be among the indexed entries.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// No earlier one has it.
    pub position: usize,
    /// Whether a later one may have it.
    pub repeated: bool,
}

pub(super) struct NameIndex {
    /// The last is in use. Readers may still be in the others, which together are smaller.
    tables: AppendList<Table>,
}

/// The right to change a `NameIndex`, which its owner keeps under a lock.
#[derive(Default)]
pub(super) struct IndexWriter {
    used_slots: usize,
}

impl NameIndex {
    pub(super) fn new() -> Self {
        Self { tables: AppendList::new() }
    }

    pub(super) fn find(&self, name: Fingerprint) -> Option<Hit> {
        let (_, word) = self.tables.last()?.probe(name.0);
        let position = (word >> 1) as usize % POSITION_LIMIT;
        (word != 0).then_some(Hit { position, repeated: word & REPEATED != 0 })
    }

    /// Makes room for more names, so that the table stays under three quarters full.
    pub(super) fn reserve(&self, writer: &mut IndexWriter, names: usize) {
        let needed = ((writer.used_slots + names) * 4 / 3 + 2).next_power_of_two();
        let old = self.tables.last().map_or(&[][..], |table| &table.slots);
        if names > 0 && needed > old.len() {
            let table = Table::new(needed);
            for word in old.iter().map(|slot| slot.load(Relaxed)).filter(|&word| word != 0) {
                table.probe(word >> FINGERPRINT_SHIFT).0.store(word, Relaxed);
            }
            self.tables.push(table);
        }
    }

    pub(super) fn insert(&self, writer: &mut IndexWriter, position: usize, names: &Fingerprints) {
        self.reserve(writer, names.len());
        let Some(table) = self.tables.last() else { return };
        for fingerprint in names.iter() {
            match table.probe(fingerprint) {
                (slot, 0) => {
                    slot.store(fingerprint << FINGERPRINT_SHIFT | (position as u64) << 1, Relaxed);
                    writer.used_slots += 1;
                }
                (slot, word) => slot.store(word | REPEATED, Relaxed),
            }
        }
    }
}

struct Table {
    /// A power of two of them, never all used.
    slots: Box<[AtomicU64]>,
    /// Random and odd, so that no jar can be made to crowd one stretch of slots.
    multiplier: u64,
}

impl Table {
    fn new(len: usize) -> Self {
        // loom must take the same path each time that it repeats a model.
        let seed =
            if cfg!(loom) { 0x9e37_79b9_7f4a_7c15 } else { RandomState::new().hash_one(len) };
        Self { slots: (0..len).map(|_| AtomicU64::new(0)).collect(), multiplier: seed | 1 }
    }

    /// The slot that holds the fingerprint or else would, and its word.
    fn probe(&self, fingerprint: u64) -> (&AtomicU64, u64) {
        let shift = u64::BITS - self.slots.len().trailing_zeros();
        let mut place = (fingerprint.wrapping_mul(self.multiplier) >> shift) as usize;
        loop {
            let word = self.slots[place].load(Relaxed);
            if word == 0 || word >> FINGERPRINT_SHIFT == fingerprint {
                return (&self.slots[place], word);
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
    }
}
