//! The timer that samples a self-sizing pool, and gives it the size that hill climbing asks for.

use super::registration::Registration;
use crate::Settings;
use crate::sizing::{HillClimbing, PERIOD, Sample};
use executor_core::runtime::{Moment, contain, log_event};
use executor_core::{Canceller, ScheduledExecutorExt};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

/// Starts the timer, unless the monitor is being dropped.
pub(super) fn start(pool: &Arc<Registration>, bounds: RangeInclusive<usize>) -> Option<Canceller> {
    let (mut search, mut last) = (HillClimbing::new(bounds.clone()), Reading::of(pool));
    let weak = Arc::downgrade(pool);
    let step = move || {
        let Some(pool) = weak.upgrade() else { return };
        let now = Reading::of(&pool);
        let (size, wanted) = (now.size, search.step(now.size, now.since(&last)));
        last = now;
        if wanted != size {
            contain(|| resize(&pool, &bounds, size, wanted));
        }
    };
    let timer = (pool.context.timers).schedule_with_fixed_delay(PERIOD, PERIOD, step);
    Some(timer.ok()?.canceller())
}

fn resize(pool: &Registration, bounds: &RangeInclusive<usize>, old: usize, new: usize) {
    let _changing = pool.context.change_lock.lock();
    // A change may have cancelled this timer while it waited for the lock.
    let is_current = pool.settings().sizing_bounds().as_ref() == Some(bounds);
    let change = Settings::new().core_threads(new).max_threads(new);
    if is_current && pool.target.apply(&change).is_ok() {
        let (pool, source) = (pool.name.as_str(), "self_sizing");
        log_event!(
            debug,
            pool,
            source,
            "settings changed: threads: {old} -> {new}"
        );
    }
}

/// The counts of a pool at one moment.
struct Reading {
    at: Moment,
    size: usize,
    active: usize,
    queued: usize,
    rejected: u64,
    finished: u64,
    run_time: Duration,
}

impl Reading {
    fn of(registration: &Registration) -> Self {
        let pool = registration.snapshot();
        Self {
            at: registration.context.clock.moment(),
            size: pool.settings.max_threads.unwrap_or_default(),
            active: pool.stats.active,
            queued: pool.stats.queued,
            rejected: pool.stats.rejected,
            finished: pool.run_time.count(),
            run_time: pool.run_time.sum(),
        }
    }

    fn since(&self, last: &Self) -> Sample {
        Sample {
            length: self.at.since(last.at),
            finished: self.finished.saturating_sub(last.finished),
            run_time: self.run_time.saturating_sub(last.run_time),
            active: self.active,
            // A pool with no queue has no backlog to show, only busy threads and rejections.
            has_backlog: self.queued > 0
                || self.active >= self.size
                || self.rejected > last.rejected,
        }
    }
}
