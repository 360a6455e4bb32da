//! What has been checked.

use std::collections::BTreeMap;

/// Counts, by name.
#[derive(Default)]
pub struct Totals(BTreeMap<&'static str, u64>);

impl Totals {
    pub fn add(&mut self, what: &'static str, count: u64) {
        *self.0.entry(what).or_default() += count;
    }

    pub fn get(&self, what: &str) -> u64 {
        self.0.get(what).copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(&what, &count)| (what, count))
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(what, count)| self.add(what, count));
    }
}

impl<const N: usize> From<[(&'static str, u64); N]> for Totals {
    fn from(counts: [(&'static str, u64); N]) -> Self {
        Self(counts.into())
    }
}
