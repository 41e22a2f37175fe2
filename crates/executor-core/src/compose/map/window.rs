//! What all the maps share: a bounded number of tasks between an iterator and its results.

use super::MapError;
use crate::compose::batch::{Completions, GiveWay};
use crate::future::RawTask;
use crate::{Rejected, Task, TaskError};
use std::collections::VecDeque;
use std::mem;

/// In which order a map yields its results.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    OfItems,
    OfCompletion,
}

/// Where a map's tasks run: on an executor, or in a scope.
pub(super) trait Venue<Item> {
    type Handle;
    type Output;

    fn prepare(&self, item: Item) -> (Task, Self::Handle);
    /// The task comes back if the caller gives way.
    fn send(&self, task: Task, give_way: GiveWay<'_>) -> Result<Option<Task>, Rejected>;
    fn next_done(&self, sent: &Completions<Self::Handle>) -> Option<Self::Handle>;
    fn join(handle: Self::Handle) -> Result<Self::Output, TaskError>;
}

pub(super) struct Window<I, H> {
    source: Source<I>,
    size: usize,
    /// A task for which there was no room while a result was ready.
    unsent: Option<(Task, H)>,
    sent: Sent<H>,
}

enum Source<I> {
    Items(I),
    /// The refusal is yielded after the results of the earlier items.
    Refused(Rejected),
    Ended,
}

enum Sent<H> {
    InOrder(VecDeque<(RawTask, H)>),
    AsCompleted(Completions<H>),
}

impl<H> Sent<H> {
    fn len(&self) -> usize {
        match self {
            Self::InOrder(line) => line.len(),
            Self::AsCompleted(completions) => completions.len(),
        }
    }

    fn has_result(&self) -> bool {
        match self {
            Self::InOrder(line) => line.front().is_some_and(|(raw, _)| raw.is_done()),
            Self::AsCompleted(completions) => completions.has_arrival(),
        }
    }

    fn add(&mut self, raw: RawTask, handle: H) {
        match self {
            Self::InOrder(line) => line.push_back((raw, handle)),
            Self::AsCompleted(completions) => completions.add(raw, handle),
        }
    }
}

impl<H> Drop for Sent<H> {
    fn drop(&mut self) {
        match self {
            Self::InOrder(line) => {
                (line.iter().rev()).for_each(|(raw, _)| _ = raw.cancel_and_interrupt());
            }
            Self::AsCompleted(completions) => completions.cancel_all(),
        }
    }
}

impl<I: Iterator, H> Window<I, H> {
    pub(super) fn new(items: I, size: usize, order: Order) -> Self {
        Self {
            source: Source::Items(items),
            size: size.max(1),
            unsent: None,
            sent: match order {
                Order::OfItems => Sent::InOrder(VecDeque::new()),
                Order::OfCompletion => Sent::AsCompleted(Completions::new()),
            },
        }
    }

    pub(super) fn next<V>(&mut self, venue: &V) -> Option<Result<V::Output, MapError>>
    where
        V: Venue<I::Item, Handle = H>,
    {
        self.fill(venue);
        let handle = match &mut self.sent {
            Sent::InOrder(line) => line.pop_front().map(|(_, handle)| handle),
            Sent::AsCompleted(completions) => venue.next_done(completions),
        };
        if let Some(handle) = handle {
            return Some(V::join(handle).map_err(MapError::Task));
        }
        match mem::replace(&mut self.source, Source::Ended) {
            Source::Refused(refused) => Some(Err(MapError::Rejected(refused))),
            _ => None,
        }
    }

    fn fill(&mut self, venue: &impl Venue<I::Item, Handle = H>) {
        while self.sent.len() < self.size
            && let Source::Items(items) = &mut self.source
        {
            let next = (self.unsent.take()).or_else(|| Some(venue.prepare(items.next()?)));
            let Some((task, handle)) = next else {
                self.source = Source::Ended;
                return;
            };
            let raw = task.raw().expect("it has a handle").clone();
            // A result that is ready is not kept from the caller for the sake of a full window.
            let has_result = || self.sent.has_result();
            let give_way = (self.sent.len() > 0).then_some(&has_result as _);
            match venue.send(task, give_way) {
                Ok(None) => self.sent.add(raw, handle),
                Ok(Some(task)) => {
                    self.unsent = Some((task, handle));
                    return;
                }
                Err(refused) => {
                    raw.cancel_and_interrupt();
                    self.source = Source::Refused(refused);
                }
            }
        }
    }

    pub(super) fn size_hint(&self) -> (usize, Option<usize>) {
        let begun = self.sent.len() + usize::from(self.unsent.is_some());
        match &self.source {
            // A refusal can end the map at any item.
            Source::Items(items) => (
                begun,
                items.size_hint().1.and_then(|n| n.checked_add(begun)),
            ),
            Source::Refused(_) => (begun + 1, Some(begun + 1)),
            Source::Ended => (begun, Some(begun)),
        }
    }
}
