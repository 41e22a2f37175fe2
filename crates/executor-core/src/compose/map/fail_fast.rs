//! A map that stops at its first error.

use super::error::MapError;
use crate::compose::batch::{CancelCause, TaskGroup};
use crate::compose::scope::ScopeError;
use crate::error::TaskError;
use crate::sync::Arc;
use std::fmt;
use std::iter::FusedIterator;

/// A map that yields values until its first error, then that error, and then ends. Made by
/// [`Map::fail_fast`](crate::Map::fail_fast).
///
/// A task that returns `Err` or panics at once cancels and interrupts all the others, earlier ones
/// too, and no more input is taken.
///
/// ```
/// use executor_core::{DirectExecutor, ScopeError, prelude::*};
///
/// let texts = ["1", "two", "3"];
/// let mut numbers = DirectExecutor.map_ordered(texts, 8, str::parse::<u32>).fail_fast();
/// assert!(matches!(numbers.next(), Some(Ok(1))));
/// assert!(matches!(numbers.next(), Some(Err(ScopeError::Failed(_)))));
/// assert!(numbers.next().is_none());
/// ```
#[must_use = "a map is lazy, and does nothing until it is iterated"]
pub struct FailFast<M> {
    /// `None` after the error.
    pub(super) map: Option<M>,
    pub(super) group: Arc<TaskGroup>,
}

impl<M, T, E> Iterator for FailFast<M>
where
    M: Iterator<Item = Result<Result<T, E>, MapError>>,
{
    type Item = Result<T, ScopeError<E>>;

    fn next(&mut self) -> Option<Self::Item> {
        let flatten = |result: M::Item| -> Self::Item { result?.map_err(ScopeError::Failed) };
        let error = match flatten(self.map.as_mut()?.next()?) {
            Ok(value) => return Some(Ok(value)),
            Err(error) => error,
        };
        self.group.cancel(CancelCause::Unneeded);
        // The task that cancelled this one may come later, and its error is the cause.
        let is_cause = |error: &_| !matches!(error, ScopeError::Task(TaskError::Cancelled));
        let mut later = self.map.take()?.filter_map(|result| flatten(result).err());
        Some(Err(match is_cause(&error) {
            true => error,
            false => later.find(is_cause).unwrap_or(error),
        }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (
            0,
            self.map.as_ref().map_or(Some(0), |map| map.size_hint().1),
        )
    }
}

impl<M: FusedIterator> FusedIterator for FailFast<M> where Self: Iterator {}

impl<M> fmt::Debug for FailFast<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FailFast").finish_non_exhaustive()
    }
}
