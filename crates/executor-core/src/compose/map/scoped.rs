//! Maps whose items, function and results may borrow.

use super::error::MapError;
use super::fail_fast::FailFast;
use super::input_thread::InputThread;
use super::window::{self, CancelOnError, Order, Spawner, Window};
use crate::compose::batch::{Batch, HasResult};
use crate::compose::scope::{Scope, ScopedHandle};
use crate::error::TaskError;
use crate::service::rejected::Rejected;
use crate::sync::Arc;
use crate::task::{RawTask, Task};
use std::iter::FusedIterator;
use std::{fmt, io};

/// The results of [`Scope::map_ordered`] or [`Scope::map_unordered`]: a [`Map`](super::Map) that
/// may borrow. Cancelling the scope cancels it too.
///
/// ```
/// use executor_core::{DirectExecutor, prelude::*};
///
/// let lines = [String::from(" to be "), String::from(" or not ")];
/// let trimmed: Result<Vec<&str>, _> =
///     DirectExecutor.scope(|scope| scope.map_ordered(&lines, 4, |line| line.trim()).collect());
/// assert_eq!(trimmed.unwrap(), ["to be", "or not"]);
/// ```
#[must_use = "a map is lazy, and does nothing until it is iterated"]
pub struct ScopedMap<'scope, 'env, I, F, T> {
    window: Window<I, T, ScopedHandle<'scope, T>>,
    spawner: InScope<'scope, 'env, F>,
}

struct InScope<'scope, 'env, F> {
    scope: &'scope Scope<'scope, 'env>,
    f: Arc<F>,
}

impl<'scope, 'env> Scope<'scope, 'env> {
    /// Like [`ExecutorExt::map_ordered`](crate::ExecutorExt::map_ordered), but it may borrow.
    pub fn map_ordered<I, T, F>(
        &'scope self,
        items: I,
        window: usize,
        f: F,
    ) -> ScopedMap<'scope, 'env, I::IntoIter, F, T>
    where
        I: IntoIterator<Item: Send + 'scope>,
        F: Fn(I::Item) -> T + Send + Sync + 'scope,
        T: Send + 'scope,
    {
        ScopedMap::new(self, items.into_iter(), window, Order::OfItems, f)
    }

    /// Like [`ExecutorExt::map_unordered`](crate::ExecutorExt::map_unordered), but it may borrow.
    pub fn map_unordered<I, T, F>(
        &'scope self,
        items: I,
        window: usize,
        f: F,
    ) -> ScopedMap<'scope, 'env, I::IntoIter, F, T>
    where
        I: IntoIterator<Item: Send + 'scope>,
        F: Fn(I::Item) -> T + Send + Sync + 'scope,
        T: Send + 'scope,
    {
        ScopedMap::new(self, items.into_iter(), window, Order::OfCompletion, f)
    }
}

impl<'scope, 'env, I: Iterator, F, T> ScopedMap<'scope, 'env, I, F, T> {
    fn new(scope: &'scope Scope<'scope, 'env>, items: I, size: usize, order: Order, f: F) -> Self {
        let f = Arc::new(f);
        Self {
            window: Window::new(Arc::default(), items, size, order),
            spawner: InScope { scope, f },
        }
    }

    /// As [`Map::with_input_thread`](crate::Map::with_input_thread). The input cannot borrow.
    pub fn with_input_thread(
        self,
    ) -> io::Result<ScopedMap<'scope, 'env, InputThread<I::Item>, F, T>>
    where
        I: Iterator<Item: Send> + Send + 'static,
    {
        Ok(ScopedMap {
            window: self.window.with_input_thread()?,
            spawner: self.spawner,
        })
    }
}

impl<I, F, T, E> ScopedMap<'_, '_, I, F, Result<T, E>> {
    /// Stops at the first error, and cancels the map's other tasks but not the rest of the scope.
    /// See [`FailFast`].
    pub fn fail_fast(mut self) -> FailFast<Self> {
        FailFast {
            group: self.window.cancel_on_error(),
            map: Some(self),
        }
    }
}

impl<'scope, Item, F, T> Spawner<Item, T> for InScope<'scope, '_, F>
where
    Item: Send + 'scope,
    F: Fn(Item) -> T + Send + Sync + 'scope,
    T: Send + 'scope,
{
    type Handle = ScopedHandle<'scope, T>;

    fn batch(&self) -> &Batch {
        &self.scope.batch
    }

    fn prepare(&self, item: Item, on_error: Option<CancelOnError<T>>) -> (Task, Self::Handle) {
        let f = Arc::clone(&self.f);
        (self.scope).prepare(move || window::call(|| f(item), on_error))
    }

    fn submit(
        &self,
        task: (Task, &RawTask),
        has_result: HasResult<'_>,
    ) -> Result<Option<Task>, Rejected> {
        (self.scope.batch).submit_until_deadline(self.scope.executor, task, has_result)
    }

    fn join(handle: Self::Handle) -> Result<T, TaskError> {
        handle.join()
    }
}

impl<'scope, I, F, T> Iterator for ScopedMap<'scope, '_, I, F, T>
where
    I: Iterator<Item: Send + 'scope>,
    F: Fn(I::Item) -> T + Send + Sync + 'scope,
    T: Send + 'scope,
{
    type Item = Result<T, MapError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.window.next(&self.spawner)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.window.size_hint()
    }
}

impl<I, F, T> FusedIterator for ScopedMap<'_, '_, I, F, T> where Self: Iterator {}

impl<I, F, T> fmt::Debug for ScopedMap<'_, '_, I, F, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopedMap").finish_non_exhaustive()
    }
}
