//! A task at a fixed rate beside one with a fixed delay, on a `ScheduledThreadPoolExecutor`.
//!
//! Each tick has two parts, and the scheduler comes to rest after every move in them: the clock
//! moves, and the runs whose time is up end.

use super::record::{MAX_TICKS, Record, Sizes, State, Time};
use super::settings::{Pattern, TICK, number_in, with_defaults};
use crate::rig::{Gate, Rig, Workers};
use crate::words::Words;
use anyhow::Result;
use executor_scheduled::{MissedTicks, Periodic, ScheduledThreadPoolExecutor, prelude::*};
use std::ops::ControlFlow;
use std::time::Duration;

const DEFAULTS: &str = "core=2 period=3 missed=burst length=1,8,1x20 ticks=24";

/// One of the two periodic tasks. Its index is its id in the rig.
struct Timer {
    name: &'static str,
    periodic: Periodic,
    /// The row of the run that is due or running.
    run: Option<usize>,
    /// When that run was due, or the next will be.
    due: Time,
    /// How many runs have ended.
    ended: usize,
    runs_until: Option<Time>,
}

pub(super) fn run(given: Words<'_>) -> Result<Record> {
    let settings = with_defaults(given, DEFAULTS)?;
    let mut words = Words::of(&settings);
    let lengths = Pattern::read(words.setting("length")?, 1)?;
    let ticks = number_in(words.setting("ticks")?, 1..=MAX_TICKS)?;
    let mut timers = read_timers(&mut words)?;
    let rig = start(&mut words, &timers)?;
    let mut record = Record::new(
        "Fixed rate beside fixed delay".into(),
        settings.clone(),
        "tick",
    );
    for now in 0..ticks {
        for (id, timer) in (0..).zip(&mut timers) {
            if timer.runs_until == Some(now) {
                timer.end_run(now);
                rig.workers.finish(id)?;
                rig.workers.settle()?;
            }
        }
        let busy = rig.workers.busy();
        for (id, timer) in (0..).zip(&mut timers) {
            if busy.contains(&id) {
                timer
                    .runs_until
                    .get_or_insert(now + lengths.nth(timer.ended));
            }
            timer.note_state(&mut record)?;
        }
        record.add_sample(&rig.executor().stats(), Sizes::default())?;
        rig.workers.clock().advance(TICK);
        rig.workers.settle()?;
    }
    record
        .rows
        .sort_by_key(|row| !row.label.starts_with(timers[0].name));
    Ok(record)
}

fn read_timers(settings: &mut Words<'_>) -> Result<[Timer; 2]> {
    let period = TICK * number_in(settings.setting("period")?, 1..=MAX_TICKS)?;
    let missed = settings.setting("missed")?;
    let rate = Periodic::fixed_rate(period).with_missed_ticks(match missed.text {
        "burst" => MissedTicks::Burst,
        "skip" => MissedTicks::Skip,
        "delay" => MissedTicks::Delay,
        _ => return Err(missed.is_not("burst, skip or delay")),
    });
    let timers = [
        ("fixed rate", rate),
        ("fixed delay", Periodic::fixed_delay(period)),
    ];
    Ok(timers.map(|(name, periodic)| Timer {
        name,
        periodic,
        run: None,
        due: 0,
        ended: 0,
        runs_until: None,
    }))
}

fn start(settings: &mut Words<'_>, timers: &[Timer]) -> Result<Rig<ScheduledThreadPoolExecutor>> {
    let workers = Workers::new();
    let scheduler = ScheduledThreadPoolExecutor::builder()
        .threads(number_in(settings.setting("core")?, 1..=2)? as usize)
        .clock(workers.clock().clone())
        .thread_factory(workers.factory())
        .build()?;
    let rig = Rig::new(scheduler, workers);
    for (id, timer) in (0..).zip(timers) {
        let workers = rig.workers.clone();
        let body = move || {
            workers.hold(id, Gate::Interruptible);
            ControlFlow::<()>::Continue(())
        };
        (rig.executor()).schedule_periodic(Duration::ZERO, timer.periodic.clone(), body)?;
        rig.workers.settle()?;
    }
    Ok(rig)
}

impl Timer {
    /// Once a deadline has passed, a handle no longer tells it. So ask the scheduler's own rule.
    fn end_run(&mut self, now: Time) {
        let due = self.periodic.next_due(TICK * self.due, TICK * now);
        self.due = (due.as_nanos() / TICK.as_nanos()) as Time;
        self.ended += 1;
        (self.run, self.runs_until) = (None, None);
    }

    fn note_state(&mut self, record: &mut Record) -> Result<()> {
        let state = match self.runs_until {
            Some(_) => State::Running,
            None if self.due <= record.now() => State::Late,
            None => return Ok(()),
        };
        let row = match self.run {
            Some(row) => row,
            None => {
                let row = record.add_row(format!("{}, run {}", self.name, self.ended + 1))?;
                record.set_state_since(row, State::Late, self.due);
                *self.run.insert(row)
            }
        };
        record.set_state(row, state);
        Ok(())
    }
}
