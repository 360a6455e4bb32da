//! The handles through which a VM changes its values.
//!
//! Each is cheap to clone, works from any thread and stays valid after its registry is gone. The
//! default handle is turned off: it ignores changes and reads as zero or empty.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::format::{WORD, text_before_nul};
use crate::region::{Word, Words};
use crate::sync::{AtomicU64, Mutex, lock};

/// The word that holds a number, unless counters are off.
#[derive(Clone, Default)]
pub(crate) struct Cell(pub Option<Word>);

impl Cell {
    #[inline]
    fn word(&self) -> Option<&AtomicU64> {
        self.0.as_deref()
    }

    #[inline]
    fn add(&self, amount: u64) {
        if let Some(word) = self.word() {
            word.fetch_add(amount, Relaxed);
        }
    }

    #[inline]
    fn get(&self) -> u64 {
        self.word().map_or(0, |word| word.load(Relaxed))
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(_) => self.get().cast_signed().fmt(out),
            None => out.write_str("off"),
        }
    }
}

/// A number that only grows. Clones share it, and the default one is turned off.
#[derive(Clone, Debug, Default)]
pub struct Counter(pub(crate) Cell);

impl Counter {
    /// A counter that no registry lists.
    pub(crate) fn unlisted() -> Self {
        Self(Cell(Words::zeroed(WORD).into_first()))
    }

    /// Adds one.
    #[inline]
    pub fn increment(&self) {
        self.0.add(1);
    }

    /// Adds `amount`.
    #[inline]
    pub fn add(&self, amount: u64) {
        self.0.add(amount);
    }

    /// The count, or 0 if counters are off.
    #[inline]
    pub fn get(&self) -> u64 {
        self.0.get()
    }

    /// Whether the counter counts.
    #[inline]
    pub fn is_enabled(&self) -> bool {
        self.0.word().is_some()
    }

    /// The counter's address, for compiled code to add to atomically. It stays the same, and
    /// valid, while any clone of this handle lives. `None` if counters are off.
    #[inline]
    pub fn as_ptr(&self) -> Option<*mut u64> {
        self.0.word().map(|word| std::ptr::from_ref(word).cast_mut().cast())
    }
}

/// A number that goes up and down. Clones share it, and the default one is turned off.
#[derive(Clone, Debug, Default)]
pub struct Variable(pub(crate) Cell);

impl Variable {
    /// Replaces the value.
    #[inline]
    pub fn set(&self, value: i64) {
        if let Some(word) = self.0.word() {
            word.store(value.cast_unsigned(), Relaxed);
        }
    }

    /// Adds `amount`, which may be negative.
    #[inline]
    pub fn add(&self, amount: i64) {
        self.0.add(amount.cast_unsigned());
    }

    /// The value, or 0 if counters are off.
    #[inline]
    pub fn get(&self) -> i64 {
        self.0.get().cast_signed()
    }
}

/// A string of bounded length. Clones share it, and the default one is turned off.
///
/// The format has no lock, so a snapshot or a tool that reads during [`set`](Self::set) may see
/// parts of both strings.
#[derive(Clone, Default)]
pub struct TextVariable(pub(crate) Option<Arc<TextCell>>);

pub(crate) struct TextCell {
    pub words: Mutex<Words>,
    pub capacity: usize,
}

impl TextVariable {
    /// Replaces the text. It is cut at a NUL, or at the last whole character that fits.
    pub fn set(&self, text: &str) {
        let Some(cell) = &self.0 else { return };
        let mut bytes = Vec::from(fit(text, cell.capacity));
        let words = lock(&cell.words);
        bytes.resize(words.len() * WORD, 0);
        words.write(&bytes);
    }

    /// The text, which is empty if counters are off.
    pub fn get(&self) -> String {
        self.0.as_ref().map(|cell| text_before_nul(&lock(&cell.words).read())).unwrap_or_default()
    }
}

impl fmt::Debug for TextVariable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("TextVariable").field(&self.get()).finish()
    }
}

/// As much of `text` as a NUL-terminated field with room for `capacity` bytes can hold.
pub(crate) fn fit(text: &str, capacity: usize) -> &str {
    let text = &text[..text.floor_char_boundary(capacity)];
    text.split('\0').next().unwrap_or_default()
}
