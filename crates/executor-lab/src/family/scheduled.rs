//! Scenarios for `ScheduledThreadPoolExecutor`.

use super::{Family, Kind, SHARED_STEPS};
use crate::observation::{join, list};
use crate::rig::{Fate, Future, Gate, Id, Rig, Workers, fail};
use crate::snapshot::{Activity, Place, Run, SchedulerSnapshot, Snapshot, Tick, Timer, Timing};
use crate::words::Words;
use anyhow::{Result, bail};
use executor_scheduled::{ScheduledThreadPoolExecutor, prelude::*};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(1);

/// Each tick is settled on its own, so many more than this in one step would look like a hang.
const MAX_ADVANCE: u32 = 100_000;

pub(super) const KIND: Kind = Kind {
    name: "scheduled",
    defaults: "core=1 remove-on-cancel=yes delayed-after-shutdown=yes periodic-after-shutdown=no",
    steps: &[STEPS, SHARED_STEPS],
    start: |settings| Ok(Box::new(Scheduled::start(settings)?)),
};

#[rustfmt::skip]
const STEPS: &[(&str, &str)] = &[
    ("schedule ID after=D [gated]", "Run once; if gated, until finished"),
    ("fixed-rate ID after=D every=P [gated]", "Repeat, counting from each deadline"),
    ("fixed-delay ID after=D every=P [gated]", "Repeat, counting from each run's end"),
    ("advance N", "Move the clock by N ticks"),
];

struct Scheduled {
    rig: Rig<ScheduledThreadPoolExecutor>,
    plans: BTreeMap<Id, Plan>,
    runs: Arc<Mutex<Runs>>,
}

/// What a step asked of a timer that was accepted.
struct Plan {
    timing: Timing,
    first_due: Tick,
    body: Body,
}

#[derive(Default)]
struct Runs {
    now: Tick,
    counts: BTreeMap<Id, u32>,
    last_ends: BTreeMap<Id, Tick>,
    begun_in_this_step: Vec<Run>,
}

#[derive(Clone, Copy)]
enum Body {
    Instant,
    FailsOnRun(u32),
    Gated,
}

impl Scheduled {
    fn start(settings: &mut Words<'_>) -> Result<Self> {
        let workers = Workers::new();
        let threads = settings.setting("core")?.size()?;
        let mut option = |key| settings.setting(key)?.yes_or_no();
        let scheduler = ScheduledThreadPoolExecutor::builder()
            .threads(threads)
            .remove_on_cancel(option("remove-on-cancel")?)
            .run_delayed_after_shutdown(option("delayed-after-shutdown")?)
            .run_periodic_after_shutdown(option("periodic-after-shutdown")?)
            .clock(workers.clock().clone())
            .thread_factory(workers.factory())
            .build()?;
        Ok(Self {
            rig: Rig::new(scheduler, workers),
            plans: BTreeMap::new(),
            runs: Arc::default(),
        })
    }

    fn schedule(&mut self, timing: Timing, words: &mut Words<'_>) -> Result<String> {
        let id = self.rig.tasks.add(words)?;
        let after = words.setting("after")?.number()?;
        let body = Body::read(words)?;
        let (scheduler, delay, run) = (self.rig.executor(), TICK * after, self.runner(id, body));
        let scheduled = match timing {
            Timing::Once => scheduler.schedule(delay, run),
            Timing::FixedRate(every) => scheduler.schedule_at_fixed_rate(delay, TICK * every, run),
            Timing::FixedDelay(every) => {
                scheduler.schedule_with_fixed_delay(delay, TICK * every, run)
            }
        };
        match scheduled {
            Ok(future) => {
                self.rig.tasks.set_future(id, Future::Timer(future));
                let first_due = self.runs.lock().now + Tick::from(after);
                self.plans.insert(
                    id,
                    Plan {
                        timing,
                        first_due,
                        body,
                    },
                );
                Ok("accepted".into())
            }
            Err(rejected) => self.rig.tasks.reject(id, rejected),
        }
    }

