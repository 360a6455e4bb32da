//! Which granules of the code memory are free.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Free runs, of which no two touch.
#[derive(Default)]
pub(super) struct Space {
    /// The end of each, by its start.
    ends: BTreeMap<usize, usize>,
    /// The length and the start of each.
    by_length: BTreeSet<(usize, usize)>,
}

impl Space {
    /// Takes the start of the shortest run that is long enough.
    pub(super) fn take(&mut self, length: usize) -> Option<Range<usize>> {
        let &(_, start) = self.by_length.range((length, 0)..).next()?;
        let end = self.remove(start)?;
        self.add(start + length..end);
        Some(start..start + length)
    }

    pub(super) fn give(&mut self, run: Range<usize>) {
        let before = self.ends.range(..run.start).next_back().filter(|it| *it.1 == run.start);
        let start = before.map_or(run.start, |it| *it.0);
        self.remove(start);
        let end = self.remove(run.end).unwrap_or(run.end);
        self.add(start..end);
    }

    fn add(&mut self, run: Range<usize>) {
        if !run.is_empty() {
            self.ends.insert(run.start, run.end);
            self.by_length.insert((run.len(), run.start));
        }
    }

    /// Gives the end of the run that started here.
    fn remove(&mut self, start: usize) -> Option<usize> {
        let end = self.ends.remove(&start)?;
        self.by_length.remove(&(end - start, start));
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_fit_is_taken_and_neighbours_join() {
        let mut space = Space::default();
        space.give(0..10);
        let [a, b, c, d] = [4, 1, 2, 3].map(|length| space.take(length).unwrap());
        assert_eq!(space.take(1), None);
        space.give(a);
        space.give(c.clone());
        assert_eq!((space.take(5), space.take(2)), (None, Some(c.clone())));
        [d, c, b].into_iter().for_each(|run| space.give(run));
        assert_eq!(space.take(10), Some(0..10));
    }
}
