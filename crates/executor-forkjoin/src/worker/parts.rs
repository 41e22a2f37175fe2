//! How a worker waits in a pool with fixed threads, where no spare can cover for it.
//!
//! It runs the jobs and tasks that descend from what it waits for, which it would have to wait for
//! anyway. It runs only two kinds of unrelated work, since leaving those could deadlock:
//!
//! - A broadcast, which no other thread can run for it.
//! - While it waits for another pool, a call from another pool into its own.

use super::state::Worker;
use crate::group::{End, Group, GroupTask};
use crate::permits::Activity;
use crate::queue::{Entry, Kind};
use crate::stack_job::{JoinStealer, StackJob};
use executor_core::runtime::{Wait, contain};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{Arc, SpinWait, fence};

/// What a worker is waiting for.
#[derive(Clone, Copy)]
pub(crate) struct Awaited<'a, 'job> {
    pub(crate) job: &'a StackJob<'job>,
    pub(crate) is_cross_pool: bool,
}

impl Awaited<'_, '_> {
    fn allows(self, group: &Group<'_>) -> bool {
        group.job.descends_from(self.job) || self.is_cross_pool && group.options.is_cross_pool
    }
}

impl Worker {
    /// Runs parts of `awaited` until it is done.
    pub(crate) fn await_parts(&self, awaited: Awaited<'_, '_>) {
        let (activity, mut spin_wait) = (self.activity.get(), SpinWait::new());
        while !awaited.job.is_done() {
            if self.run_part(awaited) {
                spin_wait = SpinWait::new();
                continue;
            }
            self.set_activity(Activity::Waiting);
            if !spin_wait.spin() {
                self.park_until_needed(awaited);
                // Whoever woke this thread signalled nobody else, and it may take another part.
                contain(|| self.pool.signal_if_work(|| self.sees_work()));
            }
        }
        self.set_activity(activity);
    }

    fn run_part(&self, awaited: Awaited<'_, '_>) -> bool {
        let (slots, index) = self.slots().expect("the pool has fixed threads");
        let is_allowed = |group: &Group<'_>| awaited.allows(group);
        let own = slots.all[index].tasks.take(End::Owner, is_allowed);
        if own.is_none() && self.run_broadcast() {
            return true;
        }
        let steal = || (slots.queues(index)).find_map(|it| it.take(End::Thief, is_allowed));
        if let Some(task) = own.or_else(steal) {
            self.run_grouped(task, Some(awaited.job), Activity::Running);
            return true;
        }
        let job = self.search(|it| it.jobs.if_part_of(awaited.job, JoinStealer::steal));
        (job.map(|job| self.run_stolen(job, Activity::Waiting))).is_some()
    }

    /// This thread marks itself as parked and then looks; another queues a part and then looks for
    /// parked threads. Each has a fence in between, so one of them sees the other.
    fn park_until_needed(&self, awaited: Awaited<'_, '_>) {
        let (slots, index) = self.slots().expect("the pool has fixed threads");
        let (slot, permits) = (&slots.all[index], &self.pool.permits);
        let waker = || Arc::clone(&self.parker).into();
        let _broadcasts = slot.changes.subscribe(waker());
        let _calls = (awaited.is_cross_pool).then(|| slots.cross_pool_waiters.subscribe(waker()));
        if !awaited.job.begin_park(Some(permits)) {
            return;
        }
        // Nobody else can use the permit, but a pusher looks for helpers only while one is free.
        let has_permit = !self.is_blocked.get();
        if has_permit {
            permits.release_to_block();
        }
        fence(SeqCst);
        let is_needed = slot.has_broadcast()
            || (slots.queues(index)).any(|it| it.has(|group| awaited.allows(group)))
            || (self.search(|it| it.jobs.if_part_of(awaited.job, |_| Some(())))).is_some();
        if !is_needed {
            self.parker.park(None);
            self.local.tokens.refill();
        }
        awaited.job.try_end_park(Some(permits));
        if has_permit {
            permits.reacquire();
        }
    }

    /// Runs the next broadcast for this worker's slot. Returns whether there was one.
    pub(super) fn run_broadcast(&self) -> bool {
        let Some(slot) = self.slot().filter(|slot| slot.has_broadcast()) else {
            return false;
        };
        if self.borrows_slot.get() {
            let mut wait = Wait::uninterruptible();
            let _changes = slot.changes.subscribe(wait.waker());
            slot.grant();
            _ = wait.until(|| !slot.is_granted());
        } else if let Some(task) = slot.take_broadcast() {
            self.run_grouped(task, None, self.activity.get());
        }
        true
    }

    /// The activity changes before the owner goes on, so that its next `join` sees us as idle.
    pub(super) fn run_grouped(
        &self,
        task: GroupTask,
        awaited: Option<&StackJob<'_>>,
        afterwards: Activity,
    ) {
        task.run(&self.local.jobs, awaited, |task| {
            let kind = Kind::Continuation;
            self.run_task(Entry { task, kind });
            self.set_activity(afterwards);
        });
    }
}
