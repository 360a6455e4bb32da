//! Short hashes of names, which the index and shared archives hold in their place.

use bytes::Bytes;

const LEN: usize = 5;

/// The low 40 bits of a name's XXH3, but never 0. Shared archives hold these, so they are fixed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fingerprint(pub u64);

impl Fingerprint {
    pub(super) const BITS: u32 = 8 * LEN as u32;

    pub(super) fn of(name: &[u8]) -> Self {
        Self((xxhash_rust::xxh3::xxh3_64(name) % (1 << Self::BITS)).max(1))
    }
}

/// The fingerprints of one entry's names, five little-endian bytes each.
#[derive(Clone, Debug)]
pub(crate) struct Fingerprints(pub Bytes);

impl Fingerprints {
    pub(crate) fn of<'a>(names: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut bytes = Vec::with_capacity(names.size_hint().0 * LEN);
        for name in names {
            bytes.extend_from_slice(&Fingerprint::of(name).0.to_le_bytes()[..LEN]);
        }
        Self(bytes.into())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len() / LEN
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Fingerprint> {
        let widen = |&[a, b, c, d, e]: &[u8; LEN]| u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]);
        self.0.as_chunks().0.iter().map(move |bytes| Fingerprint(widen(bytes).max(1)))
    }
}
