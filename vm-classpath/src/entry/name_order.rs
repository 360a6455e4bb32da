//! Sorts names that share long prefixes, as those of classes do.

/// The bytes of a name that one key holds. Its last byte says how many are left, up to one more.
const STEP: usize = 7;

/// The places `0..count` in the order of their names; equal names stay in their order.
///
/// Names are sorted as numbers, [`STEP`] bytes at a time, and only ties go on to the next bytes.
/// A plain sort would read the same package names again in each comparison.
pub(super) fn sorted_places<'a>(
    count: usize,
    name: impl Fn(usize) -> &'a [u8],
) -> impl Iterator<Item = usize> {
    let mut rows: Vec<_> = (0..count).map(|place| (0, place)).collect();
    let mut ties = vec![(&mut rows[..], 0)];
    while let Some((tie, depth)) = ties.pop() {
        tie.iter_mut().for_each(|row| row.0 = key(&name(row.1)[depth..]));
        tie.sort_unstable_by_key(|row| row.0);
        for alike in tie.chunk_by_mut(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            if usize::from(alike[0].0 as u8) > STEP {
                ties.push((alike, depth + STEP));
            } else {
                alike.sort_unstable();
            }
        }
    }
    rows.into_iter().map(|row| row.1)
}

fn key(rest: &[u8]) -> u64 {
    let mut bytes = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; STEP + 1];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    bytes[STEP] = rest.len().min(STEP + 1) as u8;
    u64::from_be_bytes(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_stable_sort() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut name = || {
            let mut name = vec![b'a'; random.usize(..24)];
            name.extend((0..random.usize(..3)).map(|_| [0, b'a', 0xff][random.usize(..3)]));
            name
        };
        let names: Vec<_> = (0..2000).map(|_| name()).collect();
        let mut expected: Vec<_> = (0..names.len()).collect();
        expected.sort_by_key(|&place| &names[place]);
        assert!(sorted_places(names.len(), |place| &names[place]).eq(expected));
    }
}
