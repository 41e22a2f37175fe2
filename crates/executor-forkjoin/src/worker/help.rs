//! What a worker does when its task joins a handle, or blocks.
//!
//! A worker that joins a handle runs that very task if it is still queued. It runs no other: any
//! other, even a fork of the awaited task, might want a lock that the joiner holds, or block until
//! the joiner has gone on. If the task is running elsewhere, the worker releases its permit to a
//! spare thread, which can run other tasks safely on a stack of its own.
//!
//! A virtual thread comes back to the queue for each poll, and by then every thread may be in a
//! join. So a joiner that no spare can cover for runs those polls itself.

use super::state::Worker;
use crate::permits::Activity;
use crate::pool::position;
use crate::queue::{Entry, Kind, LocalEntry};
use executor_core::runtime::{
    CurrentWorker, Help, Joiner, Latch, RawTask, Subscription, Wait, waker_calling,
};
use executor_core::sync::{Arc, SpinWait};
use executor_core::{Task, TaskState};
use std::task::{Wake, Waker};

impl CurrentWorker for Worker {
    fn executor(&self) -> u32 {
        self.pool.id()
    }

    fn stop(&self) -> &Latch {
        self.pool.lifecycle.stop_latch()
    }

    fn help(&self, wanted: &RawTask) -> Help {
        let newest = self.local.tasks.take_if_newest(wanted).map(Entry::from);
        match newest.or_else(|| self.remove_queued(wanted)) {
            Some(entry) => self.run_inside_task(entry),
            None => Help::Unable,
        }
    }

    /// A fork that its own forker joins is the usual case, and need not become a whole task.
    fn help_join(&self, joiner: Joiner<'_>) -> Help {
        let is_plain = self.activity.get() == Activity::Running
            && !self.pool.is_stopped()
            && self.pool.lifecycle.context().only_calls_tasks();
        match self.local.tasks.take_if_newest(joiner.raw()) {
            Some(LocalEntry::Fork(run_ref)) if is_plain => {
                self.local.metrics.finish(run_ref.run_for(joiner));
                Help::Ran
            }
            Some(entry) => self.run_inside_task(entry.into()),
            None => self.help(joiner.raw()),
        }
    }

    /// The thread that ends the task reacquires the permit for us. If it is a worker, it then finds
    /// the pool over its limit and releases its own, so no more than `parallelism` threads compute.
    fn wait_for(&self, task: &RawTask) {
        let mut spin_wait = SpinWait::before_costly_sleep();
        while spin_wait.spin() {
            if task.is_done() {
                return;
            }
        }
        if self.is_blocked.get() {
            return self.await_or_poll(task);
        }
        let _blocked = Blocked::begin(self, false);
        let reacquired = Arc::new(Latch::new());
        let (pool, latch) = (Arc::clone(&self.pool), Arc::clone(&reacquired));
        // Before releasing, or the task's thread could miss us and go on to other work.
        task.wake_when_done(waker_calling(move || {
            pool.permits.reacquire();
            latch.set();
        }));
        self.pool.permits.release_to_block();
        self.signal_blocked();
        self.await_or_poll(task);
        // This wait cannot fail.
        _ = reacquired.wait(&mut Wait::uninterruptible());
    }

    /// A spare can always take a queued task, once this worker has blocked.
    fn watch_free_workers(&self, waker: Waker) -> Option<Subscription> {
        let subscription = self.pool.covered_joiners.subscribe(waker);
        (!self.pool.lacks_spares(1)).then_some(subscription)
    }

    fn run_nested(&self, task: Task) {
        self.local.shared.pushes.increment();
        let kind = Kind::Internal;
        self.run_inside_task(Entry { task, kind });
    }
}

impl Worker {
    #[inline(never)]
    fn run_inside_task(&self, entry: Entry) -> Help {
        let activity = self.activity.get();
        self.run_task(entry);
        self.set_activity(activity);
        Help::Ran
    }

    fn remove_queued(&self, wanted: &RawTask) -> Option<Entry> {
        let may_be_here =
            wanted.executor_id() == self.pool.id() && wanted.state() == TaskState::Pending;
        may_be_here.then(|| self.pool.remove(wanted))?
    }

    /// Sleeps until `task` is done. From the moment that the pool lacks spares, runs its polls.
    fn await_or_poll(&self, task: &RawTask) {
        let mut wait = Wait::uninterruptible();
        let covered = self.pool.covered_joiners.subscribe(wait.waker());
        task.wake_when_done(wait.waker());
        _ = wait.until(|| task.is_done() || self.pool.lacks_spares(0));
        drop(covered);
        if task.is_done() {
            return;
        }
        let if_resumed = Arc::new(IfResumed(task.clone(), wait.waker()));
        let _uncovered = self.pool.uncovered_joiners.subscribe(if_resumed.into());
        // The task may be waiting for a broadcast, which no other thread can run for this one.
        let _broadcasts = self.slot().map(|it| it.changes.subscribe(wait.waker()));
        while !task.is_done() {
            match self.remove_queued(task) {
                Some(poll) => _ = self.run_inside_task(poll),
                None if self.run_broadcast() => {}
                None => _ = wait.park(),
            }
        }
    }

    /// Runs `blocking` with this thread's permit free for another.
    pub(crate) fn without_permit<R>(&self, blocking: impl FnOnce() -> R) -> R {
        if self.is_blocked.get() {
            return blocking();
        }
        let _blocked = Blocked::begin(self, true);
        self.pool.permits.release_to_block();
        self.signal_blocked();
        blocking()
    }

    /// Call after releasing the permit to block.
    pub(super) fn signal_blocked(&self) {
        self.pool.signal_if_work(|| self.sees_work());
        if self.pool.lacks_spares(0) {
            self.pool.covered_joiners.wake_all();
        }
    }
}

/// Passes on a wake-up only if this virtual thread is queued again.
struct IfResumed(RawTask, Waker);

impl Wake for IfResumed {
    fn wake(self: Arc<Self>) {
        if self.0.position() == position::RESUMED {
            self.1.wake_by_ref();
        }
    }
}

/// Marks a worker as blocked until it is dropped.
struct Blocked<'a> {
    worker: &'a Worker,
    before: Activity,
    /// `false` if another thread reacquires the permit.
    reacquires: bool,
}

impl<'a> Blocked<'a> {
    fn begin(worker: &'a Worker, reacquires: bool) -> Self {
        let before = worker.activity.get();
        worker.is_blocked.set(true);
        worker.set_activity(Activity::Waiting);
        Self {
            worker,
            before,
            reacquires,
        }
    }
}

impl Drop for Blocked<'_> {
    fn drop(&mut self) {
        if self.reacquires {
            self.worker.pool.permits.reacquire();
        }
        self.worker.set_activity(self.before);
        self.worker.is_blocked.set(false);
    }
}
