//! A quick proof that a short list has no repeats, which spares sorting it.

/// Past this many keys, the searches after a false alarm would cost more than a sort.
const SHORT: usize = 256;
const FILTER_BITS: usize = 1024;

/// Whether the keys all differ in the bits of `mask`. For a long list it says no, unchecked.
#[inline]
pub(super) fn surely_differ(keys: &[u64], mask: u64) -> bool {
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut filter = [0_u64; FILTER_BITS / 64];
    keys.len() <= SHORT
        && keys.iter().enumerate().all(|(position, key)| {
            let hash = (key & mask).wrapping_mul(MIXER) >> (64 - FILTER_BITS.ilog2());
            let (word, bit) = (&mut filter[hash as usize / 64], 1 << (hash % 64));
            let is_new = *word & bit == 0;
            *word |= bit;
            is_new || keys[..position].iter().all(|earlier| (earlier ^ key) & mask != 0)
        })
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn a_repeat_is_found_wherever_it_is_and_false_alarms_are_not() {
        let mut random = fastrand::Rng::with_seed(1);
        let keys: Vec<_> = (0..SHORT).map(|_| random.u64(..)).collect();
        assert!(surely_differ(&keys, u64::MAX));
        for position in 1..SHORT {
            let mut twins = keys.clone();
            twins[position] = keys[random.usize(..position)] ^ 1;
            assert!(surely_differ(&twins, u64::MAX) && !surely_differ(&twins, !1));
        }
    }
}
