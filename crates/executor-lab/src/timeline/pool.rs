//! A stream of tasks from one submitter into a `ThreadPoolExecutor`.
//!
//! Each tick has three parts, and the pool comes to rest after every move in them, so no race
//! decides anything: the clock moves, the tasks whose time is up end, and the new ones arrive.

use super::record::{Event, MAX_ROWS, MAX_TICKS, Record, Sizes, State, Time};
use super::settings::{Pattern, TICK, number_in, with_defaults};
use crate::family::pool::{builder_with, policy};
use crate::rig::{Gate, Id, Rig, Workers, id_of};
use crate::words::Words;
use anyhow::Result;
use executor_pool::{Growth, Task, ThreadPoolExecutor, prelude::*};
use std::collections::BTreeSet;
use std::sync::mpsc::{self, Receiver};

const DEFAULTS: &str = "core=2 max=4 queue=array:2 policy=abort keep-alive=4 core-timeout=no \
                        growth=queue-first tasks=12 every=1 length=6";

struct Run {
    rig: Rig<ThreadPoolExecutor>,
    record: Record,
    /// In order of arrival. A task's index is also that of its row, and its id in the rig.
    tasks: Vec<Planned>,
    /// The task whose `execute` has not returned, and whether that will have accepted it.
    submitting: Option<(usize, Receiver<bool>)>,
}

struct Planned {
    arrival: Time,
    length: Time,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    NotSubmitted,
    Submitted,
    RunsUntil(Time),
    Over,
}

pub(super) fn run(given: Words<'_>) -> Result<Record> {
    let settings = with_defaults(given, DEFAULTS)?;
    let mut words = Words::of(&settings);
    let keep_alive = number_in(words.setting("keep-alive")?, 0..=MAX_TICKS)?;
    let mut run = Run {
        tasks: plan(&mut words)?,
        rig: start(&mut words, keep_alive)?,
        record: Record::new("A thread pool under load".into(), settings.clone(), "tick"),
        submitting: None,
    };
    for number in 1..=run.tasks.len() {
        run.record.add_row(format!("task {number}"))?;
    }
    while run.tasks.iter().any(|it| it.progress != Progress::Over) {
        run.tick()?;
    }
    // Show the idle workers retiring, unless that would take longer than all the work did.
    let end = run.record.now() + keep_alive;
    if keep_alive <= run.record.now() && end <= MAX_TICKS {
        while run.record.now() < end && run.has_workers_to_retire() {
            run.tick()?;
        }
    }
    Ok(run.record)
}

fn plan(settings: &mut Words<'_>) -> Result<Vec<Planned>> {
    let count = number_in(settings.setting("tasks")?, 1..=MAX_ROWS)?;
    let gaps = Pattern::read(settings.setting("every")?, 0)?;
    let lengths = Pattern::read(settings.setting("length")?, 1)?;
    let planned = |index| Planned {
        arrival: (0..index).map(|earlier| gaps.nth(earlier)).sum(),
        length: lengths.nth(index),
        progress: Progress::NotSubmitted,
    };
    Ok((0..count as usize).map(planned).collect())
}

fn start(settings: &mut Words<'_>, keep_alive: Time) -> Result<Rig<ThreadPoolExecutor>> {
    let (workers, growth) = (Workers::new(), settings.setting("growth")?);
    let pool = builder_with(settings.setting("queue")?)?
        .core_threads(number_in(settings.setting("core")?, 0..=MAX_ROWS)? as usize)
        .max_threads(number_in(settings.setting("max")?, 1..=MAX_ROWS)? as usize)
        .rejection_policy(policy(settings.setting("policy")?)?)
        .keep_alive(TICK * keep_alive)
        .allow_core_timeout(settings.setting("core-timeout")?.yes_or_no()?)
        .growth(match growth.text {
            "queue-first" => Growth::QueueFirst,
            "threads-first" => Growth::ThreadsFirst,
            _ => return Err(growth.is_not("queue-first or threads-first")),
        })
        .clock(workers.clock().clone())
        .thread_factory(workers.factory())
        .build()?;
    Ok(Rig::new(pool, workers))
}

