//! Deciding, from one reading of a pool after another, which alarms fire and which are announced.

use super::{Alarm, AlarmKind};
use crate::Snapshot;
use crate::timing::Run;
use executor_core::runtime::Moment;
use std::time::{Duration, SystemTime};

/// One pool's alarms, and what they need of the last reading.
#[derive(Default)]
pub(crate) struct AlarmStates {
    rejected: u64,
    started: u64,
    /// Changes whenever a task, or a turn of a virtual thread, ends.
    progress: (u64, u64),
    /// Since when tasks have been queued with no progress.
    stuck_since: Option<Moment>,
    states: [AlarmState; AlarmKind::ALL.len()],
}

/// One alarm of one pool.
#[derive(Default)]
struct AlarmState {
    firing: Option<Alarm>,
    /// When the last notice that it fires went out.
    notified_at: Option<Moment>,
    /// Whether that was since it last began to fire, so that a notice of recovery is owed.
    is_announced: bool,
}

/// What a check has found out about one alarm.
pub(crate) struct Transition {
    pub(crate) alarm: Alarm,
    /// Whether it has begun or ended. Otherwise this is a reminder.
    pub(crate) is_new: bool,
    /// Whether the `silence` holds the notice back.
    pub(crate) is_silenced: bool,
}

impl AlarmStates {
    /// Rejections from before the registration raise no alarm.
    pub(crate) fn new(rejected: u64) -> Self {
        Self {
            rejected,
            ..Self::default()
        }
    }

    pub(crate) fn firing(&self) -> Vec<Alarm> {
        self.states
            .iter()
            .filter_map(|state| state.firing.clone())
            .collect()
    }

    /// Compares the pool with its thresholds. `wait` and `run` are the longest since the last call.
    pub(crate) fn check(
        &mut self,
        now: Moment,
        pool: &Snapshot,
        wait: Duration,
        run: &Run,
    ) -> Vec<Transition> {
        let silence = pool.settings.alarms.silence.unwrap_or_default();
        let progress = (pool.stats.completed, pool.run_time.count());
        self.stuck_since = match pool.stats.queued {
            0 => None,
            _ => self
                .stuck_since
                .filter(|_| progress == self.progress)
                .or(Some(now)),
        };
        let mut transitions = Vec::new();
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
            let state = &mut self.states[kind as usize];
            transitions.extend(match firing {
                Some(alarm) => state.fire(alarm, now, silence),
                None => state.recover("recovered"),
            });
        }
        (self.rejected, self.started) = (pool.stats.rejected, pool.queue_wait.count());
        self.progress = progress;
        transitions
    }

    /// Ends the alarms of a pool that has left.
    pub(crate) fn end(&mut self) -> Vec<Transition> {
        let states = self.states.iter_mut();
        states
            .filter_map(|state| state.recover("the pool has left the monitor"))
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
                    return Some(self.states[kind as usize].firing.as_ref()?.message.clone());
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

impl AlarmState {
    fn fire(&mut self, alarm: Alarm, now: Moment, silence: Duration) -> Option<Transition> {
        let is_new = self.firing.replace(alarm.clone()).is_none();
        let is_silenced = self.notified_at.is_some_and(|it| now.since(it) < silence);
        if !is_silenced {
            (self.notified_at, self.is_announced) = (Some(now), true);
        }
        (is_new || !is_silenced).then_some(Transition {
            alarm,
            is_new,
            is_silenced,
        })
    }

    fn recover(&mut self, message: &str) -> Option<Transition> {
        let last = self.firing.take()?;
        Some(Transition {
            alarm: Alarm {
                is_recovery: true,
                message: message.to_owned(),
                time: SystemTime::now(),
                ..last
            },
            is_new: true,
            is_silenced: !std::mem::take(&mut self.is_announced),
        })
    }
}

fn percent(share: Option<f64>) -> String {
    format!("{:.0}%", 100.0 * share.unwrap_or_default())
}

fn tasks(count: u64) -> String {
    format!("{count} task{}", if count == 1 { "" } else { "s" })
}
