//! The interned strings. The table does not keep them alive.

use std::num::NonZeroUsize;

use hashbrown::HashTable;
use parking_lot::Mutex;

use super::instance::{is_nursery_collection, survivor};
use crate::model::Object;

/// Each string with its hash.
type Table = HashTable<(u64, NonZeroUsize)>;

struct Strings {
    /// Those that were interned since the last collection. One of the nursery looks at no others.
    new: Table,
    old: Table,
}

static STRINGS: Mutex<Strings> = Mutex::new(Strings { new: Table::new(), old: Table::new() });

/// The first string with this text that was interned and is still there.
pub fn intern(string: Object<'_>) -> Object<'_> {
    let mix = |hash: u64, unit| {
        (hash.rotate_left(5) ^ u64::from(unit)).wrapping_mul(0x517c_c1b7_2722_0a95)
    };
    let hash = string.units().fold(0, mix).rotate_left(26);
    let is_equal = |&(other_hash, other): &(u64, NonZeroUsize)| {
        other_hash == hash && Object::from_word(other).units().eq(string.units())
    };
    let Strings { new, old } = &mut *STRINGS.lock();
    let first = old.find(hash, is_equal).copied().unwrap_or_else(|| {
        *new.entry(hash, is_equal, |it| it.0).or_insert((hash, string.word())).get()
    });
    Object::from_word(first.1)
}

/// Follows the strings that have moved, and forgets the dead.
pub fn sweep() {
    let follow = |string| Some(survivor(Object::from_word(string))?.word());
    let Strings { new, old } = &mut *STRINGS.lock();
    if !is_nursery_collection() {
        old.retain(|(_, string)| follow(*string).inspect(|&moved| *string = moved).is_some());
    }
    for (hash, string) in std::mem::take(new) {
        follow(string).map(|moved| old.insert_unique(hash, (hash, moved), |it| it.0));
    }
}
