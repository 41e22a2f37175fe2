//! What all the maps share: a bounded number of tasks between an iterator and its results.

use super::error::MapError;
use super::input_thread::{InputSignal, InputThread};
use crate::compose::batch::{Batch, CancelCause, HasResult, TaskGroup};
use crate::compose::completions::Completions;
use crate::error::TaskError;
use crate::service::rejected::Rejected;
use crate::sync::Arc;
use crate::task::{RawTask, Task};
use crate::wait::blocking_call::Wait;
use crate::wait::unblocker::forward_interrupt;
use std::collections::VecDeque;
use std::task::Waker;
use std::{io, mem};

/// In which order a map yields its results.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    OfItems,
    OfCompletion,
}

/// Creates and submits a map's tasks: on an executor, or in a scope.
pub(super) trait Spawner<Item, T> {
    type Handle;

    fn batch(&self) -> &Batch;
    fn prepare(&self, item: Item, on_error: Option<CancelOnError<T>>) -> (Task, Self::Handle);
    /// The task comes back if it is postponed.
    fn submit(
        &self,
        task: (Task, &RawTask),
        has_result: HasResult<'_>,
    ) -> Result<Option<Task>, Rejected>;
    fn join(handle: Self::Handle) -> Result<T, TaskError>;
}

/// Has a task that fails or panics cancel the other tasks of its map.
pub(super) struct CancelOnError<T>(Arc<TaskGroup>, fn(&T) -> bool);

/// The body of a map's task.
pub(super) fn call<T>(f: impl FnOnce() -> T, on_error: Option<CancelOnError<T>>) -> T {
    struct CancelOthers(Option<Arc<TaskGroup>>);

    impl Drop for CancelOthers {
        fn drop(&mut self) {
            self.0.iter().for_each(|group| group.cancel_others());
        }
    }

    let Some(CancelOnError(group, is_error)) = on_error else {
        return f();
    };
    let mut guard = CancelOthers(Some(group));
    let output = f();
    guard.0.take_if(|_| !is_error(&output));
    output
}

pub(super) struct Window<I, T, H> {
    /// The map's own tasks, which in a scope are only some of the batch's.
    group: CancelOnDrop,
    source: Source<I>,
    /// Says whether the input has an item, if it is read on another thread.
    input_signal: Option<Arc<InputSignal>>,
    size: usize,
    /// Picks out the results that cancel the map.
    is_error: Option<fn(&T) -> bool>,
    /// A task for which there was no room while a result was ready.
    postponed: Option<(Task, H)>,
    submitted: Submitted<H>,
}

struct CancelOnDrop(Arc<TaskGroup>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel(CancelCause::Unneeded);
    }
}

enum Source<I> {
    Items(I),
    /// The error is yielded after the results of the earlier items.
    Failed(MapError),
    Ended,
}

#[allow(
    clippy::large_enum_variant,
    reason = "only a model checker's locks are that large"
)]
enum Submitted<H> {
    InOrder(VecDeque<(RawTask, H)>),
    AsCompleted(Completions<H>),
}

impl<H> Submitted<H> {
    fn len(&self) -> usize {
        match self {
            Self::InOrder(queue) => queue.len(),
            Self::AsCompleted(completions) => completions.len(),
        }
    }

    fn has_result(&self) -> bool {
        match self {
            Self::InOrder(queue) => queue.front().is_some_and(|(raw, _)| raw.is_done()),
            Self::AsCompleted(completions) => completions.has_result(),
        }
    }

    /// Has `waker` woken when there may be a result, for as long as the guard is kept.
    fn subscribe(&self, waker: Waker) -> impl Sized {
        match self {
            Self::InOrder(queue) => (queue.front().map(|(raw, _)| raw.subscribe(waker)), None),
            Self::AsCompleted(completions) => (None, Some(completions.subscribe(waker))),
        }
    }

    fn add(&mut self, raw: RawTask, handle: H) {
        match self {
            Self::InOrder(queue) => queue.push_back((raw, handle)),
            Self::AsCompleted(completions) => completions.add(raw, handle),
        }
    }

    /// The handle whose result is to be yielded next.
    fn next(&mut self, batch: &Batch) -> Option<H> {
        match self {
            Self::InOrder(queue) => queue.pop_front().map(|(_, handle)| handle),
            Self::AsCompleted(completions) => batch
                .wait_or_cancel(|wait| completions.next(wait, batch.may_help()))
                .map(|(_, handle)| handle),
        }
    }
}

impl<I, T, E, H> Window<I, Result<T, E>, H> {
    /// Has each later task that fails cancel the others, and returns their group.
    pub(super) fn cancel_on_error(&mut self) -> Arc<TaskGroup> {
        self.is_error = Some(Result::is_err);
        Arc::clone(&self.group.0)
    }
}

impl<I: Iterator, T, H> Window<I, T, H> {
    pub(super) fn new(group: Arc<TaskGroup>, items: I, size: usize, order: Order) -> Self {
        Self {
            group: CancelOnDrop(group),
            source: Source::Items(items),
            input_signal: None,
            size: size.max(1),
            is_error: None,
            postponed: None,
            submitted: match order {
                Order::OfItems => Submitted::InOrder(VecDeque::new()),
                Order::OfCompletion => Submitted::AsCompleted(Completions::new()),
            },
        }
    }

