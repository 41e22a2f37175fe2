//! Lazy, bounded parallel maps.

mod scoped;
mod window;

pub use scoped::ScopedMap;
pub(crate) use window::Order;

use crate::compose::batch::{Batch, Completions, GiveWay, Setback};
use crate::future::{JoinRef, Once, allocate};
use crate::runtime::Wait;
use crate::sync::Arc;
use crate::{Executor, Rejected, Task, TaskError};
use std::error::Error;
use std::fmt;
use std::iter::FusedIterator;
use window::{Venue, Window};

/// The results of [`map_ordered`](crate::ExecutorExt::map_ordered) or
/// [`map_unordered`](crate::ExecutorExt::map_unordered).
///
/// Each call of `next` fills the window and then waits for one result; an interrupt does not end
/// that wait. Dropping the map cancels and interrupts its unfinished tasks.
///
/// ```
/// use executor_core::{DirectExecutor, prelude::*};
///
/// let squares = DirectExecutor.map_ordered(1.., 8, |n: u64| n * n);
/// assert_eq!(squares.take(4).collect::<Result<Vec<_>, _>>()?, [1, 4, 9, 16]);
/// # Ok::<(), executor_core::MapError>(())
/// ```
#[must_use = "a map is lazy, and does nothing until it is iterated"]
pub struct Map<'a, E: ?Sized, I, F, T> {
    window: Window<I, JoinRef<T>>,
    venue: OnExecutor<'a, E, F>,
}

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
    /// Its task panicked or was cancelled. The map goes on.
    Task(TaskError),
    /// The executor refused its task, which is cancelled. This is the last that the map yields.
    Rejected(Rejected),
}

struct OnExecutor<'a, E: ?Sized, F> {
    executor: &'a E,
    batch: Batch,
    f: Arc<F>,
}

impl<'a, E: ?Sized, I: Iterator, F, T> Map<'a, E, I, F, T> {
    pub(crate) fn new(executor: &'a E, items: I, window: usize, order: Order, f: F) -> Self {
        Self {
            window: Window::new(items, window, order),
            venue: OnExecutor {
                executor,
                batch: Batch::new(false),
                f: Arc::new(f),
            },
        }
    }
}

impl<E, Item, F, T> Venue<Item> for OnExecutor<'_, E, F>
where
    E: Executor + ?Sized,
    Item: Send + 'static,
    F: Fn(Item) -> T + Send + Sync + 'static,
    T: Send + 'static,
{
    type Handle = JoinRef<T>;
    type Output = T;

    fn prepare(&self, item: Item) -> (Task, JoinRef<T>) {
        let f = Arc::clone(&self.f);
        let (run_ref, join_ref) = allocate(Once::new(move || f(item)), ());
        (Task::from_runnable(run_ref), join_ref)
    }

    fn send(&self, task: Task, give_way: GiveWay<'_>) -> Result<Option<Task>, Rejected> {
        match (self.batch).submit(&self.executor, task, &mut Wait::uninterruptible(), give_way) {
            Ok(()) => Ok(None),
            Err(Setback::GaveWay(task)) => Ok(Some(task)),
            Err(Setback::Refused(refused)) => Err(refused),
            Err(Setback::Wait(..)) => unreachable!("this wait cannot fail"),
        }
    }

    fn next_done(&self, sent: &Completions<JoinRef<T>>) -> Option<JoinRef<T>> {
        (sent.next(&mut Wait::uninterruptible(), true)).expect("this wait cannot fail")
    }

    fn join(mut join_ref: JoinRef<T>) -> Result<T, TaskError> {
        // One that would deadlock is still queued.
        join_ref.join().inspect_err(|_| _ = join_ref.raw().cancel())
    }
}

impl<E, I, F, T> Iterator for Map<'_, E, I, F, T>
where
    E: Executor + ?Sized,
    I: Iterator<Item: Send + 'static>,
    F: Fn(I::Item) -> T + Send + Sync + 'static,
    T: Send + 'static,
{
    type Item = Result<T, MapError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.window.next(&self.venue)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.window.size_hint()
    }
}

impl<E: ?Sized, I, F, T> FusedIterator for Map<'_, E, I, F, T> where Self: Iterator {}

impl<E: ?Sized, I, F, T> fmt::Debug for Map<'_, E, I, F, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Map").finish_non_exhaustive()
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task(error) => error.fmt(f),
            Self::Rejected(rejected) => rejected.fmt(f),
        }
    }
}

impl Error for MapError {}

impl<E> From<MapError> for crate::ScopeError<E> {
    fn from(error: MapError) -> Self {
        match error {
            MapError::Task(error) => error.into(),
            MapError::Rejected(rejected) => rejected.into(),
        }
    }
}
