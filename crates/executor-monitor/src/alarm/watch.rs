//! Deciding, from one reading of a pool after another, which alarms fire and which are announced.

use super::{Alarm, AlarmKind};
use crate::Snapshot;
use crate::probe::Run;
use executor_core::runtime::Moment;
use std::time::{Duration, SystemTime};

/// One pool's alarms, and what they need of the last reading.
#[derive(Default)]
pub(crate) struct Watch {
    rejected: u64,
    started: u64,
    /// Changes whenever a task, or a turn of a virtual thread, ends.
    progress: (u64, u64),
    /// Since when tasks have been queued with no progress.
    stuck_since: Option<Moment>,
    bells: [Bell; AlarmKind::ALL.len()],
}

#[derive(Default)]
struct Bell {
    firing: Option<Alarm>,
    /// When the last notice that it fires went out.
    rung: Option<Moment>,
    /// Whether that was during this spell, so that a recovery is owed.
    is_announced: bool,
}

impl Watch {
    /// Rejections before the registration are no news.
    pub(crate) fn new(rejected: u64) -> Self {
        Self {
            rejected,
            ..Self::default()
        }
    }

    pub(crate) fn firing(&self) -> Vec<Alarm> {
        self.bells
            .iter()
            .filter_map(|bell| bell.firing.clone())
            .collect()
    }

    /// Returns the notices to send. `wait` and `run` are the longest since the last call.
    pub(crate) fn check(
        &mut self,
        now: Moment,
        pool: &Snapshot,
        wait: Duration,
        run: &Run,
    ) -> Vec<Alarm> {
        let silence = pool.settings.alarms.silence.unwrap_or_default();
        let progress = (pool.stats.completed, pool.run_time.count());
        self.stuck_since = match pool.stats.queued {
            0 => None,
            _ => self
                .stuck_since
                .filter(|_| progress == self.progress)
                .or(Some(now)),
        };
        let mut notices = Vec::new();
        for kind in AlarmKind::ALL {
            let firing = self
                .trouble(kind, now, pool, wait, run)
                .map(|message| Alarm {
                    pool: pool.name.clone(),
                    kind,
                    is_recovery: false,
                    message,
                    task: run.name.clone().filter(|_| kind == AlarmKind::RunTime),
                    time: SystemTime::now(),
                });
            let bell = &mut self.bells[kind as usize];
            notices.extend(match firing {
                Some(alarm) => bell.ring(alarm, now, silence),
                None => bell.stop("recovered"),
            });
        }
        (self.rejected, self.started) = (pool.stats.rejected, pool.queue_wait.count());
        self.progress = progress;
        notices
    }

    /// Returns the recoveries that are owed.
    pub(crate) fn end(&mut self) -> Vec<Alarm> {
        let bells = self.bells.iter_mut();
        bells
            .filter_map(|bell| bell.stop("the pool has left the monitor"))
            .collect()
    }

    /// What is wrong, if this alarm's threshold is reached.
    fn trouble(
        &self,
        kind: AlarmKind,
        now: Moment,
        pool: &Snapshot,
        wait: Duration,
        run: &Run,
    ) -> Option<String> {
        let (limits, stats) = (&pool.settings.alarms, &pool.stats);
        match kind {
            AlarmKind::Activity => (pool.activity? >= limits.activity?).then(|| {
                format!(
                    "{} of the threads are busy ({})",
                    percent(pool.activity),
                    stats.active
                )
            }),
            AlarmKind::QueueFill => (pool.queue_fill? >= limits.queue_fill?)
                .then(|| format!("the queue is {} full", percent(pool.queue_fill))),
            AlarmKind::Rejections => {
                let count = stats.rejected.saturating_sub(self.rejected);
                (count >= limits.rejections?)
                    .then(|| format!("{} rejected since the last check", tasks(count)))
            }
            AlarmKind::QueueWait => {
                let limit = limits.queue_wait.filter(|&limit| limit != Duration::MAX)?;
                // A wait is known only when it ends, and a queue that stands still has not recovered.
                if stats.queued > 0 && pool.queue_wait.count() == self.started && wait < limit {
                    return Some(self.bells[kind as usize].firing.as_ref()?.message.clone());
                }
                (wait >= limit).then(|| format!("a task waited for {wait:.1?}"))
            }
            AlarmKind::RunTime => (run.length >= limits.run_time?).then(|| match &run.name {
                Some(name) => format!("task {name:?} has run for {:.1?}", run.length),
                None => format!("a task has run for {:.1?}", run.length),
            }),
            AlarmKind::Stall => {
                let stuck = now.since(self.stuck_since?);
                let queued = tasks(stats.queued as u64);
                (stuck >= limits.stall?)
                    .then(|| format!("{queued} queued, and none has finished for {stuck:.1?}"))
            }
        }
    }
}

impl Bell {
    fn ring(&mut self, alarm: Alarm, now: Moment, silence: Duration) -> Option<Alarm> {
        self.firing = Some(alarm);
        if self.rung.is_some_and(|rung| now.since(rung) < silence) {
            return None;
        }
        (self.rung, self.is_announced) = (Some(now), true);
        self.firing.clone()
    }

    fn stop(&mut self, message: &str) -> Option<Alarm> {
        let last = self.firing.take()?;
        std::mem::take(&mut self.is_announced).then(|| Alarm {
            is_recovery: true,
            message: message.to_owned(),
            time: SystemTime::now(),
            ..last
        })
    }
}

fn percent(share: Option<f64>) -> String {
    format!("{:.0}%", 100.0 * share.unwrap_or_default())
}

fn tasks(count: u64) -> String {
    format!("{count} task{}", if count == 1 { "" } else { "s" })
}
