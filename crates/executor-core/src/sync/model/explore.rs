//! Runs a model.

use super::time;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The limits within which loom explores a test.
#[derive(Debug, Clone)]
#[must_use]
pub struct Model {
    preemptions: usize,
    timed_waits: u32,
}

impl Model {
    /// Explores up to `quick` preemptions, or `full` if `EXECUTOR_LOOM_FULL` is set.
    pub fn preemptions(quick: usize, full: usize) -> Self {
        let is_full = std::env::var_os("EXECUTOR_LOOM_FULL").is_some();
        Self {
            preemptions: if is_full { full } else { quick },
            timed_waits: 0,
        }
    }

    /// Tries every way in which the first `count` timed waits can run out or not.
    pub fn timed_waits(mut self, count: u32) -> Self {
        self.timed_waits = count;
        self
    }

    /// Runs `test` in every interleaving within the limits, and prints how many there were.
    pub fn check(self, test: impl Fn() + Send + Sync + 'static) {
        let (test, executions) = (Arc::new(test), Arc::new(AtomicU64::new(0)));
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = Some(self.preemptions);
        builder.max_branches = 20_000;
        for script in 0..1 << self.timed_waits {
            let (test, executions) = (Arc::clone(&test), Arc::clone(&executions));
            builder.check(move || {
                time::restart(script);
                executions.fetch_add(1, Relaxed);
                test();
            });
        }
        println!(
            "{}: {} executions at preemption bound {}",
            std::thread::current().name().unwrap_or("model"),
            executions.load(Relaxed),
            self.preemptions,
        );
    }
}
