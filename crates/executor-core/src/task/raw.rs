//! The part of a task's cell that does not depend on its body, and the untyped reference to it.
#![allow(unsafe_code)]

use super::info::RunOutcome;
use super::listeners::{Event, Listeners};
use super::state::{State, TaskState};
use crate::error::ContainedWaker;
use crate::sync::AtomicU32;
use crate::sync::Ordering::Relaxed;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::task::Waker;

/// The start of every cell.
pub(super) struct Header {
    pub(super) state: State,
    /// The executor that last queued the task, or 0. It is only a hint.
    pub(super) executor_id: AtomicU32,
    /// Where that executor has put it. It is only a hint.
    pub(super) position: AtomicU32,
    pub(super) listeners: Listeners,
    pub(super) vtable: &'static VTable,
}

/// The header and the body's shared value. `repr(C)` lets a pointer to it stand for the header's.
#[repr(C)]
pub(super) struct Head<S> {
    pub(super) header: Header,
    pub(super) shared: S,
}

/// The operations that need the body's type. Each requires a pointer to a live cell of that type.
pub(super) struct VTable {
    pub(super) run: unsafe fn(NonNull<Header>, Option<&str>, Access) -> Step<()>,
    pub(super) take_output: unsafe fn(NonNull<Header>, *mut ()),
    pub(super) into_value: unsafe fn(NonNull<Header>, *mut ()) -> bool,
    pub(super) empty_slot: unsafe fn(NonNull<Header>),
    pub(super) cancelled: unsafe fn(NonNull<Header>) -> bool,
    pub(super) expired: unsafe fn(NonNull<Header>),
    pub(super) free: unsafe fn(NonNull<Header>),
    /// Whether the body may borrow, so that its owner is waiting for it.
    pub(super) is_scoped: bool,
}

/// Who else may be using the handle's reference while a task runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// Any thread.
    Shared,
    /// Nobody, because the runner has borrowed it exclusively.
    Exclusive,
}

/// What came of running a task.
#[derive(Debug)]
#[must_use]
pub enum Step<T> {
    /// The task is over.
    Last(RunOutcome),
    /// This step ended so, but the body has more to do. The value runs its next step.
    Again(T, RunOutcome),
}

impl<T> Step<T> {
    /// How the step ended. Dropping the means to run a further one cancels the task.
    #[inline]
    pub(super) fn into_outcome(self) -> RunOutcome {
        let (Self::Last(outcome) | Self::Again(_, outcome)) = self;
        outcome
    }
}

/// A counted reference to a task's state, and to the value `S` that its body keeps beside it.
#[repr(transparent)]
pub struct RawTask<S = ()>(pub(super) NonNull<Header>, PhantomData<fn(S) -> S>);

// SAFETY: it lends only the header, which is synchronised, and `S`, which `Body` requires to be
// `Send + Sync`. It may drop the body on any thread, and `Body` requires that to be `Send`.
unsafe impl<S> Send for RawTask<S> {}
// SAFETY: as above.
unsafe impl<S> Sync for RawTask<S> {}

