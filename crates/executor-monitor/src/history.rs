//! The last half hour of one pool, so that a page that is opened after a spike can show it.

use crate::{Histogram, Snapshot};
use executor_core::Stats;
use executor_core::runtime::Moment;
use std::collections::VecDeque;
use std::time::Duration;

/// Checks that come sooner than this after a point add none. Then there is about one a second.
const SHORTEST_STEP: Duration = Duration::from_millis(950);
const MOST_POINTS: usize = 1800;
/// The figures that are called recent cover about this long, or one step if that is longer.
const RECENT: Duration = Duration::from_secs(10);

/// How to get a series's value from a step and the reading at its end.
type Read = fn(&Step, &Snapshot) -> Option<f64>;

/// The name of each series of a [`Point`], in their order.
pub(crate) const SERIES: [(&str, Read); 11] = [
    ("active", |_, now| Some(now.stats.active as f64)),
    ("pool_size", |_, now| Some(now.stats.pool_size as f64)),
    ("queued", |_, now| Some(now.stats.queued as f64)),
    ("completed_per_second", |step, _| {
        step.rate(|it| it.completed)
    }),
    ("rejected_per_second", |step, _| step.rate(|it| it.rejected)),
    ("expired_per_second", |step, _| step.rate(|it| it.expired)),
    ("shed_per_second", |step, _| step.rate(|it| it.shed)),
    ("wait_p50", |step, _| quantile(&step.queue_wait, 0.5)),
    ("wait_p95", |step, _| quantile(&step.queue_wait, 0.95)),
    ("run_p50", |step, _| quantile(&step.run_time, 0.5)),
    ("run_p95", |step, _| quantile(&step.run_time, 0.95)),
];

#[derive(Default)]
pub(crate) struct History {
    /// Oldest first.
    points: VecDeque<Point>,
    /// The readings of the last [`RECENT`], oldest first.
    readings: VecDeque<Reading>,
}

/// The values of the [`SERIES`] at one check.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(crate) at: Moment,
    /// NaN is a value that is not known, such as the wait when no task has started.
    pub(crate) values: [f32; SERIES.len()],
}

struct Reading {
    at: Moment,
    stats: Stats,
    queue_wait: Histogram,
    run_time: Histogram,
}

/// What happened between two readings.
pub(crate) struct Step {
    pub(crate) end: Moment,
    pub(crate) length: Duration,
    stats: [Stats; 2],
    pub(crate) queue_wait: Histogram,
    pub(crate) run_time: Histogram,
}

impl History {
    pub(crate) fn add(&mut self, at: Moment, pool: &Snapshot) {
        let last = self.readings.back();
        if last.is_some_and(|last| at.since(last.at) < SHORTEST_STEP) {
            return;
        }
        let now = Reading {
            at,
            stats: pool.stats.clone(),
            queue_wait: pool.queue_wait.clone(),
            run_time: pool.run_time.clone(),
        };
        let step = Step::between(last.unwrap_or(&now), &now);
        let values = SERIES.map(|(_, read)| read(&step, pool).map_or(f32::NAN, |it| it as f32));
        if self.points.len() == MOST_POINTS {
            self.points.pop_front();
        }
        self.points.push_back(Point { at, values });
        self.readings.push_back(now);
        while self.readings.len() > 2 && at.since(self.readings[1].at) >= RECENT {
            self.readings.pop_front();
        }
    }

    /// The points that are at most `age` old, oldest first.
    pub(crate) fn points(&self, now: Moment, age: Duration) -> Vec<Point> {
        let points = self.points.iter().copied();
        points.filter(|point| now.since(point.at) <= age).collect()
    }

    /// What has happened recently, once there are two readings.
    pub(crate) fn recent(&self) -> Option<Step> {
        let step = Step::between(self.readings.front()?, self.readings.back()?);
        (!step.length.is_zero()).then_some(step)
    }
}

impl Step {
    fn between(start: &Reading, end: &Reading) -> Self {
        Self {
            end: end.at,
            length: end.at.since(start.at),
            stats: [start.stats.clone(), end.stats.clone()],
            queue_wait: end.queue_wait.since(&start.queue_wait),
            run_time: end.run_time.since(&start.run_time),
        }
    }

    /// By how much a counter has risen.
    pub(crate) fn increase(&self, counter: fn(&Stats) -> u64) -> u64 {
        counter(&self.stats[1]).saturating_sub(counter(&self.stats[0]))
    }

    /// The same for each second.
    pub(crate) fn rate(&self, counter: fn(&Stats) -> u64) -> Option<f64> {
        (!self.length.is_zero()).then(|| self.increase(counter) as f64 / self.length.as_secs_f64())
    }
}

/// In seconds.
pub(crate) fn quantile(durations: &Histogram, share: f64) -> Option<f64> {
    Some(durations.estimate_quantile(share)?.as_secs_f64())
}