    fn advance(&self, ticks: u32) -> Result<String> {
        for _ in 0..ticks {
            self.runs.lock().now += 1;
            self.rig.workers.clock().advance(TICK);
            self.rig.workers.settle()?;
        }
        Ok("ok".into())
    }

    /// A handle tells only how long is left, and says 0 for a timer that is due, running or over.
    fn place(&self, id: Id, now: Tick, activity: &Activity) -> Result<Place> {
        let left = self.rig.tasks.future(id)?.delay().as_nanos() / TICK.as_nanos();
        let is_waiting = activity.has(id, Fate::Pending)
            && !activity.busy.contains(&id)
            && !activity.returned.contains(&id);
        Ok(match left {
            0 if is_waiting => Place::Overdue,
            0 => Place::Elsewhere,
            _ => Place::DueAt(now + Tick::try_from(left)?),
        })
    }

    fn runner(&self, id: Id, body: Body) -> impl Fn() + use<> {
        let (runs, workers) = (Arc::clone(&self.runs), self.rig.workers.clone());
        move || {
            let run = runs.lock().begin(id);
            match body {
                Body::Gated => workers.hold(id, Gate::Interruptible),
                Body::FailsOnRun(failing) if run == failing => fail(),
                Body::FailsOnRun(_) | Body::Instant => {}
            }
            runs.lock().end(id);
        }
    }
}

impl Family for Scheduled {
    fn perform(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Option<String>> {
        self.runs.lock().begun_in_this_step.clear();
        let mut every = || words.setting("every")?.number();
        Ok(Some(match verb {
            "schedule" => self.schedule(Timing::Once, words)?,
            "fixed-rate" => self.schedule(Timing::FixedRate(every()?), words)?,
            "fixed-delay" => self.schedule(Timing::FixedDelay(every()?), words)?,
            "advance" => self.advance(
                words
                    .word("the number of ticks")?
                    .number_up_to(MAX_ADVANCE)?,
            )?,
            "shutdown-now" => {
                let mut returned = self.rig.shutdown_now()?;
                returned.sort_unstable();
                join(["ok", &list("returned", returned)], " ")
            }
            _ => return self.rig.perform(verb, words),
        }))
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let activity = self.rig.activity()?;
        let runs = self.runs.lock();
        let timers = self.plans.iter().map(|(&id, plan)| {
            Ok(Timer {
                id,
                timing: plan.timing,
                first_due: plan.first_due,
                is_gated: matches!(plan.body, Body::Gated),
                runs: runs.counts.get(&id).copied().unwrap_or(0),
                last_end: runs.last_ends.get(&id).copied(),
                place: self.place(id, runs.now, &activity)?,
            })
        });
        Ok(Snapshot::Scheduler(SchedulerSnapshot {
            timers: timers.collect::<Result<_>>()?,
            activity,
            now: runs.now,
            begun: runs.begun_in_this_step.clone(),
            threads: self.rig.executor().threads(),
            removes_on_cancel: self.rig.executor().removes_on_cancel(),
        }))
    }
}

impl Runs {
    fn end(&mut self, id: Id) {
        self.last_ends.insert(id, self.now);
    }

    /// Returns which run of the task this is, counted from 1.
    fn begin(&mut self, id: Id) -> u32 {
        self.begun_in_this_step.push(Run { id, tick: self.now });
        let count = self.counts.entry(id).or_default();
        *count += 1;
        *count
    }
}

impl Body {
    fn read(words: &mut Words<'_>) -> Result<Self> {
        let failing = words.option("fail-on").map(|run| run.number());
        Ok(match (words.flag("gated"), failing.transpose()?) {
            (true, Some(_)) => bail!("a task can have `gated` or `fail-on=`, but not both"),
            (_, Some(0)) => bail!("runs count from 1, so `fail-on=0` would never fail"),
            (true, None) => Self::Gated,
            (false, Some(run)) => Self::FailsOnRun(run),
            (false, None) => Self::Instant,
        })
    }
}
