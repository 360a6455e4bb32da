//! The interned strings. The table does not keep them alive.

use std::num::NonZeroUsize;

use hashbrown::HashTable;
use parking_lot::Mutex;

use super::instance::survivor;
use crate::model::Object;

/// Each with its hash.
static STRINGS: Mutex<HashTable<(u64, NonZeroUsize)>> = Mutex::new(HashTable::new());

/// The first string with this text that was interned and is still there.
pub fn intern(string: Object<'_>) -> Object<'_> {
    let mix = |hash: u64, unit| {
        (hash.rotate_left(5) ^ u64::from(unit)).wrapping_mul(0x517c_c1b7_2722_0a95)
    };
    let hash = string.units().fold(0, mix).rotate_left(26);
    let is_equal = |&(other_hash, other): &(u64, NonZeroUsize)| {
        other_hash == hash && Object::from_word(other).units().eq(string.units())
    };
    let mut strings = STRINGS.lock();
    let first = strings.entry(hash, is_equal, |it| it.0).or_insert((hash, string.word()));
    Object::from_word(first.get().1)
}

/// Follows the strings that have moved, and forgets the dead.
pub fn sweep() {
    STRINGS.lock().retain(|(_, string)| {
        survivor(Object::from_word(*string)).inspect(|moved| *string = moved.word()).is_some()
    });
}
