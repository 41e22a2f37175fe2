//! How a run can fail.

use std::error::Error;
use std::fmt;

/// The environment variable that makes `check` run one seed.
pub(crate) const SEED_VARIABLE: &str = "EXECUTOR_SEED";

/// Why a run failed. It displays as a report with the cause, the seed and the last steps.
#[derive(Clone, PartialEq, Eq)]
pub struct SimulationFailure {
    pub(crate) seed: u64,
    pub(crate) kind: FailureKind,
    /// Whole lines.
    pub(crate) report: String,
}

/// The cause of a [`SimulationFailure`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// The test itself panicked, as a failed assertion does.
    TestPanicked,
    /// A task panicked, and nobody took the panic from its handle.
    UnjoinedPanic,
    /// Nothing is ready, and no deadline lies ahead.
    Deadlock,
    /// The test had not ended at the [step limit](crate::Simulation::step_limit).
    StepLimit,
    /// So many tasks were waiting that the system had no memory for another's stack.
    OutOfStacks,
}

impl SimulationFailure {
    /// The seed that replays it.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Its cause.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }
}

impl fmt::Display for SimulationFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, report, .. } = self;
        write!(
            f,
            "seed {seed}: {report}To replay it, set {SEED_VARIABLE}={seed}"
        )
    }
}

/// The same as `Display`, so that `unwrap` prints the report.
impl fmt::Debug for SimulationFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for SimulationFailure {}
