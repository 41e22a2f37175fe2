//! The token bucket and the queue behind a rate limit.
//!
//! The bucket is kept as the time at which it will be full (the generic cell rate algorithm). A
//! task reserves a token when it goes to the executor, and spends it when it starts. So tasks that
//! are held up in the executor's queue cannot start in a bunch that exceeds the burst.
//!
//! Only the timer releases queued tasks. Every change that may let one go calls `set_timer`
//! afterwards, and the timer counts as set until it has stopped releasing and looks again.

use super::backlog::Backlog;
use super::gated::gated;
use super::queued::{Queue, Queued};
use super::refusal::{drop_refused, take_refusal};
use crate::future::Canceller;
use crate::notify::subscribers::Subscribers;
use crate::schedule::{ScheduledExecutorExt, ScheduledExecutorService};
use crate::service::executor::Executor;
use crate::service::rejected::{RejectReason, Rejected};
use crate::sync::{Arc, Mutex, MutexGuard};
use crate::task::{Alarms, QueueWatch, Task};
use crate::time::{Clock, Moment};
use std::sync::OnceLock;
use std::time::Duration;

pub(super) struct RateLimiter {
    /// The time that one token takes to come back.
    pub(super) interval: Duration,
    pub(super) burst: u32,
    pub(super) capacity: usize,
    pub(super) clock: Clock,
    pub(super) timer: Box<dyn ScheduledExecutorService>,
    pub(super) backlog: Arc<Backlog>,
    pub(super) room: Subscribers,
    /// Expires the queued tasks that have a deadline.
    pub(super) watch: OnceLock<Arc<QueueWatch>>,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// When the bucket will be full, if it has ever been used.
    full_at: Option<Moment>,
    /// The tasks that have gone to the executor and have not started.
    reserved: u32,
    pub(super) queue: Queue,
    /// The number of the timer that is set, and the means to cancel it.
    timer: Option<(u64, Option<Canceller>)>,
    timers_made: u64,
}

impl RateLimiter {
    pub(super) fn submit(
        self: &Arc<Self>,
        task: Task,
        pass_on: impl FnOnce(&dyn Executor, Task) -> Result<(), Rejected>,
    ) -> Result<(), Rejected> {
        let executor = self.backlog.executor();
        let (task, is_backed_up) = (executor.capture_context(task), self.backlog.waiting() > 0);
        let mut state = self.state.lock();
        let is_first = state.queue.is_empty() && state.timer.is_none() && !is_backed_up;
        if is_first && self.time_to_token(&state) == Some(Duration::ZERO) {
            state.reserved += 1;
            drop(state);
            let token = Token(Some(Arc::clone(self)));
            let (outer, inner) = gated(task, || token.spend());
            return pass_on(executor, outer).map_err(|refused| inner.unwrap(refused));
        }
        drop(state);
        self.enqueue(task)
    }

    fn enqueue(self: &Arc<Self>, mut task: Task) -> Result<(), Rejected> {
        if task.deadline().is_some() {
            let watch = self.watch.get_or_init(|| match task.watch() {
                Some(underneath) => underneath.new_child(),
                None => QueueWatch::new(Alarms::new(self.clock.clone(), None)),
            });
            task.set_watch(watch);
            task.enter_queue();
        }
        // A worker that joins it runs it once it reaches the executor.
        task.raw().inspect(|raw| raw.announce_queueing());
        let this = Arc::clone(self);
        let (key, queued) = Queued::new(task, move |key| drop(this.remove(key)));
        let hand_back = |queued: Queued| {
            let mut task = queued.into_task();
            task.leave_queue();
            task
        };
        let mut state = self.state.lock();
        if state.queue.len() >= self.capacity {
            drop(state);
            let detail = format!("{} tasks are waiting for the rate limit", self.capacity);
            return Err(
                Rejected::new(hand_back(queued), RejectReason::Saturated).with_detail(detail)
            );
        }
        if queued.task.is_cancelled() {
            drop(state);
            return Ok(());
        }
        state.queue.insert(key, queued);
        drop(state);
        self.set_timer().or_else(|refused| {
            let ours = (self.remove(key)).map(|queued| refused.passed_on(hand_back(queued)));
            drop_refused(refused);
            ours.map_or(Ok(()), Err)
        })
    }

