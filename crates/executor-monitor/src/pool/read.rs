//! Reading a pool: its counts, and the tasks that it has now.

use super::registration::Registration;
use super::target::Target;
use crate::{QueuedTask, RunningTask, Snapshot, TaskDump};
use executor_core::runtime::Observer;
use std::cmp::Reverse;

impl Registration {
    pub(crate) fn snapshot(&self) -> Snapshot {
        let (service, settings) = (self.target.service(), self.settings());
        let mut stats = service.stats();
        let (mut steals, mut pending_timers, mut against_capacity) = (None, None, stats.queued);
        match &self.target {
            Target::Scheduler(pool) => {
                let (due, pending) = pool.due_and_pending();
                (stats.queued, pending_timers) = (due, Some(pending));
            }
            Target::ForkJoin(pool) => {
                steals = Some(pool.steal_count());
                against_capacity = pool.queued_submission_count();
            }
            _ => {}
        }
        let most_threads = settings.sizing_bounds().map(|bounds| *bounds.end());
        let (queue_wait, run_time) = self.timer.histograms();
        let running = self.timer.running().into_iter().map(|run| run.length);
        Snapshot {
            name: self.name.clone(),
            kind: self.target.kind(),
            state: service.run_state(),
            activity: ratio(
                stats.active,
                most_threads
                    .or(settings.max_threads)
                    .or(settings.max_running),
            ),
            queue_fill: ratio(against_capacity, settings.queue_capacity),
            settings,
            stats,
            steals,
            pending_timers,
            queue_wait,
            run_time,
            longest_running: running.max().unwrap_or_default(),
            alarms: self.alarms.lock().firing(),
        }
    }

    pub(crate) fn dump(&self) -> TaskDump {
        let stats = self.snapshot().stats;
        let running = self.timer.running().into_iter().map(|run| RunningTask {
            name: run.name,
            worker: run.worker.to_string(),
            age: run.length,
        });
        let mut running = Vec::from_iter(running);
        running.sort_by_key(|task| Reverse(task.age));
        let oldest = self.target.oldest_queued(self.timer.now());
        TaskDump {
            pool: self.name.clone(),
            unlisted: (stats.active.saturating_sub(running.len())).min(self.most_untimed),
            running,
            queued: stats.queued,
            oldest_queued: oldest.map(|(task, age)| QueuedTask {
                name: task.name().map(str::to_owned),
                age,
            }),
        }
    }
}

fn ratio(part: usize, whole: Option<usize>) -> Option<f64> {
    let whole = whole.filter(|whole| (1..usize::MAX).contains(whole))?;
    Some(part as f64 / whole as f64)
}
