//! What was seen of a run, at rest after each tick or step.

use anyhow::{Result, ensure};
use executor_core::Stats;

/// More would not be legible.
pub(super) const MAX_ROWS: u32 = 200;
pub(super) const MAX_TICKS: u32 = 2000;

/// A tick of the manual clock, or a step of a scenario.
pub(super) type Time = u32;

pub(super) struct Record {
    pub(super) title: String,
    pub(super) subtitle: String,
    /// `tick` or `step`.
    pub(super) unit: &'static str,
    pub(super) rows: Vec<Row>,
    /// One for each time, from 0.
    pub(super) samples: Vec<Sample>,
}

/// One task, or one run of a periodic task.
pub(super) struct Row {
    pub(super) label: String,
    pub(super) spans: Vec<Span>,
    pub(super) events: Vec<(Time, Event)>,
}

/// A state that lasted from `start` until just before `end`.
pub(super) struct Span {
    pub(super) state: State,
    pub(super) start: Time,
    pub(super) end: Time,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    /// It has arrived, but the submitter is running another task.
    NotSubmitted,
    Queued,
    /// A timer is due, and has not started.
    Late,
    Running,
    RunningOnCaller,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    Refused,
    Discarded,
    Cancelled,
    /// A run that began and ended within one step.
    Ran,
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) threads: usize,
    pub(super) busy: usize,
    pub(super) queued: usize,
    /// So far, as the executor counts them: with the tasks that went to a policy.
    pub(super) refusals: usize,
    pub(super) sizes: Sizes,
}

/// The settings that are drawn beside the counts, where the executor has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizes {
    pub(super) core: Option<usize>,
    pub(super) max: Option<usize>,
    pub(super) capacity: Option<usize>,
}

impl Record {
    pub(super) fn new(title: String, subtitle: String, unit: &'static str) -> Self {
        Self {
            title,
            subtitle,
            unit,
            rows: Vec::new(),
            samples: Vec::new(),
        }
    }

    /// The time that the next sample is for.
    pub(super) fn now(&self) -> Time {
        self.samples.len() as Time
    }

    /// Returns the new row's index.
    pub(super) fn add_row(&mut self, label: String) -> Result<usize> {
        ensure!(
            self.rows.len() < MAX_ROWS as usize,
            "a timeline has at most {MAX_ROWS} tasks or runs, and this one has more by {} {}",
            self.unit,
            self.now()
        );
        self.rows.push(Row {
            label,
            spans: Vec::new(),
            events: Vec::new(),
        });
        Ok(self.rows.len() - 1)
    }

    /// Notes the state in which a row is from now until the next time.
    pub(super) fn set_state(&mut self, row: usize, state: State) {
        let (start, spans) = (self.now(), &mut self.rows[row].spans);
        match spans.last_mut() {
            Some(last) if last.state == state && last.end == start => last.end += 1,
            _ => spans.push(Span {
                state,
                start,
                end: start + 1,
            }),
        }
    }

    /// Notes the state in which a new row has been from `start` until now, if that is earlier.
    pub(super) fn set_state_since(&mut self, row: usize, state: State, start: Time) {
        let end = self.now();
        let span = (start < end).then_some(Span { state, start, end });
        self.rows[row].spans.extend(span);
    }

    pub(super) fn add_event(&mut self, row: usize, event: Event) {
        let now = self.now();
        self.rows[row].events.push((now, event));
    }

    /// Notes the executor's counts, and moves on to the next time.
    pub(super) fn add_sample(&mut self, stats: &Stats, sizes: Sizes) -> Result<()> {
        ensure!(
            self.now() <= MAX_TICKS,
            "a timeline has at most {MAX_TICKS} {}s, and this run is longer",
            self.unit
        );
        self.samples.push(Sample {
            threads: stats.pool_size,
            busy: stats.active,
            queued: stats.queued,
            refusals: stats.rejected.try_into()?,
            sizes,
        });
        Ok(())
    }
}
