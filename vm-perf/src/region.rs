//! The memory that holds the entries, and the order of writes that lets others read it unlocked.
//!
//! Every access is to a whole atomic word, since another process may be looking.

use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::Entry;
use crate::format::{self, ByteOrder, EncodedEntry, PROLOGUE_LEN, Prologue, WORD};
use crate::sync::AtomicU64;

/// Memory on the heap or in a mapped file.
pub(crate) type Memory = Arc<dyn Deref<Target = [AtomicU64]> + Send + Sync>;

/// A reference into memory that keeps it alive, and reaches it without a detour.
pub(crate) struct Held<T: ?Sized> {
    target: NonNull<T>,
    memory: Memory,
}

pub(crate) type Words = Held<[AtomicU64]>;
pub(crate) type Word = Held<AtomicU64>;

impl<T: ?Sized> Clone for Held<T> {
    fn clone(&self) -> Self {
        Self { target: self.target, memory: Arc::clone(&self.memory) }
    }
}

#[allow(unsafe_code)]
// SAFETY: this is a `&T` together with its owner, and both are `Send`.
unsafe impl<T: ?Sized + Sync> Send for Held<T> {}
#[allow(unsafe_code)]
// SAFETY: as above, and both are `Sync`.
unsafe impl<T: ?Sized + Sync> Sync for Held<T> {}

impl<T: ?Sized> std::panic::UnwindSafe for Held<T> {}
impl<T: ?Sized> std::panic::RefUnwindSafe for Held<T> {}

impl<T: ?Sized> Deref for Held<T> {
    type Target = T;

    #[inline]
    #[allow(unsafe_code)]
    fn deref(&self) -> &T {
        // SAFETY: `target` was borrowed from the value in `memory`. The `Arc` keeps that value
        // alive and in place, and nothing ever borrows it mutably.
        unsafe { self.target.as_ref() }
    }
}

impl Words {
    pub fn new(memory: Memory) -> Self {
        Self { target: NonNull::from(&**memory), memory }
    }

    /// At least `len` zero bytes on the heap.
    pub fn zeroed(len: usize) -> Self {
        let words: Vec<_> = (0..len.div_ceil(WORD)).map(|_| AtomicU64::new(0)).collect();
        Self::new(Arc::new(words))
    }

    /// The words from byte `start` to byte `end`, if there are that many.
    pub fn part(&self, start: usize, end: usize) -> Option<Self> {
        let target = NonNull::from(self.get(start / WORD..end / WORD)?);
        Some(Self { target, memory: Arc::clone(&self.memory) })
    }

    /// The first word, which can then be used without a bounds check.
    pub fn into_first(self) -> Option<Word> {
        Some(Held { target: NonNull::from(self.first()?), memory: self.memory })
    }

    /// Writes from the last word to the first, so that whoever sees the first sees them all.
    pub fn write(&self, bytes: &[u8]) {
        for (word, chunk) in self.iter().zip(bytes.as_chunks().0).rev() {
            word.store(u64::from_ne_bytes(*chunk), Release);
        }
    }

    pub fn read(&self) -> Vec<u8> {
        self.iter().flat_map(|word| word.load(Relaxed).to_ne_bytes()).collect()
    }

    /// Decodes the one entry that these words hold. `None` if another process has spoilt it.
    pub fn entry(&self) -> Option<Entry> {
        format::decode_entry(&self.read(), ByteOrder::NATIVE).ok()
    }
}

/// The image of an hsperfdata file.
pub(crate) struct Region(pub Words);

impl Region {
    /// Adds an entry and returns its words, or `None` if there is no room.
    ///
    /// The JDK's reader takes a length other than zero as a whole entry, and ours takes the
    /// prologue's word for it. So the body comes first, then the length, then the prologue.
    pub fn append(&self, prologue: &mut Prologue, entry: &EncodedEntry) -> Option<Words> {
        let len = entry.bytes.len();
        let words = self.0.part(prologue.used, prologue.used + len);
        match &words {
            Some(words) => {
                words.write(&entry.bytes);
                prologue.used += len;
                prologue.entries += 1;
            }
            None => prologue.overflow += len,
        }
        self.write_prologue(prologue);
        words
    }

    pub fn write_prologue(&self, prologue: &Prologue) {
        self.0.write(&prologue.encode());
    }

    /// Reads as the JDK's tools do: without a lock, up to the first length of zero.
    pub fn entries(&self) -> Vec<Entry> {
        let announced = self.size_at(PROLOGUE_LEN - 4);
        let mut entries = Vec::new();
        let mut offset = PROLOGUE_LEN;
        while let len @ 1.. = self.size_at(offset) {
            let Some(entry) = self.0.part(offset, offset + len).and_then(|words| words.entry())
            else {
                check_in_models(false, "an entry's length came before its body");
                break;
            };
            entries.push(entry);
            offset += len;
        }
        check_in_models(entries.len() >= announced, "the prologue is ahead of the entries");
        entries
    }

    fn size_at(&self, offset: usize) -> usize {
        let word = self.0.get(offset / WORD).map_or(0, |word| word.load(Acquire));
        ByteOrder::NATIVE.size(&word.to_ne_bytes(), offset % WORD).unwrap_or(0)
    }
}

/// Another process can write to a published file, so only a model may rely on what it holds.
fn check_in_models(holds: bool, otherwise: &str) {
    assert!(holds || !cfg!(loom), "{otherwise}");
}
