//! Maps whose items, function and results may borrow.

use super::MapError;
use super::window::{Order, Venue, Window};
use crate::compose::batch::{Completions, GiveWay};
use crate::sync::Arc;
use crate::{Rejected, Scope, ScopedHandle, Task, TaskError};
use std::fmt;
use std::iter::FusedIterator;

/// The results of [`Scope::map_ordered`] or [`Scope::map_unordered`]: a [`Map`](super::Map) that
/// may borrow.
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
    window: Window<I, ScopedHandle<'scope, T>>,
    venue: InScope<'scope, 'env, F>,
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
        self.map(Window::new(items.into_iter(), window, Order::OfItems), f)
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
        self.map(
            Window::new(items.into_iter(), window, Order::OfCompletion),
            f,
        )
    }

    fn map<I, F, T>(
        &'scope self,
        window: Window<I, ScopedHandle<'scope, T>>,
        f: F,
    ) -> ScopedMap<'scope, 'env, I, F, T> {
        let (scope, f) = (self, Arc::new(f));
        ScopedMap {
            window,
            venue: InScope { scope, f },
        }
    }
}

impl<'scope, Item, F, T> Venue<Item> for InScope<'scope, '_, F>
where
    Item: Send + 'scope,
    F: Fn(Item) -> T + Send + Sync + 'scope,
    T: Send + 'scope,
{
    type Handle = ScopedHandle<'scope, T>;
    type Output = T;

    fn prepare(&self, item: Item) -> (Task, Self::Handle) {
        let f = Arc::clone(&self.f);
        self.scope.prepare(move || f(item))
    }

    fn send(&self, task: Task, give_way: GiveWay<'_>) -> Result<Option<Task>, Rejected> {
        self.scope.send(task, give_way)
    }

    fn next_done(&self, sent: &Completions<Self::Handle>) -> Option<Self::Handle> {
        (self.scope).outwait(|wait| sent.next(wait, self.scope.batch().may_help()))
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
        self.window.next(&self.venue)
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
