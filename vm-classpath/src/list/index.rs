//! The name index: from a name's fingerprint to the entries that have it, in order.
//!
//! An open-addressed table that only grows. Each slot is one atomic word, and an entry's names go
//! in before the entry is published, so whoever sees an entry sees its names. Nearly every name has
//! one holder, whose position is in the word. The word of any other leads to a chain of them.

use std::hash::{BuildHasher, RandomState};
use std::iter;

use super::fingerprint::{Fingerprint, Fingerprints};
use crate::sync::AppendList;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicU64, AtomicUsize};

const FINGERPRINT_SHIFT: u32 = u64::BITS - Fingerprint::BITS;
const IS_CHAIN: u64 = 1 << (FINGERPRINT_SHIFT - 1);
/// A word has no room for a position or a chain's number from here on.
const NUMBER_LIMIT: usize = IS_CHAIN as usize;

/// A fingerprint, `IS_CHAIN` and a number. That of an empty slot is 0.
#[derive(Clone, Copy)]
struct Word(u64);

enum Holders {
    None,
    One { position: usize },
    Many { chain: usize },
}

impl Word {
    fn one(name: Fingerprint, position: usize) -> Self {
        Self(name.0 << FINGERPRINT_SHIFT | position as u64)
    }

    fn many(name: Fingerprint, chain: usize) -> Self {
        Self(name.0 << FINGERPRINT_SHIFT | IS_CHAIN | chain as u64)
    }

    fn name(self) -> Fingerprint {
        Fingerprint(self.0 >> FINGERPRINT_SHIFT)
    }

    fn holders(self) -> Holders {
        let number = self.0 as usize % NUMBER_LIMIT;
        match self.0 {
            0 => Holders::None,
            word if word & IS_CHAIN == 0 => Holders::One { position: number },
            _ => Holders::Many { chain: number },
        }
    }
}

struct Link {
    position: usize,
    /// A place in `links`, or `NO_LINK`.
    next: AtomicUsize,
}

const NO_LINK: usize = usize::MAX;

pub(super) struct NameIndex {
    /// The last is in use. Readers may still be in the others, which together are smaller.
    tables: AppendList<Table>,
    /// The first link of each chain.
    chains: AppendList<Link>,
    links: AppendList<Link>,
}

/// The right to change a `NameIndex`, which its owner keeps under a lock.
#[derive(Default)]
pub(super) struct IndexWriter {
    used_slots: usize,
    /// For each chain, the place of its last link in `links`.
    chain_ends: Vec<usize>,
}

impl NameIndex {
    pub(super) fn new() -> Self {
        Self { tables: AppendList::new(), chains: AppendList::new(), links: AppendList::new() }
    }

    /// The rising positions of the indexed entries that may have a name.
    pub(super) fn holders(&self, name: Fingerprint) -> impl Iterator<Item = usize> {
        let holders = self.tables.last().map_or(Holders::None, |it| it.probe(name).1.holders());
        let (only, first) = match holders {
            Holders::None => (None, None),
            Holders::One { position } => (Some(position), None),
            Holders::Many { chain } => (None, self.chains.get(chain)),
        };
        let links = iter::successors(first, |link| self.links.get(link.next.load(Acquire)));
        only.into_iter().chain(links.map(|link| link.position))
    }

    /// Makes room for more names, so that the table stays under three quarters full.
    pub(super) fn reserve(&self, writer: &mut IndexWriter, names: usize) {
        let needed = ((writer.used_slots + names) * 4 / 3 + 2).next_power_of_two();
        let old = self.tables.last().map_or(&[][..], |table| &table.slots);
        if names > 0 && needed > old.len() {
            let table = Table::new(needed);
            for word in old.iter().map(|slot| slot.load(Relaxed)).filter(|&word| word != 0) {
                table.probe(Word(word).name()).0.store(word, Relaxed);
            }
            self.tables.push(table);
        }
    }

    /// Adds the names of the entry at `position`, the highest so far. `false` if words cannot
    /// number that much, so that the entry must be asked about every name.
    pub(super) fn insert(
        &self,
        writer: &mut IndexWriter,
        position: usize,
        names: &Fingerprints,
    ) -> bool {
        if position.max(writer.chain_ends.len() + names.len()) >= NUMBER_LIMIT {
            return false;
        }
        self.reserve(writer, names.len());
        let Some(table) = self.tables.last() else { return true };
        for name in names.iter() {
            let (slot, word) = table.probe(name);
            match word.holders() {
                Holders::None => {
                    slot.store(Word::one(name, position).0, Relaxed);
                    writer.used_slots += 1;
                }
                Holders::One { position: first } if first == position => {}
                Holders::One { position: first } => {
                    let second = self.new_link(position);
                    self.chains.push(Link { position: first, next: AtomicUsize::new(second) });
                    // A reader that met this word without the chain would lose the first holder.
                    slot.store(Word::many(name, writer.chain_ends.len()).0, Release);
                    writer.chain_ends.push(second);
                }
                Holders::Many { chain } => {
                    let end = &mut writer.chain_ends[chain];
                    if let Some(last) = self.links.get(*end).filter(|it| it.position != position) {
                        *end = self.new_link(position);
                        last.next.store(*end, Release);
                    }
                }
            }
        }
        true
    }

    fn new_link(&self, position: usize) -> usize {
        self.links.push(Link { position, next: AtomicUsize::new(NO_LINK) });
        self.links.len() - 1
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
    fn probe(&self, name: Fingerprint) -> (&AtomicU64, Word) {
        let shift = u64::BITS - self.slots.len().trailing_zeros();
        let mut place = (name.0.wrapping_mul(self.multiplier) >> shift) as usize;
        loop {
            let word = Word(self.slots[place].load(Acquire));
            if word.0 == 0 || word.name() == name {
                return (&self.slots[place], word);
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
    }
}