impl Run {
    fn tick(&mut self) -> Result<()> {
        let now = self.record.now();
        self.rig.workers.clock().advance(TICK);
        self.look()?;
        for index in 0..self.tasks.len() {
            if self.tasks[index].progress == Progress::RunsUntil(now) {
                self.tasks[index].progress = Progress::Over;
                self.rig.workers.finish(index as Id)?;
                self.look()?;
            }
        }
        for index in 0..self.tasks.len() {
            let task = &self.tasks[index];
            let has_arrived = task.progress == Progress::NotSubmitted && task.arrival <= now;
            if has_arrived && self.submitting.is_none() {
                self.submit(index)?;
                self.look()?;
            }
        }
        self.note_states()
    }

    /// The call is made on another thread, since under `caller-runs` it lasts for many ticks.
    fn submit(&mut self, index: usize) -> Result<()> {
        let (pool, workers) = (self.rig.executor().handle(), self.rig.workers.clone());
        let task = Task::new(move || workers.hold(index as Id, Gate::Interruptible));
        let task = task.with_name(index.to_string());
        let (answer, is_accepted) = mpsc::channel();
        (self.rig.workers)
            .spawn_caller(move || _ = answer.send(pool.execute_task(task).is_ok()))?;
        self.tasks[index].progress = Progress::Submitted;
        self.submitting = Some((index, is_accepted));
        Ok(())
    }

    /// Waits until the pool is at rest, and sees where the submitted tasks have got to.
    fn look(&mut self) -> Result<()> {
        self.rig.workers.settle()?;
        if let Some((index, is_accepted)) = &self.submitting
            && let Ok(is_accepted) = is_accepted.try_recv()
        {
            if !is_accepted {
                self.tasks[*index].progress = Progress::Over;
                self.record.add_event(*index, Event::Refused);
            }
            self.submitting = None;
        }
        let queued = self.rig.executor().queued_tasks();
        let queued: BTreeSet<Id> =
            (queued.iter().map(|it| id_of(it.name()))).collect::<Result<_>>()?;
        let busy = self.rig.workers.busy();
        for (index, task) in self.tasks.iter_mut().enumerate() {
            if task.progress != Progress::Submitted || queued.contains(&(index as Id)) {
                continue;
            }
            if busy.contains(&(index as Id)) {
                task.progress = Progress::RunsUntil(self.record.now() + task.length);
            } else {
                task.progress = Progress::Over;
                self.record.add_event(index, Event::Discarded);
            }
        }
        Ok(())
    }

    fn note_states(&mut self) -> Result<()> {
        let on_caller = self.submitting.as_ref().map(|(index, _)| *index);
        for (index, task) in self.tasks.iter().enumerate() {
            let state = match task.progress {
                Progress::NotSubmitted if task.arrival <= self.record.now() => State::NotSubmitted,
                Progress::Submitted => State::Queued,
                Progress::RunsUntil(_) if on_caller == Some(index) => State::RunningOnCaller,
                Progress::RunsUntil(_) => State::Running,
                Progress::NotSubmitted | Progress::Over => continue,
            };
            self.record.set_state(index, state);
        }
        let pool = self.rig.executor();
        let sizes = Sizes {
            core: Some(pool.core_threads()),
            max: Some(pool.max_threads()),
            capacity: Some(pool.queue_capacity()).filter(|&bound| bound != usize::MAX),
        };
        self.record.add_sample(&pool.stats(), sizes)
    }

    fn has_workers_to_retire(&self) -> bool {
        let pool = self.rig.executor();
        let kept = if pool.allows_core_timeout() {
            0
        } else {
            pool.core_threads()
        };
        pool.stats().pool_size > kept
    }
}
