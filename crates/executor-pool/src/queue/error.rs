//! Why an item did not go in, or come out.

use executor_core::{ConfigError, Interrupted, WaitError};
use std::error::Error;
use std::{fmt, io};

/// An item was not added. It is inside.
///
/// ```
/// use executor_pool::queue::{ArrayBlockingQueue, BlockingQueue, OfferError};
///
/// let queue = ArrayBlockingQueue::new(1);
/// assert_eq!(queue.offer('a'), Ok(()));
/// assert_eq!(queue.offer('b'), Err(OfferError::Full('b')));
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum OfferError<T> {
    /// There was no room, or none came in time.
    Full(T),
    /// The queue is closed.
    Closed(T),
    /// The waiting task was interrupted.
    Interrupted(T),
}

impl<T> OfferError<T> {
    /// The item.
    pub fn into_item(self) -> T {
        match self {
            Self::Full(item) | Self::Closed(item) | Self::Interrupted(item) => item,
        }
    }

    pub(super) fn after(wait: WaitError, item: T) -> Self {
        match wait {
            WaitError::Interrupted => Self::Interrupted(item),
            _ => Self::Full(item),
        }
    }
}

impl<T> fmt::Debug for OfferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full(_) => "Full(..)",
            Self::Closed(_) => "Closed(..)",
            Self::Interrupted(_) => "Interrupted(..)",
        })
    }
}

impl<T> fmt::Display for OfferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(_) => f.write_str("the queue is full"),
            Self::Closed(_) => f.write_str("the queue is closed"),
            Self::Interrupted(_) => Interrupted.fmt(f),
        }
    }
}

impl<T> Error for OfferError<T> {}

/// The kind is `Other`. The item is dropped, so the inner error is an `OfferError<()>`.
impl<T> From<OfferError<T>> for io::Error {
    fn from(error: OfferError<T>) -> Self {
        Self::other(match error {
            OfferError::Full(_) => OfferError::Full(()),
            OfferError::Closed(_) => OfferError::Closed(()),
            OfferError::Interrupted(_) => OfferError::Interrupted(()),
        })
    }
}

/// A wait for an item ended without one.
///
/// ```
/// use executor_pool::queue::{ArrayBlockingQueue, BlockingQueue, TakeError};
///
/// let queue = ArrayBlockingQueue::<char>::new(1);
/// queue.close();
/// assert_eq!(queue.take(), Err(TakeError::Closed));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TakeError {
    /// The time ran out.
    TimedOut,
    /// The queue is closed and empty, so no item will ever come.
    Closed,
    /// The waiting task was interrupted.
    Interrupted,
}

impl From<WaitError> for TakeError {
    fn from(wait: WaitError) -> Self {
        match wait {
            WaitError::Interrupted => Self::Interrupted,
            _ => Self::TimedOut,
        }
    }
}

impl fmt::Display for TakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut => WaitError::TimedOut.fmt(f),
            Self::Closed => f.write_str("the queue is closed and empty"),
            Self::Interrupted => Interrupted.fmt(f),
        }
    }
}

impl Error for TakeError {}

/// The kind is `TimedOut` or `Other`.
impl From<TakeError> for io::Error {
    fn from(error: TakeError) -> Self {
        match error {
            TakeError::TimedOut => Self::new(io::ErrorKind::TimedOut, error),
            _ => Self::other(error),
        }
    }
}

pub(super) fn check_capacity(capacity: usize) -> Result<(), ConfigError> {
    match capacity {
        0 => Err(ConfigError::new(
            "the queue capacity is 0; make it at least 1, or use a SynchronousQueue to hand \
             items over directly",
        )),
        _ => Ok(()),
    }
}
