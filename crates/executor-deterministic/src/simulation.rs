//! Running a test with one seed, or with many.

use crate::driver::{self, Limits};
use crate::executor::DeterministicExecutor;
use crate::failure::{SEED_VARIABLE, SimulationFailure};
use std::env;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// Runs `test` once for each of a hundred seeds: [`Simulation::check`] with the default settings.
#[track_caller]
pub fn check(test: impl Fn(DeterministicExecutor) + Send + Sync + 'static) {
    Simulation::new().check(test);
}

/// The settings for running a test on a [`DeterministicExecutor`].
///
/// A run goes on after its test has returned, until nothing more is ready. Then its executors are
/// closed, so the delayed and the sleeping tasks finish too. Each run has a new thread. The test
/// must be `'static`, because a run that fails is abandoned where it stands.
///
/// ```
/// use executor_deterministic::{FailureKind, Simulation, prelude::*};
///
/// let failure = Simulation::new().seeds(0..1000).try_check(|executor| {
///     let first = executor.submit(|| ()).unwrap();
///     executor.submit(|| ()).unwrap().join().unwrap();
///     assert!(first.is_done(), "nothing promises this");
/// });
/// assert_eq!(failure.unwrap_err().kind(), FailureKind::TestPanicked);
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Simulation {
    seeds: Range<u64>,
    limits: Limits,
}

impl Simulation {
    /// The default settings.
    pub fn new() -> Self {
        Self {
            seeds: 0..100,
            limits: Limits {
                steps: 100_000,
                wait_for_threads: Duration::ZERO,
            },
        }
    }

    /// The seeds to check. The default is `0..100`.
    ///
    /// # Panics
    ///
    /// If there is none, since any test would pass.
    #[track_caller]
    pub fn seeds(mut self, seeds: Range<u64>) -> Self {
        assert!(!seeds.is_empty(), "there is no seed in {seeds:?}");
        self.seeds = seeds;
        self
    }

    /// How many steps a run may take before it fails. In one step the test or a task runs until it
    /// waits or ends. The default is 100,000.
    pub fn step_limit(mut self, steps: u64) -> Self {
        self.limits.steps = steps;
        self
    }

    /// Before reporting a deadlock, waits this long in real time for another thread to end a wait
    /// or to submit a task. The default is zero.
    ///
    /// A seed does not replay what other threads do. Nor does the clock wait for them: a timed
    /// wait for one runs out at once.
    pub fn wait_for_threads(mut self, timeout: Duration) -> Self {
        self.limits.wait_for_threads = timeout;
        self
    }

    /// Runs `test` with each seed in turn, or only with that in the environment variable
    /// `EXECUTOR_SEED`, if that is set.
    ///
    /// # Panics
    ///
    /// At the first failure, with its report; or if the variable is not a number.
    #[track_caller]
    pub fn check(&self, test: impl Fn(DeterministicExecutor) + Send + Sync + 'static) {
        let checked = match seed_to_replay() {
            Some(seed) => self.run(seed, test),
            None => self.try_check(test),
        };
        if let Err(failure) = checked {
            panic!("{failure}");
        }
    }

    /// Runs `test` with each seed in turn, and returns the first failure. It reads no variable.
    pub fn try_check(
        &self,
        test: impl Fn(DeterministicExecutor) + Send + Sync + 'static,
    ) -> Result<(), SimulationFailure> {
        let test = Arc::new(test);
        self.seeds.clone().try_for_each(|seed| {
            let test = Arc::clone(&test);
            self.run(seed, move |executor| test(executor))
        })
    }

    /// Runs `test` once, with that seed, and returns what it returns.
    pub fn run<T: Send + 'static>(
        &self,
        seed: u64,
        test: impl FnOnce(DeterministicExecutor) -> T + Send + 'static,
    ) -> Result<T, SimulationFailure> {
        driver::run(seed, self.limits, test)
    }
}

impl Default for Simulation {
    fn default() -> Self {
        Self::new()
    }
}

#[track_caller]
fn seed_to_replay() -> Option<u64> {
    let value = env::var_os(SEED_VARIABLE)?;
    let text = value.to_string_lossy();
    match text.trim().parse() {
        Ok(seed) => Some(seed),
        Err(_) if text.trim().is_empty() => None,
        Err(_) => panic!(
            "{SEED_VARIABLE} must be a whole number from 0 to {}, not {text:?}",
            u64::MAX
        ),
    }
}
