//! How long to wait, from Java's several ways to say it.

use std::time::{Duration, Instant, SystemTime};

use crate::error::{Error, ErrorKind};

/// How long to wait at most. A [`Duration`] converts to one, and zero then means not at all.
///
/// ```
/// use std::time::Duration;
/// use vm_threads::Timeout;
///
/// assert_eq!(Timeout::of_wait(0)?, Timeout::NEVER);
/// assert_eq!(Timeout::of_park(false, 500), Duration::from_nanos(500).into());
/// # Ok::<(), vm_threads::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeout(Option<Duration>);

impl Timeout {
    /// No limit.
    pub const NEVER: Self = Self(None);

    /// The argument of `Object.wait`, in which 0 is no limit.
    ///
    /// # Errors
    /// [`ErrorKind::NegativeTimeout`].
    pub fn of_wait(millis: i64) -> Result<Self, Error> {
        let millis = u64::try_from(millis).map_err(|_| ErrorKind::NegativeTimeout)?;
        Ok(Self((millis != 0).then(|| Duration::from_millis(millis))))
    }

    /// The arguments of `Unsafe.park`: milliseconds since 1970 if `is_absolute`, else nanoseconds,
    /// in which 0 is no limit. A date is turned into a length now, and does not follow the clock.
    pub fn of_park(is_absolute: bool, time: i64) -> Self {
        let amount = u64::try_from(time).unwrap_or(0);
        if is_absolute {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            Duration::from_millis(amount).saturating_sub(now).into()
        } else {
            Self((time != 0).then(|| Duration::from_nanos(amount)))
        }
    }

    /// When it ends if it starts now. An end that the clock cannot count to is none.
    pub(crate) fn deadline(self) -> Option<Instant> {
        self.0.and_then(|length| Instant::now().checked_add(length))
    }
}

impl From<Duration> for Timeout {
    fn from(length: Duration) -> Self {
        Self(Some(length))
    }
}
