//! The limits of an analysis.

use crate::Result;
use crate::error::ensure;

/// Bounds the memory and the time that one method may take.
pub(super) struct Budget {
    slots: usize,
    steps: usize,
}

impl Budget {
    pub(super) const FULL: Self = Self { slots: 1 << 24, steps: 1 << 28 };

    /// Accounts for memory, in units of one slot.
    #[inline]
    pub(super) fn hold(&mut self, slots: usize) -> Result<()> {
        spend(&mut self.slots, slots)
    }

    #[inline]
    pub(super) fn work(&mut self, steps: usize) -> Result<()> {
        spend(&mut self.steps, steps)
    }
}

#[inline]
fn spend(left: &mut usize, amount: usize) -> Result<()> {
    ensure!(amount <= *left, Linkage, "the method is too complex to analyse");
    *left -= amount;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_may_take_2_to_the_28_steps() {
        let mut budget = Budget::FULL;
        (0..4).for_each(|_| budget.work(1 << 26).unwrap());
        assert_eq!(budget.work(1).unwrap_err().kind(), crate::ErrorKind::Linkage);
    }
}