    /// How long until a token can be reserved, or `None` until a task has started.
    fn time_to_token(&self, state: &State) -> Option<Duration> {
        let spare = self.burst.checked_sub(state.reserved + 1)?;
        let to_full = (state.full_at).map_or(Duration::ZERO, |it| it.since(self.clock.moment()));
        Some(to_full.saturating_sub(self.interval.saturating_mul(spare)))
    }

    fn remove(&self, key: u64) -> Option<Queued> {
        let mut state = self.state.lock();
        let queued = state.queue.remove(&key);
        cancel_unneeded_timer(state);
        self.room.wake_all();
        queued
    }

    /// Sets the timer, if that is needed. Dropping a refusal drops the queued tasks.
    fn set_timer(self: &Arc<Self>) -> Result<(), Rejected> {
        let mut state = self.state.lock();
        let is_needed = state.timer.is_none() && !state.queue.is_empty();
        let Some(delay) = is_needed.then(|| self.time_to_token(&state)).flatten() else {
            return Ok(());
        };
        state.timers_made += 1;
        let number = state.timers_made;
        state.timer = Some((number, None));
        drop(state);
        let timer = Timer(Some(Arc::clone(self)), number);
        let canceller = self.timer.schedule(delay, || timer.fire())?.canceller();
        let mut state = self.state.lock();
        if let Some(timer) = state.timer.as_mut().filter(|it| it.0 == number) {
            timer.1 = Some(canceller);
            // The last task may have left while the timer could not be cancelled.
            cancel_unneeded_timer(state);
        }
        Ok(())
    }

    /// Takes the oldest task if timer `number` is set and `may_go`. Otherwise that timer is over.
    fn pop(&self, number: u64, may_go: impl FnOnce(&mut State) -> bool) -> Option<Task> {
        let mut state = self.state.lock();
        state.timer.as_ref().filter(|timer| timer.0 == number)?;
        if state.queue.is_empty() || !may_go(&mut state) {
            let _dropped_after_the_lock = state.timer.take();
            drop(state);
            return None;
        }
        let (_, oldest) = state.queue.pop_first()?;
        drop(state);
        self.room.wake_all();
        Some(oldest.into_task())
    }
}

/// Cancels the timer if the queue is empty, since a scheduler that is shut down would wait for it.
fn cancel_unneeded_timer(mut state: MutexGuard<'_, State>) {
    let is_unneeded = state.queue.is_empty();
    let timer = (state.timer).take_if(|(_, canceller)| is_unneeded && canceller.is_some());
    drop(state);
    if let Some((_, Some(canceller))) = timer {
        canceller.cancel();
    }
}

/// Releases queued tasks when it fires. Dropped instead, it drops them, since nothing else would.
struct Timer(Option<Arc<RateLimiter>>, u64);

impl Timer {
    fn fire(mut self) {
        let Some(limiter) = self.0.take() else { return };
        // At most a burst at a time, so that other timers get their turn.
        let mut left = limiter.burst;
        let mut reserve = |state: &mut State| {
            let may_go = left > 0 && limiter.time_to_token(state) == Some(Duration::ZERO);
            left -= u32::from(may_go);
            state.reserved += u32::from(may_go);
            may_go
        };
        while let Some(task) = limiter.pop(self.1, &mut reserve) {
            let token = Token(Some(Arc::clone(&limiter)));
            limiter.backlog.push(gated(task, || token.spend()).0);
        }
        limiter.set_timer().unwrap_or_else(drop_refused);
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        let Some(limiter) = self.0.take() else { return };
        let refusal = take_refusal();
        while let Some(task) = limiter.pop(self.1, |_| true) {
            match refusal {
                Some(reason) => drop_refused(Rejected::new(task, reason)),
                None => drop(task),
            }
        }
    }
}

/// A reserved token. It goes back if its task is dropped unrun.
struct Token(Option<Arc<RateLimiter>>);

impl Token {
    fn spend(mut self) -> bool {
        self.end(true);
        true
    }

    fn end(&mut self, is_spent: bool) {
        let Some(limiter) = self.0.take() else { return };
        let mut state = limiter.state.lock();
        state.reserved -= 1;
        if is_spent {
            let now = limiter.clock.moment();
            state.full_at = Some(
                state
                    .full_at
                    .map_or(now, |it| it.max(now))
                    .after(limiter.interval),
            );
        }
        drop(state);
        limiter.set_timer().unwrap_or_else(drop_refused);
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.end(false);
    }
}
