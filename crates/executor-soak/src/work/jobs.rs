//! Retries and rate limits: work that a timer hands to the round's executor.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use executor_completable::{CompletableFuture, RetryPolicy, StageError};
use executor_core::{ExecutorExt, RateLimit, TaskError};

use super::{Driver, accepted, assert_has_cause, join_and_await_exit};
use crate::conditions::tasks_may_vanish;
use crate::ledger::{Event, Id, Lease, Output, Token};
use crate::round::poll_until;

/// A job under way, which succeeds at its attempt number `needed`.
struct Retry {
    id: Id,
    future: CompletableFuture<Output>,
    attempts: Arc<AtomicU32>,
    needed: u32,
    allowed: u32,
}

impl Driver<'_> {
    pub(super) fn retry_some(&mut self) {
        let retries: Vec<_> = (0..self.dice.size(32)).map(|_| self.retry()).collect();
        for retry in retries {
            let Retry {
                id,
                needed,
                allowed,
                ..
            } = retry;
            let is_cancelled = self.dice.one_in(8) && retry.future.cancel();
            let outcome = retry.future.join();
            let attempts = retry.attempts.load(Relaxed);
            match outcome {
                Ok(output) => id.saw(Ok(output)),
                Err(StageError::Failed(_)) => {
                    // It also ends with its last error if the next attempt is refused or dropped.
                    let may_end_early = self.site.door.may_have_lost_tasks();
                    let has_ended = attempts == allowed || may_end_early;
                    id.assert(has_ended && attempts < needed, "it gave up early");
                }
                Err(StageError::Rejected(reason)) => assert_has_cause(reason),
                Err(StageError::Cancelled) if is_cancelled || tasks_may_vanish() => {}
                Err(error) => panic!("a retry failed for no cause: {error}"),
            }
            // A future has no `exited`.
            let is_over = || id.has(Event::Returned) == id.has(Event::ResultDropped);
            poll_until(|| id.has(Event::CaptureDropped) && is_over());
        }
    }

    /// The job has a token, and so has each attempt that fails.
    fn retry(&mut self) -> Retry {
        let (needed, allowed) = (self.dice.size(4) as u32, self.dice.size(4) as u32);
        let token = Token::sound(Lease::Loose);
        let (id, mut token, attempts) = (token.id(), Some(token), Arc::new(AtomicU32::new(0)));
        let made = Arc::clone(&attempts);
        let job = move || {
            let attempt = made.fetch_add(1, Relaxed) + 1;
            id.assert(attempt <= needed.min(allowed), "it was tried too often");
            match token.take_if(|_| attempt == needed) {
                Some(token) => Ok(token.run()),
                None => Err((Token::sound(Lease::Firm).run(), "planted").1),
            }
        };
        let delay = self.dice.moment();
        let policy = RetryPolicy::new()
            .attempts(allowed)
            .backoff(delay, 2 * delay);
        let future = policy.run(&self.site.timer, &self.site.door, job);
        Retry {
            id,
            future,
            attempts,
            needed,
            allowed,
        }
    }

    pub(super) fn limit_the_rate(&mut self) {
        let (gap, burst) = (
            Duration::from_micros(self.dice.size(16) as u64),
            self.dice.size(64),
        );
        let limit = RateLimit::new(1, gap).burst(burst as u32);
        let limit = limit.queue_capacity(self.dice.size(256));
        let (door, start) = (&self.site.door, Instant::now());
        let view = (limit.build(self.site.timer.clone(), door.clone())).expect("it is valid");
        let submit = |_| {
            let token = Token::new(Lease::Loose, &mut self.dice);
            let id = token.id();
            accepted(id, view.submit(|| token.run())).map(|handle| (id, handle))
        };
        let handles: Vec<_> = (0..2 * burst + 8).map_while(submit).collect();
        let mut starts = 0_usize;
        for (id, handle) in handles {
            if self.dice.one_in(16) {
                id.cancel_with(|| handle.cancel());
            }
            let result = join_and_await_exit(id, handle);
            if matches!(result, Err(TaskError::Cancelled)) && !id.has(Event::CancelSucceeded) {
                let has_cause = door.may_have_lost_tasks();
                id.assert(has_cause && !id.has(Event::Began), "a rate limit lost it");
            }
            id.saw(result);
            starts += usize::from(id.has(Event::Began));
        }
        let least = gap * starts.saturating_sub(burst) as u32;
        assert!(start.elapsed() >= least, "{starts} tasks started too soon");
    }
}
