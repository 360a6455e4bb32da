//! Repeated rows in `InnerClasses`.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use crate::attribute::{InnerClass, List};
use crate::pool::Pool;
use crate::{AccessFlags, PoolIndex};

/// Equal for rows that count as the same.
#[inline]
pub(super) fn key(row: InnerClass) -> u64 {
    let number = |index: Option<PoolIndex>| index.unwrap_or_default().0;
    let parts = [
        row.class.0,
        number(row.outer_class),
        number(row.simple_name),
        (row.flags & AccessFlags::OF_INNER_CLASS).0,
    ];
    parts.into_iter().fold(0, |key, part| key << 16 | u64::from(part))
}

/// Whether HotSpot gets as far as a repeated row. It ignores the attribute from the first row
/// whose outer classes form a circle, or whose class is next described differently.
#[cold]
pub(super) fn meets_repeated_row(pool: Pool<'_>, rows: List<'_, InnerClass>) -> bool {
    let name = |class| pool.class_name(class).unwrap_or_default();
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    rows.clone().for_each(|row| by_name.entry(name(row.class)).or_default().push(row));
    let outer = |class: &_| by_name.get(class)?[0].outer_class.map(name);

    let mut free_of_circles = HashSet::new();
    for class in rows.map(|row| name(row.class)) {
        let mut chain = HashSet::new();
        let mut outwards = core::iter::successors(Some(class), outer)
            .take_while(|it| !free_of_circles.contains(it));
        if !outwards.all(|it| chain.insert(it)) {
            return false;
        }
        free_of_circles.extend(chain);
        if let [first, second, ..] = by_name[&class][..] {
            return key(first) == key(second);
        }
    }
    false
}