impl<S> RawTask<S> {
    #[inline]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: our reference keeps the cell alive.
        unsafe { self.0.as_ref() }
    }

    /// The value that the body keeps beside the state.
    #[inline]
    pub fn shared(&self) -> &S {
        // SAFETY: the cell begins with a `Head<S>`; or `S` is `()`, which takes no room.
        unsafe { &self.0.cast::<Head<S>>().as_ref().shared }
    }

    /// The same reference, without the knowledge of `S`.
    #[inline]
    pub fn erased(&self) -> &RawTask {
        // SAFETY: for every `S` this is a transparent wrapper of the same pointer.
        unsafe { &*ptr::from_ref(self).cast() }
    }

    /// Whether both refer to one task.
    #[inline]
    pub fn is<Other>(&self, other: &RawTask<Other>) -> bool {
        self.0 == other.0
    }

    /// The cell's address, which tells the task from all others while this reference lives.
    #[inline]
    pub fn as_ptr(&self) -> *const () {
        self.0.as_ptr().cast_const().cast()
    }

    /// The same as a number, for use as a key.
    #[inline]
    pub fn address(&self) -> usize {
        self.as_ptr().addr()
    }

    /// The reference that [`Self::as_ptr`] was called on.
    ///
    /// # Safety
    ///
    /// That was a `RawTask<S>`. The two share one count: only one of them may be dropped, and
    /// neither is used after that.
    #[inline]
    pub unsafe fn from_ptr(cell: *const ()) -> Self {
        // SAFETY: `as_ptr` never returns null.
        let cell = unsafe { NonNull::new_unchecked(cell.cast_mut()) };
        Self(cell.cast(), PhantomData)
    }

    /// How far the task has got.
    #[inline]
    pub fn state(&self) -> TaskState {
        self.header().state.load().task_state()
    }

    /// Whether the task has an outcome.
    #[inline]
    pub fn is_done(&self) -> bool {
        self.has_seen(Event::Done)
    }

    /// Whether the task was cancelled.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.header().state.load().is_cancelled()
    }

    /// Whether the task may borrow.
    pub(crate) fn is_scoped(&self) -> bool {
        self.header().vtable.is_scoped
    }

    /// Notes which executor is about to queue the task, so that a joiner searches no other's queue.
    #[inline]
    pub fn set_executor_id(&self, id: u32) {
        self.header().executor_id.store(id, Relaxed);
    }

    /// The id given to [`Self::set_executor_id`], or 0.
    #[inline]
    pub fn executor_id(&self) -> u32 {
        self.header().executor_id.load(Relaxed)
    }

    /// Notes where in its queue the task is, so that it can be found without a search.
    #[inline]
    pub fn set_position(&self, position: u32) {
        self.header().position.store(position, Relaxed);
    }

    /// The position last set, or 0. It orders nothing: check that the task is really there.
    #[inline]
    pub fn position(&self) -> u32 {
        self.header().position.load(Relaxed)
    }

    #[inline]
    pub(crate) fn has_seen(&self, event: Event) -> bool {
        event.has_happened(self.header().state.load())
    }

    /// Has `waker` woken at `event`. Returns `false` if that has already happened.
    pub(crate) fn listen(&self, event: Event, waker: impl Into<ContainedWaker>) -> bool {
        let header = self.header();
        header.listeners.add(&header.state, event, waker.into())
    }

    pub(crate) fn stop_listening(&self, event: Event, waker: &Waker) {
        (self.header().listeners).remove(|its, other| its == event && other.is_clone_of(waker));
    }

    /// Like [`listen`](Self::listen), until the result is dropped.
    pub(crate) fn subscribe_to(&self, event: Event, waker: &Waker) -> Option<TaskSubscription> {
        (self.listen(event, waker.clone())).then(|| TaskSubscription {
            raw: self.erased().clone(),
            event,
            waker: waker.clone(),
        })
    }

    /// Has `waker` woken when the task is done, which may be now. The task keeps it until then, so
    /// a caller that may stop waiting sooner uses [`subscribe`](Self::subscribe).
    pub fn wake_when_done(&self, waker: Waker) {
        if !self.listen(Event::Done, waker.clone()) {
            waker.wake();
        }
    }

    /// Like [`wake_when_done`](Self::wake_when_done), until the result is dropped.
    #[must_use]
    pub fn subscribe(&self, waker: Waker) -> Option<TaskSubscription> {
        let subscription = self.subscribe_to(Event::Done, &waker);
        if subscription.is_none() {
            waker.wake();
        }
        subscription
    }

    /// Wakes the listeners whose event has happened.
    pub(super) fn notify(&self) {
        self.header().listeners.notify(&self.header().state);
    }
}

impl<S> Clone for RawTask<S> {
    #[inline]
    fn clone(&self) -> Self {
        self.header().state.add_reference();
        Self(self.0, PhantomData)
    }
}

impl<S> Drop for RawTask<S> {
    #[inline]
    fn drop(&mut self) {
        let free = self.header().vtable.free;
        if self.header().state.drop_reference() {
            // SAFETY: that was the last reference.
            unsafe { free(self.0) }
        }
    }
}

impl<S> fmt::Debug for RawTask<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state().fmt(f)
    }
}

/// A waker's place among a task's listeners. Dropping this takes it out.
#[derive(Debug)]
pub struct TaskSubscription {
    raw: RawTask,
    event: Event,
    waker: Waker,
}

impl Drop for TaskSubscription {
    fn drop(&mut self) {
        self.raw.stop_listening(self.event, &self.waker);
    }
}
