//! Self-sizing: a timer that shows a [`Climber`] the pool, and does what it says.

mod climber;
#[cfg(test)]
mod tests;
mod window;

use crate::Settings;
use crate::pool::{Entry, tuning};
use climber::Climber;
use executor_core::runtime::{Moment, contain};
use executor_core::{Canceller, ScheduledExecutorExt};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;
use window::Tick;

const PERIOD: Duration = Duration::from_millis(50);

/// A pool sizes itself for as long as this lives.
pub(crate) struct Sizer {
    bounds: RangeInclusive<usize>,
    timer: Canceller,
}

impl Sizer {
    /// `None` if the monitor is being dropped.
    pub(crate) fn start(entry: &Arc<Entry>, bounds: RangeInclusive<usize>) -> Option<Self> {
        let (mut climber, mut last) = (Climber::new(bounds.clone()), Reading::of(entry));
        let (weak, own_bounds) = (Arc::downgrade(entry), bounds.clone());
        let look = move || {
            let Some(entry) = weak.upgrade() else { return };
            let now = Reading::of(&entry);
            let (size, wanted) = (now.size, climber.step(now.size, now.since(&last)));
            last = now;
            if wanted != size {
                contain(|| resize(&entry, &own_bounds, size, wanted));
            }
        };
        let timer = entry
            .common
            .timers
            .schedule_with_fixed_delay(PERIOD, PERIOD, look)
            .ok()?;
        let timer = timer.canceller();
        Some(Self { bounds, timer })
    }

    pub(crate) fn bounds(&self) -> RangeInclusive<usize> {
        self.bounds.clone()
    }
}

impl Drop for Sizer {
    fn drop(&mut self) {
        self.timer.cancel();
    }
}

fn resize(entry: &Entry, bounds: &RangeInclusive<usize>, old: usize, new: usize) {
    let _changing = entry.common.changing.lock();
    // A change may have ended this sizer while it waited for its turn.
    let is_in_charge = entry.settings().sizing_bounds().as_ref() == Some(bounds);
    let change = Settings::new().core_threads(new).max_threads(new);
    if is_in_charge && tuning::apply(&entry.target, &change).is_ok() {
        let (pool, source) = (entry.name.as_str(), "self_sizing");
        tracing::debug!(pool, source, "settings changed: threads: {old} -> {new}");
    }
}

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
    fn of(entry: &Entry) -> Self {
        let pool = entry.snapshot();
        Self {
            at: entry.common.clock.moment(),
            size: pool.settings.max_threads.unwrap_or_default(),
            active: pool.stats.active,
            queued: pool.stats.queued,
            rejected: pool.stats.rejected,
            finished: pool.run_time.count(),
            run_time: pool.run_time.sum(),
        }
    }

    fn since(&self, last: &Self) -> Tick {
        Tick {
            length: self.at.since(last.at),
            finished: self.finished.saturating_sub(last.finished),
            run_time: self.run_time.saturating_sub(last.run_time),
            active: self.active,
            // A pool with no queue has no backlog to show, only busy threads and rejections.
            is_pressed: self.queued > 0
                || self.active >= self.size
                || self.rejected > last.rejected,
        }
    }
}