    pub(super) fn with_input_thread(self) -> io::Result<Window<InputThread<I::Item>, T, H>>
    where
        I: Iterator<Item: Send> + Send + 'static,
    {
        let signal = Arc::new(InputSignal::default());
        Ok(Window {
            source: match self.source {
                Source::Items(items) => Source::Items(InputThread::start(items, &signal)?),
                Source::Failed(error) => Source::Failed(error),
                Source::Ended => Source::Ended,
            },
            input_signal: Some(signal),
            group: self.group,
            size: self.size,
            is_error: self.is_error,
            postponed: self.postponed,
            submitted: self.submitted,
        })
    }

    pub(super) fn next<S>(&mut self, spawner: &S) -> Option<Result<T, MapError>>
    where
        S: Spawner<I::Item, T, Handle = H>,
    {
        let group = Arc::clone(&self.group.0);
        let result = forward_interrupt(&|| group.cancel(CancelCause::Interrupted), || {
            self.fill(spawner);
            self.submitted.next(spawner.batch()).map(S::join)
        });
        if group.cancel_cause() == Some(CancelCause::Interrupted) {
            _ = group.await_exits(&mut Wait::uninterruptible());
        }
        if let Some(result) = result {
            return Some(result.map_err(MapError::Task));
        }
        match mem::replace(&mut self.source, Source::Ended) {
            Source::Failed(error) => Some(Err(error)),
            _ => None,
        }
    }

    fn is_cancelled(&self, batch: &Batch) -> bool {
        batch.is_cancelled() || self.group.0.cancel_cause().is_some()
    }

    /// Submits tasks until the window is full, or a result should be yielded first.
    fn fill(&mut self, spawner: &impl Spawner<I::Item, T, Handle = H>) {
        while self.submitted.len() < self.size && matches!(self.source, Source::Items(_)) {
            let has_input = self.postponed.is_some() || self.await_input(spawner.batch());
            let is_cancelled = self.is_cancelled(spawner.batch());
            let Source::Items(items) = &mut self.source else {
                return;
            };
            if is_cancelled {
                // Ending without an error would claim that every item had been mapped.
                let is_complete = self.postponed.take().is_none() && items.size_hint().1 == Some(0);
                self.source = match is_complete {
                    true => Source::Ended,
                    false => Source::Failed(MapError::Task(TaskError::Cancelled)),
                };
                return;
            }
            if !has_input {
                return;
            }
            let group = &self.group.0;
            let Some((task, handle)) = self.postponed.take().or_else(|| {
                let on_error = (self.is_error).map(|test| CancelOnError(Arc::clone(group), test));
                let (task, handle) = spawner.prepare(items.next()?, on_error);
                group.add(task.raw()?, None);
                Some((task, handle))
            }) else {
                self.source = Source::Ended;
                return;
            };
            let raw = task.raw().expect("it has a handle").clone();
            // A result that is ready is not kept from the caller for the sake of a full window.
            let has_result = || self.submitted.has_result();
            let has_result = (self.submitted.len() > 0).then_some(&has_result as _);
            match spawner.submit((task, &raw), has_result) {
                Ok(None) => {
                    if !Arc::ptr_eq(group, &spawner.batch().group) {
                        group.mark_accepted(&raw);
                    }
                    self.submitted.add(raw, handle);
                }
                Ok(Some(task)) => {
                    self.postponed = Some((task, handle));
                    return;
                }
                Err(refused) => {
                    raw.cancel_and_interrupt();
                    self.source = Source::Failed(MapError::Rejected(refused));
                }
            }
        }
    }

    /// Waits until the input thread has an item, and returns `false` if a result or a cancel comes
    /// first. Without such a thread nothing is known of the input, so it returns `true`.
    fn await_input(&self, batch: &Batch) -> bool {
        let Some(signal) = self.input_signal.as_ref().filter(|it| !it.is_ready()) else {
            return true;
        };
        batch.wait_or_cancel(|wait| {
            let groups = [&self.group.0, &batch.group];
            let _changes = groups.map(|group| group.subscribe(wait.waker()));
            let _input = signal.subscribe(wait.waker());
            let _result = self.submitted.subscribe(wait.waker());
            let mut next = 0;
            while !signal.is_ready() {
                if self.submitted.has_result() || self.is_cancelled(batch) {
                    return Ok(false);
                }
                match (batch.may_help()).then(|| self.group.0.help_from(&mut next)) {
                    Some(Ok(true)) => {}
                    // Joining the task reports the deadlock.
                    Some(Err(_)) if self.submitted.len() > 0 => return Ok(false),
                    _ => wait.park()?,
                }
            }
            Ok(true)
        })
    }

    pub(super) fn size_hint(&self) -> (usize, Option<usize>) {
        let begun = self.submitted.len() + usize::from(self.postponed.is_some());
        match &self.source {
            // A refusal or a cancel can end the map at any item.
            Source::Items(items) => (
                begun,
                items.size_hint().1.and_then(|n| n.checked_add(begun)),
            ),
            Source::Failed(_) => (begun + 1, Some(begun + 1)),
            Source::Ended => (begun, Some(begun)),
        }
    }
}
