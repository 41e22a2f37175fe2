//! The error of a map.

use crate::compose::scope::ScopeError;
use crate::error::TaskError;
use crate::service::rejected::Rejected;
use std::error::Error;
use std::{fmt, io};

/// Why a map has no result for an item.
///
/// ```
/// use executor_core::{DirectExecutor, MapError, TaskError, prelude::*};
///
/// let mut quotients = DirectExecutor.map_ordered([0, 2], 2, |n| 84 / n);
/// assert!(matches!(quotients.next(), Some(Err(MapError::Task(TaskError::Panicked(_))))));
/// assert!(matches!(quotients.next(), Some(Ok(42))));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum MapError {
    /// Its task panicked or was cancelled. The map goes on, unless it has been cancelled itself.
    Task(TaskError),
    /// The executor refused its task, which is cancelled. This is the last that the map yields.
    Rejected(Rejected),
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task(error) => error.fmt(f),
            Self::Rejected(rejected) => f.write_str(&rejected.summary()),
        }
    }
}

/// The message is that of the error within, so the source is the one after.
impl Error for MapError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Rejected(rejected) => rejected.source(),
            _ => None,
        }
    }
}

impl<E> From<MapError> for ScopeError<E> {
    fn from(error: MapError) -> Self {
        match error {
            MapError::Task(error) => error.into(),
            MapError::Rejected(rejected) => rejected.into(),
        }
    }
}

/// The kind is `Other`.
impl From<MapError> for io::Error {
    fn from(error: MapError) -> Self {
        Self::other(error)
    }
}
