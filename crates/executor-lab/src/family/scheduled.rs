//! Scenarios for `ScheduledThreadPoolExecutor`.

use super::Family;
use crate::observation::{Observation, join, list};
use crate::rig::{Gate, Id, Rig, Workers, fail};
use crate::words::Words;
use anyhow::{Result, bail};
use executor_scheduled::{ScheduledThreadPoolExecutor, prelude::*};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(1);

/// Each tick is settled on its own, so many more than this in one step would look like a hang.
const MAX_ADVANCE: u32 = 100_000;

const STEPS: &str = "schedule, fixed-rate, fixed-delay, advance";

pub(super) struct Scheduled {
    rig: Rig<ScheduledThreadPoolExecutor>,
    now: u64,
    runs: Arc<Mutex<Runs>>,
    /// With several threads, the order in which runs begin is a race.
    shows_order: bool,
}

#[derive(Default)]
struct Runs {
    counts: BTreeMap<Id, u32>,
    begun_in_this_step: Vec<Id>,
}

enum Timing {
    Once,
    FixedRate(Duration),
    FixedDelay(Duration),
}

#[derive(Clone, Copy)]
enum Body {
    Instant,
    FailsOnRun(u32),
    Gated,
}

impl Scheduled {
    pub(super) fn start(settings: &mut Words<'_>) -> Result<Self> {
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
            now: 0,
            runs: Arc::default(),
            shows_order: threads == 1,
        })
    }

    fn perform(&mut self, verb: &str, words: &mut Words<'_>) -> Result<String> {
        match verb {
            "schedule" => self.schedule(Timing::Once, words),
            "fixed-rate" => self.schedule(Timing::FixedRate(ticks(words, "every")?), words),
            "fixed-delay" => self.schedule(Timing::FixedDelay(ticks(words, "every")?), words),
            "advance" => {
                for _ in 0..words
                    .word("the number of ticks")?
                    .number_up_to(MAX_ADVANCE)?
                {
                    self.now += 1;
                    self.rig.workers.clock().advance(TICK);
                    self.rig.workers.settle()?;
                }
                Ok("ok".into())
            }
            "shutdown-now" => {
                let mut returned = self.rig.shutdown_now()?;
                returned.sort_unstable();
                Ok(join(["ok", &list("returned", returned)], " "))
            }
            _ => self.rig.perform(verb, words, STEPS),
        }
    }

    fn schedule(&mut self, timing: Timing, words: &mut Words<'_>) -> Result<String> {
        let id = self.rig.tasks.add(words)?;
        let after = ticks(words, "after")?;
        let run = self.runner(id, Body::read(words)?);
        let scheduler = self.rig.executor();
        let scheduled = match timing {
            Timing::Once => scheduler.schedule(after, run),
            Timing::FixedRate(every) => scheduler.schedule_at_fixed_rate(after, every, run),
            Timing::FixedDelay(every) => scheduler.schedule_with_fixed_delay(after, every, run),
        };
        match scheduled {
            Ok(future) => {
                self.rig.tasks.set_future(id, future.into());
                Ok("accepted".into())
            }
            Err(rejected) => self.rig.tasks.reject(id, rejected),
        }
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
        }
    }
}

impl Family for Scheduled {
    fn step(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Observation> {
        let outcome = self.perform(verb, words)?;
        let Rig { workers, tasks, .. } = &self.rig;
        workers.settle()?;
        let mut runs = self.runs.lock();
        let order = mem::take(&mut runs.begun_in_this_step);
        let counts = runs.counts.iter().map(|(id, n)| format!("{id}:{n}"));
        Ok(Observation::new(outcome)
            .section([
                self.rig.state().into(),
                format!("now={}", self.now),
                format!("queued={}", self.rig.executor().stats().queued),
            ])
            .section([
                list("order", order.iter().filter(|_| self.shows_order)),
                list("runs", counts),
                list("busy", workers.busy()),
                list("interrupted", workers.interrupted()),
            ])
            .section(tasks.fates()))
    }
}

impl Runs {
    /// Returns which run of the task this is, counted from 1.
    fn begin(&mut self, id: Id) -> u32 {
        self.begun_in_this_step.push(id);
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

fn ticks(words: &mut Words<'_>, key: &'static str) -> Result<Duration> {
    Ok(TICK * words.setting(key)?.number()?)
}
