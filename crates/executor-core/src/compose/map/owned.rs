//! Maps that own their items, function and results.

use super::error::MapError;
use super::fail_fast::FailFast;
use super::input_thread::InputThread;
use super::window::{self, CancelOnError, Order, Spawner, Window};
use crate::compose::batch::{Batch, HasResult};
use crate::error::TaskError;
use crate::service::executor::Executor;
use crate::service::rejected::Rejected;
use crate::sync::Arc;
use crate::task::{JoinRef, Once, RawTask, Task, allocate};
use std::iter::FusedIterator;
use std::{fmt, io};

/// The results of [`map_ordered`](crate::ExecutorExt::map_ordered) or
/// [`map_unordered`](crate::ExecutorExt::map_unordered).
///
/// Each call of `next` fills the window and then waits for one result. So an input that blocks, as
/// a channel does, holds finished results back: see [`with_input_thread`](Self::with_input_thread).
///
/// Dropping the map cancels and interrupts its unfinished tasks. So does an interrupt of the task
/// that calls `next`, which then waits for them to stop. A cancelled map takes no more input: it
/// yields what is in its window, then [`TaskError::Cancelled`] if items may be left, and ends.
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
    window: Window<I, T, JoinRef<T>>,
    spawner: OnExecutor<'a, E, F>,
}

struct OnExecutor<'a, E: ?Sized, F> {
    executor: &'a E,
    batch: Batch,
    f: Arc<F>,
}

impl<'a, E: ?Sized, I: Iterator, F, T> Map<'a, E, I, F, T> {
    pub(crate) fn new(executor: &'a E, items: I, window: usize, order: Order, f: F) -> Self {
        let (batch, f) = (Batch::new(executor, None), Arc::new(f));
        Self {
            window: Window::new(Arc::clone(&batch.group), items, window, order),
            spawner: OnExecutor { executor, batch, f },
        }
    }

    /// Reads the input on a new thread, so that results are yielded while the input is blocked.
    /// Use it for a channel, a socket or standard input. It fails if no thread can be started.
    ///
    /// The thread starts now, and takes one item more than the window holds. Nothing can end its
    /// wait for the input: if the map ends early, it drops the next item that comes, and then exits.
    ///
    /// ```
    /// use executor_core::{DirectExecutor, prelude::*};
    ///
    /// let (requests, received) = std::sync::mpsc::channel();
    /// let mut replies = DirectExecutor.map_ordered(received, 8, |n: u32| n + 1).with_input_thread()?;
    /// requests.send(41)?;
    /// assert_eq!(replies.next().unwrap()?, 42);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_input_thread(self) -> io::Result<Map<'a, E, InputThread<I::Item>, F, T>>
    where
        I: Iterator<Item: Send> + Send + 'static,
    {
        Ok(Map {
            window: self.window.with_input_thread()?,
            spawner: self.spawner,
        })
    }
}

impl<E: ?Sized, I, F, T, Error> Map<'_, E, I, F, Result<T, Error>> {
    /// Stops at the first error, and cancels the other tasks. See [`FailFast`].
    pub fn fail_fast(mut self) -> FailFast<Self> {
        FailFast {
            group: self.window.cancel_on_error(),
            map: Some(self),
        }
    }
}

impl<E, Item, F, T> Spawner<Item, T> for OnExecutor<'_, E, F>
where
    E: Executor + ?Sized,
    Item: Send + 'static,
    F: Fn(Item) -> T + Send + Sync + 'static,
    T: Send + 'static,
{
    type Handle = JoinRef<T>;

    fn batch(&self) -> &Batch {
        &self.batch
    }

    fn prepare(&self, item: Item, on_error: Option<CancelOnError<T>>) -> (Task, Self::Handle) {
        let f = Arc::clone(&self.f);
        let body = Once::new(move || window::call(|| f(item), on_error));
        let (run_ref, join_ref) = allocate(body, ());
        (Task::from_runnable(run_ref), join_ref)
    }

    fn submit(
        &self,
        task: (Task, &RawTask),
        has_result: HasResult<'_>,
    ) -> Result<Option<Task>, Rejected> {
        (self.batch).submit_until_deadline(&self.executor, task, has_result)
    }

    fn join(mut handle: Self::Handle) -> Result<T, TaskError> {
        // One that would deadlock is still queued.
        handle.join().inspect_err(|_| _ = handle.raw().cancel())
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
        self.window.next(&self.spawner)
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
