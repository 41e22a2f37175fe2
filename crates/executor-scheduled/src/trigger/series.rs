//! The choices for a job that runs on a trigger.

use super::next_run::{NextRun, Trigger};
use executor_core::Periodic;
use std::borrow::Cow;
use std::convert::Infallible;
use std::fmt;
use std::time::Duration;

/// A [`Trigger`], and how the runs that it plans are named and may fail.
///
/// A trigger alone converts to a series with the defaults.
#[must_use]
pub struct Series {
    pub(super) trigger: Box<dyn Trigger>,
    pub(super) first_run: Option<NextRun>,
    /// Holds the name and the rule for panics, as for any periodic task.
    pub(super) periodic: Periodic,
    pub(super) stops_on_error: bool,
}

impl Series {
    /// Runs when `trigger` says. It goes on after an error, and ends at a panic. A [`Periodic`]
    /// brings its own name and rule for panics.
    pub fn new(trigger: impl Trigger) -> Self {
        let periodic = trigger.as_periodic().cloned();
        Self {
            periodic: periodic.unwrap_or(Periodic::fixed_delay(Duration::MAX)),
            trigger: Box::new(trigger),
            first_run: None,
            stops_on_error: false,
        }
    }

    /// Sets the time of the first run. The trigger is asked only after that.
    pub fn first_run(mut self, first_run: NextRun) -> Self {
        self.first_run = Some(first_run);
        self
    }

    /// Names the job for hooks, and for reports of its errors and panics.
    pub fn with_name(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.periodic = self.periodic.with_name(name);
        self
    }

    /// Ends the series at the job's first error, which goes to the handle. Either way each error
    /// is logged as a warning.
    pub fn stop_on_error(mut self, stops: bool) -> Self {
        self.stops_on_error = stops;
        self
    }

    /// As [`Periodic::continue_after_panic`].
    pub fn continue_after_panic(mut self, continues: bool) -> Self {
        self.periodic = self.periodic.continue_after_panic(continues);
        self
    }
}

impl<T: Trigger> From<T> for Series {
    fn from(trigger: T) -> Self {
        Self::new(trigger)
    }
}

impl fmt::Debug for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Series")
            .field("name", &self.periodic.name()))
        .finish_non_exhaustive()
    }
}

/// What the job of a [`Series`] may return: `()` or a `Result`.
pub trait JobOutput {
    /// How the job fails.
    type Error: fmt::Display + Send + 'static;

    /// Whether the run failed.
    fn into_job_result(self) -> Result<(), Self::Error>;
}

impl JobOutput for () {
    type Error = Infallible;

    fn into_job_result(self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl<T, E: fmt::Display + Send + 'static> JobOutput for Result<T, E> {
    type Error = E;

    fn into_job_result(self) -> Result<(), E> {
        self.map(drop)
    }
}
