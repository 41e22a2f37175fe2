//! A worker's side of `join`: deciding how many jobs to push, and waiting for a stolen one.

use super::parts::Awaited;
use super::state::Worker;
use crate::permits::Activity;
use crate::stack_job::{JoinStealer, StackJob};
use executor_core::runtime::contain;
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{SpinWait, fence};

/// How many jobs a thread keeps in its deque when no other is idle.
const RESERVE: usize = 2;
/// How many it keeps there with tokens. A push needs more stack than a call, so a deep recursion
/// must not make one at every level.
const MOST_PAID: usize = 32;

impl Worker {
    /// Runs `a` while `b` can be stolen, and waits for `b` if it is. Neither may unwind.
    ///
    /// A loop spends its [tokens](crate::tokens) itself, and passes `false` for `spends_tokens`.
    pub(crate) fn push_during(
        &self,
        b: &mut (dyn FnMut() + Send),
        a: &mut dyn FnMut(),
        spends_tokens: bool,
    ) {
        // A joiner that sleeps hands its permit on, which may start a thread.
        let (activity, mut spin_wait) = (self.activity.get(), SpinWait::before_costly_sleep());
        let meanwhile = || {
            contain(|| self.signal_job());
            self.allow_next_push(spends_tokens);
            a();
        };
        let wait = |stolen: &StackJob<'_>| self.help_thief(stolen, &mut spin_wait);
        (self.local.jobs).push_during(&self.parker, b, meanwhile, wait);
        self.set_activity(activity);
        self.allow_next_push(spends_tokens);
    }

    /// Finds a thread for a new job. A sleeping joiner comes first, because it saves a spare.
    #[inline]
    fn signal_job(&self) {
        fence(SeqCst);
        let permits = &self.pool.permits;
        if permits.has_free() && !self.local.jobs.wake_helper(permits) {
            self.pool.wake_or_start_worker();
        }
    }

    /// Has the next `join` push a job, unless there are enough.
    ///
    /// A reserve alone would starve a wide pool: a descent passes sixty joins before the first
    /// sleeper is awake. So there must also be a job for every idle thread. A thief counts as
    /// running only after its steal, and we read the two in the opposite order, so a race can
    /// only make us push too much.
    #[inline]
    fn allow_next_push(&self, spends_tokens: bool) {
        let (jobs, permits) = (&self.local.jobs, &self.pool.permits);
        let needs_more = jobs.len() < RESERVE || {
            let idle = permits.parallelism().saturating_sub(permits.running());
            jobs.len() < idle
        };
        let may_pay = || jobs.len() < MOST_PAID && jobs.shared.is_full.load(Relaxed);
        if needs_more || spends_tokens && may_pay() && self.take_token() {
            jobs.shared.is_full.store(false, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn take_token(&self) -> bool {
        self.pool.permits.parallelism() > 1 && self.local.tokens.take_one()
    }

    /// Runs a part of the stolen `awaited`, or else lets some time pass.
    #[cold]
    fn help_thief(&self, awaited: &StackJob<'_>, spin_wait: &mut SpinWait) {
        if self.slots().is_some() {
            let (job, is_cross_pool) = (awaited, false);
            return self.await_parts(Awaited { job, is_cross_pool });
        }
        self.set_activity(Activity::Waiting);
        let has_slept = self.pool.permits.is_over_limit() || !spin_wait.spin();
        if has_slept {
            self.sleep_until_needed(awaited);
        }
        let part = self.search(|it| it.jobs.if_part_of(awaited, JoinStealer::steal));
        if let Some(part) = part {
            if has_slept {
                // Whoever woke this thread signalled nobody else.
                contain(|| self.pool.signal_if_work(|| self.sees_work()));
            }
            self.run_stolen(part, Activity::Waiting);
            *spin_wait = SpinWait::before_costly_sleep();
        }
    }

    /// Lets another thread have the permit until `awaited` is done, or has a part to help with.
    ///
    /// This thread goes to sleep and then looks; another pushes and then looks for sleepers. Each
    /// has a fence in between, so one of them sees the other.
    fn sleep_until_needed(&self, awaited: &StackJob<'_>) {
        if !awaited.begin_sleep() {
            return;
        }
        let permits = &self.pool.permits;
        if !self.is_blocked.get() {
            permits.release_to_block();
        }
        fence(SeqCst);
        let has_part = self.search(|it| it.jobs.if_part_of(awaited, |_| Some(())));
        if has_part.is_none() || !awaited.try_end_sleep(permits) {
            contain(|| self.signal_blocked());
            while awaited.is_asleep() {
                self.parker.park(None);
            }
            self.local.tokens.refill();
        }
        // Within `managed_block` it had no permit, and must not keep the one that it was woken with.
        if self.is_blocked.get() {
            permits.release_to_block();
            contain(|| self.signal_blocked());
        }
    }
}
