//! Walks that wait while Java code runs between their batches.

use crate::{Error, ErrorKind};

/// Names a parked walk. It fits a Java `long`, is never 0, and is checked on each use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    thread: u32,
    serial: u32,
}

impl From<Token> for i64 {
    fn from(token: Token) -> Self {
        (Self::from(token.thread) << 32) | Self::from(token.serial)
    }
}

impl From<i64> for Token {
    fn from(long: i64) -> Self {
        Self { thread: (long >> 32) as u32, serial: long as u32 }
    }
}

/// One thread's parked walks, up to `DEPTH` inside one another.
///
/// `W` is usually a [`Walker`](crate::Walker) whose cursor holds a position rather than a borrow.
/// If the sink needs the value that owns this table, park an `Option<Walker>`, and take the walker
/// out for the length of a batch.
///
/// ```
/// use vm_stackwalk::{Frame, FrameSlice, ParkedWalks, WalkOptions, Walker};
///
/// let stack = [Frame::new("main", 4)];
/// let mut parked = ParkedWalks::<_>::new(1);
/// let walker = Walker::new(FrameSlice::new(&stack, |_| ()), WalkOptions::new());
/// let anchor = i64::from(parked.park(walker)?);
///
/// // Java code runs, and calls back with the anchor.
/// assert_eq!(parked.get_mut(anchor.into())?.next_frame()?, Some(stack[0]));
/// parked.finish(anchor.into())?;
/// assert!(parked.get_mut(anchor.into()).is_err());
/// # Ok::<(), vm_stackwalk::Error>(())
/// ```
#[derive(Debug)]
pub struct ParkedWalks<W, const DEPTH: usize = 16> {
    /// Outermost first, with no gaps.
    walks: [Option<(Token, W)>; DEPTH],
    last: Token,
}

impl<W, const DEPTH: usize> ParkedWalks<W, DEPTH> {
    /// An empty table. No two threads that run at one time may have the same `thread_id`.
    pub const fn new(thread_id: u32) -> Self {
        Self { walks: [const { None }; DEPTH], last: Token { thread: thread_id, serial: 0 } }
    }

    /// Parks a walk inside those that are parked already.
    pub fn park(&mut self, walk: W) -> Result<Token, Error> {
        // Serial numbers come round again after 2^32 walks, which an outer walk can outlast.
        loop {
            self.last.serial = self.last.serial.checked_add(1).unwrap_or(1);
            if self.position(self.last).is_err() {
                break;
            }
        }
        let free = self.walks.iter_mut().find(|slot| slot.is_none());
        *free.ok_or(Error::new(ErrorKind::TooManyWalks))? = Some((self.last, walk));
        Ok(self.last)
    }

    /// The walk, to fetch its next batch. It need not be the innermost.
    pub fn get_mut(&mut self, token: Token) -> Result<&mut W, Error> {
        let position = self.position(token)?;
        let slot = self.walks.get_mut(position).and_then(Option::as_mut);
        slot.map(|(_, walk)| walk).ok_or(Error::new(ErrorKind::StaleToken))
    }

    /// Ends a walk and returns it. Call this however the Java code ends. Walks that were parked
    /// inside it end too, as their frames are gone.
    pub fn finish(&mut self, token: Token) -> Result<W, Error> {
        let position = self.position(token)?;
        let mut ended = self.walks.iter_mut().skip(position).map_while(Option::take);
        let walk = ended.next();
        ended.for_each(drop);
        walk.map(|(_, walk)| walk).ok_or(Error::new(ErrorKind::StaleToken))
    }

    /// Every parked walk, outermost first, for a VM that moves stacks.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut W> {
        self.walks.iter_mut().flatten().map(|(_, walk)| walk)
    }

    fn position(&self, token: Token) -> Result<usize, Error> {
        if token.thread != self.last.thread || token.serial == 0 {
            return Err(Error::new(ErrorKind::ForeignToken));
        }
        let position = self.walks.iter().flatten().position(|(parked, _)| *parked == token);
        position.ok_or(Error::new(ErrorKind::StaleToken))
    }
}
