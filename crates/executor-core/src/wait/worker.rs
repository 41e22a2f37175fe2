//! What a task can ask of the worker that is running it.
#![allow(unsafe_code)]

use crate::context;
use crate::error::PanicReporter;
use crate::notify::latch::Latch;
use crate::notify::subscribers::Subscription;
use crate::task::frame::TaskFrame;
use crate::task::{Joiner, RawTask, Task};
use crate::time::{Clock, Moment};
use std::rc::Rc;
use std::task::Waker;

/// A worker, as its tasks see it.
pub trait CurrentWorker {
    /// The id of its executor.
    fn executor(&self) -> u32;

    /// Is set when all the executor's tasks are to be interrupted.
    fn stop(&self) -> &Latch;

    /// Called before this worker blocks on `task`. Runs it, if it is waiting in this executor.
    fn help(&self, task: &RawTask) -> Help;

    /// Like [`help`](Self::help), for a caller that has the task's handle to itself.
    fn help_join(&self, joiner: Joiner<'_>) -> Help {
        self.help(joiner.raw())
    }

    /// Called when a join has not been helped to its end. It may sleep until `task` is done.
    fn wait_for(&self, _task: &RawTask) {}

    /// If `task` is in this executor but not yet due: when to try [`help`](Self::help) again.
    fn alarm_for(&self, _task: &RawTask) -> Option<(Clock, Moment)> {
        None
    }

    /// Has `waker` woken when another worker of this executor becomes free, if it can tell.
    fn watch_free_workers(&self, _waker: Waker) -> Option<Subscription> {
        None
    }

    /// Accepts a new task and runs it now, inside the current one, with hooks and counts.
    fn run_nested(&self, task: Task);
}

/// The answer to [`CurrentWorker::help`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Help {
    /// The worker ran the task.
    Ran,
    /// The task is elsewhere, or not due, so the worker must wait.
    Unable,
    /// The task is waiting here, but must not be run out of turn.
    WouldDeadlock,
}

/// What the calling thread is to an executor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its worker, which can run its tasks and must not wait for it.
    Worker,
    /// Not its worker now, but the executor may be waiting for it: it is one of its threads, or is
    /// running a hook, a thread factory or a refused task for it.
    Inside,
    /// Any other thread.
    Outside,
}

/// What the calling thread is to the executor with that id.
#[inline]
pub fn role_in(executor: u32) -> Role {
    if with_current(|worker| worker.executor()) == Some(executor) {
        Role::Worker
    } else if context::get(|it| &it.started_by) == executor && executor != 0
        || PanicReporter::with_current(|reporter| reporter.id()) == Some(executor)
    {
        Role::Inside
    } else {
        Role::Outside
    }
}

/// Whether the caller's [role](role_in) is [`Role::Worker`].
#[inline]
pub fn works_for(executor: u32) -> bool {
    role_in(executor) == Role::Worker
}

/// Notes that the calling thread belongs to that executor for the rest of its life.
pub(crate) fn set_started_by(executor: u32) {
    context::set(|it| &it.started_by, executor);
}

/// Runs `body` with this thread as `worker`.
pub fn enter<R>(worker: Rc<dyn CurrentWorker>, body: impl FnOnce() -> R) -> R {
    let _outer = context::replace(|it| &it.worker, context::borrowed(&worker));
    body()
}

/// Calls `call` if this thread is a worker.
#[inline]
pub fn with_current<R>(call: impl FnOnce(&dyn CurrentWorker) -> R) -> Option<R> {
    with_rc(|worker| worker.map(|worker| call(&**worker)))
}

/// The worker that this thread is, if any.
pub(crate) fn current() -> Option<Rc<dyn CurrentWorker>> {
    with_rc(|worker| worker.cloned())
}

#[inline]
fn with_rc<R>(call: impl FnOnce(Option<&Rc<dyn CurrentWorker>>) -> R) -> R {
    // SAFETY: only `enter` sets the field, and it is still on the stack. `call` cannot keep it.
    call(context::get(|it| &it.worker).map(|it| unsafe { it.cast().as_ref() }))
}

/// Has this thread run `task`, if it is a worker of the executor in which that is waiting.
#[inline]
pub fn help(task: &RawTask) -> Help {
    with_current(|worker| worker.help(task)).unwrap_or(Help::Unable)
}

impl TaskFrame<'_> {
    /// Like [`with_current`](Self::with_current), for a part that goes to another executor. This
    /// one's `shutdown_now` still interrupts it there.
    #[inline]
    pub fn with_current_for_other_executor<R>(borrower: impl FnOnce(TaskFrame<'_>) -> R) -> R {
        Self::with_current(|frame| {
            with_rc(|worker| match worker {
                Some(worker) => frame.with_stop(worker.stop(), borrower),
                None => borrower(frame),
            })
        })
    }
}
