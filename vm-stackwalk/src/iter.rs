//! A walk as an iterator, fetched in growing batches.

use core::iter::FusedIterator;
use core::ops::Range;

use crate::{Error, Frame, Frames, Observer, Walker};

/// Batches double from this size. Most walks want only a few frames, and the others should not
/// pay for many small batches.
const FIRST_BATCH: usize = 8;
const FULL_BATCH: usize = 32;

/// The frames of a [`Walker`], read ahead by at most one batch. An error is the last item, and
/// comes after the frames that precede it.
#[derive(Debug)]
pub struct Iter<F: Frames, O = ()> {
    walker: Walker<F, O>,
    next_size: usize,
    batch: [Option<Frame<F::Method>>; FULL_BATCH],
    unread: Range<usize>,
    error: Option<Error<F::Error>>,
    finished: bool,
}

impl<F: Frames, O: Observer<F::Method>> IntoIterator for Walker<F, O> {
    type Item = Result<Frame<F::Method>, Error<F::Error>>;
    type IntoIter = Iter<F, O>;

    fn into_iter(self) -> Iter<F, O> {
        Iter {
            walker: self,
            next_size: FIRST_BATCH,
            batch: [const { None }; FULL_BATCH],
            unread: 0..0,
            error: None,
            finished: false,
        }
    }
}

impl<F: Frames, O: Observer<F::Method>> Iter<F, O> {
    fn fetch(&mut self) {
        let size = self.next_size;
        self.next_size = size.saturating_mul(2).min(FULL_BATCH);
        let result = self.walker.fill_in_frames(&mut self.batch[..], 0, size);
        let count = result.unwrap_or_else(|error| self.error.insert(error).filled());
        self.unread = 0..count;
        self.finished = count < size;
    }
}

impl<F: Frames, O: Observer<F::Method>> Iterator for Iter<F, O> {
    type Item = Result<Frame<F::Method>, Error<F::Error>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.unread.is_empty() && !self.finished {
            self.fetch();
        }
        match self.unread.next() {
            Some(index) => self.batch.get_mut(index)?.take().map(Ok),
            None => self.error.take().map(Err),
        }
    }
}

impl<F: Frames, O: Observer<F::Method>> FusedIterator for Iter<F, O> {}
