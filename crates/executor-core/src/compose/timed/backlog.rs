//! Submitting to an executor that may be full, from a thread that must not wait.
//!
//! If the executor is full, its policy still decides, unless that would hold up the caller by
//! waiting or by running the task there. Then the task joins a queue, and whichever thread makes
//! room submits it. No wake-up is lost, because one thread at a time drains the queue:
//!
//! 1. After a refusal it watches for room, and then tries once more.
//! 2. A wake-up that finds it at work leaves a note, which it reads under the lock before it stops.
//!    So does the cancel of the task that it holds.

use super::gated::gated;
use super::queued::{Queue, Queued};
use super::refusal::drop_refused;
use crate::error::contain;
use crate::propagate::without_inherited;
use crate::service::executor::Executor;
use crate::service::rejected::{RejectReason, Rejected, uncounted};
use crate::service::room::RoomWatch;
use crate::sync::{Arc, Mutex, ThreadBuilder, unique_id};
use crate::task::{Task, frame, nesting, without_blocking};
use std::cell::Cell;
use std::task::Wake;

crate::per_thread! {
    /// Identifies the task on which this thread is trying an executor's policy, or is 0.
    static OFFERED: Cell<u32> = Cell::new(0);
}

/// An executor, and the tasks that wait for room in it, oldest first.
pub struct Backlog {
    executor: Box<dyn Executor>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    tasks: Queue,
    is_draining: bool,
    /// Whether there has been a wake-up since the draining thread took its task.
    is_woken: bool,
    /// Keeps the backlog alive, through its waker, while tasks wait.
    watch: Option<RoomWatch>,
}

impl Backlog {
    /// Creates an empty one.
    pub fn new(executor: impl Executor + 'static) -> Arc<Self> {
        let (executor, state) = (Box::new(executor), Mutex::default());
        Arc::new(Self { executor, state })
    }

    /// The executor that the tasks are for.
    pub fn executor(&self) -> &dyn Executor {
        &*self.executor
    }

    /// How many tasks wait for room.
    pub fn waiting(&self) -> usize {
        let state = self.state.lock();
        state.tasks.len() + usize::from(state.is_draining)
    }

    /// Submits `task` now or when there is room. If it is refused, it is [dropped](drop_refused).
    /// It must have been through the executor's `capture_context`.
    pub fn push(self: &Arc<Self>, task: Task) {
        without_blocking(|| {
            let waiting = if self.waiting() == 0 {
                self.offer(task)
            } else {
                Some(task)
            };
            let Some(task) = waiting else { return };
            let this = Arc::clone(self);
            let (key, queued) = Queued::new(task, move |key| this.remove(key));
            let mut state = self.state.lock();
            if queued.task.is_cancelled() {
                return;
            }
            state.tasks.insert(key, queued);
            let is_first = state.tasks.len() == 1;
            drop(state);
            if is_first {
                self.drain();
            }
        });
    }

    /// Takes out a task that has ended. After the last one, draining ends the watch.
    fn remove(self: Arc<Self>, key: u64) {
        let mut state = self.state.lock();
        let removed = state.tasks.remove(&key);
        let must_drain = removed.is_none() || state.tasks.is_empty();
        drop(state);
        if must_drain {
            self.wake();
        }
    }

    /// Returns the task if the executor is full.
    fn try_submit(&self, task: Task) -> Option<Task> {
        let _notice = (!task.is_cancelled()).then(|| task.queue_notice())?;
        // This thread may be inside any task, of which the waiting one must inherit nothing.
        match without_inherited(|| uncounted(|| self.executor.try_execute_task(task))).err()? {
            full if full.reason() == RejectReason::Saturated => return Some(full.into_task()),
            refused => drop_refused(refused),
        }
        None
    }

    /// Returns the task if the executor is full, and its policy is to wait or to run it here.
    fn offer(&self, task: Task) -> Option<Task> {
        let (task, id) = (self.try_submit(task)?, unique_id());
        let _notice = task.queue_notice();
        let was_declined = Arc::new(Mutex::new(false));
        let declined = Arc::clone(&was_declined);
        let (outer, inner) = gated(task, move || {
            let is_here = OFFERED.try_with(Cell::get).unwrap_or(0) == id;
            *declined.lock() = is_here;
            !is_here
        });
        // An interrupt ends a wait for room before it begins.
        let interrupted = Task::new(|| ()).interrupter();
        interrupted.interrupt();
        let before = OFFERED.try_with(|it| it.replace(id)).unwrap_or(0);
        let answer = frame::run(Some(&interrupted), None, || {
            without_inherited(|| self.executor.execute_task(outer))
        });
        _ = OFFERED.try_with(|it| it.set(before));
        match answer.ok()? {
            Ok(()) if *was_declined.lock() => return inner.take(),
            Ok(()) => {}
            Err(refused) if refused.reason() == RejectReason::Interrupted => return inner.take(),
            Err(refused) => drop_refused(refused),
        }
        None
    }

    fn drain(self: &Arc<Self>) {
        let mut state = self.state.lock();
        state.is_woken = true;
        if std::mem::replace(&mut state.is_draining, true) {
            return;
        }
        while let Some((key, Queued { on_end, task })) = state.tasks.pop_first() {
            state.is_woken = false;
            drop(state);
            let (mut left, mut watch) = (None, None);
            contain(|| {
                let Some(task) = self.try_submit(task) else {
                    return;
                };
                watch = self.executor.watch_room(&Arc::clone(self).into());
                left = self.try_submit(task);
            });
            if let Some(task) = left.take_if(|_| watch.is_none()) {
                (self.state.lock().tasks).insert(key, Queued { on_end, task });
                return self.drain_on_new_thread();
            }
            let Some(task) = left else {
                drop((watch, on_end));
                state = self.state.lock();
                continue;
            };
            // Dropping a watch may run wakers.
            let old = std::mem::replace(&mut self.state.lock().watch, watch);
            drop(old);
            state = self.state.lock();
            state.tasks.insert(key, Queued { on_end, task });
            if !state.is_woken {
                state.is_draining = false;
                return;
            }
        }
        state.is_draining = false;
        let _dropped_after_the_lock = state.watch.take();
        drop(state);
    }

    /// For an executor that would wait but cannot tell of room: only a thread can wait for that.
    fn drain_on_new_thread(self: &Arc<Self>) {
        let this = Arc::clone(self);
        let submit = |this: &Self, task| this.executor.execute_task(task);
        let thread = ThreadBuilder::new().name("executor-backlog".into());
        if thread.spawn(move || this.empty_with(submit)).is_err() {
            self.empty_with(|_, task| Err(Rejected::new(task, RejectReason::SpawnFailed)));
        }
    }

    fn empty_with(&self, submit: impl Fn(&Self, Task) -> Result<(), Rejected>) {
        loop {
            let mut state = self.state.lock();
            let Some((_, queued)) = state.tasks.pop_first() else {
                state.is_draining = false;
                let _dropped_after_the_lock = state.watch.take();
                return drop(state);
            };
            drop(state);
            let task = queued.into_task();
            let _notice = task.queue_notice();
            contain(|| submit(self, task).unwrap_or_else(drop_refused));
        }
    }
}

impl Wake for Backlog {
    fn wake(self: Arc<Self>) {
        // One backlog that leaves the line wakes the next.
        nesting::run(|| without_blocking(|| self.drain()));
    }
}

impl std::fmt::Debug for Backlog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Backlog").field("waiting", &self.waiting())).finish_non_exhaustive()
    }
}
