//! Interned names.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use hashbrown::{DefaultHashBuilder, HashTable};
use vm_classfile::{JavaStr, JavaString};

use crate::sync::unpoisoned;

const SHARDS: usize = 16;

/// A name or a descriptor that is stored once. It is one word, and compares and hashes by address,
/// so compare only symbols of one [`SymbolTable`].
#[derive(Clone)]
pub struct Symbol(Arc<JavaString>);

impl Symbol {
    /// Its text.
    #[inline]
    pub fn as_java_str(&self) -> JavaStr<'_> {
        self.0.as_java_str()
    }
}

/// The symbols of a VM. A symbol that nobody holds is dropped before the table would grow.
///
/// ```
/// let table = vm_loader::SymbolTable::new();
/// assert_eq!(table.intern("length"), table.intern(String::from("length")));
/// assert_ne!(table.intern("length"), table.intern("size"));
/// ```
#[derive(Default)]
pub struct SymbolTable {
    shards: [Mutex<HashTable<Symbol>>; SHARDS],
    hasher: DefaultHashBuilder,
}

impl SymbolTable {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// The symbol for a text in modified UTF-8.
    pub fn intern(&self, text: impl AsRef<[u8]>) -> Symbol {
        let (text, rehash) = (text.as_ref(), |it: &Symbol| self.hasher.hash_one(it.0.as_bytes()));
        let hash = self.hasher.hash_one(text);
        // The table itself goes by the lowest and the highest bits.
        let mut shard = unpoisoned(self.shards[(hash >> 32) as usize % SHARDS].lock());
        if let Some(known) = shard.find(hash, |it| it.0.as_bytes() == text) {
            return known.clone();
        }
        if shard.len() == shard.capacity() {
            // Nobody can get at a symbol that only the table holds, except through this lock.
            shard.retain(|it| Arc::strong_count(&it.0) > 1);
            let held = shard.len();
            shard.reserve(held, rehash);
        }
        let symbol = Symbol(Arc::new(JavaString::from_bytes(text)));
        shard.insert_unique(hash, symbol, rehash).get().clone()
    }

    /// How many symbols it stores, with those that wait to be dropped.
    pub fn count(&self) -> usize {
        self.shards.iter().map(|shard| unpoisoned(shard.lock()).len()).sum()
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Symbol {}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Arc::as_ptr(&self.0).hash(hasher);
    }
}

impl AsRef<[u8]> for Symbol {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, out)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, out)
    }
}

impl fmt::Debug for SymbolTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SymbolTable").field("count", &self.count()).finish_non_exhaustive()
    }
}
