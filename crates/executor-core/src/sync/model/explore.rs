//! Runs a model.

use super::{atomic, time};
use crate::sync::Parker;
use std::cell::Cell;
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::task::{Context, Poll, Waker};
use std::time::Instant;
use std::{panic, thread};

// All threads of a model run on one real thread, so this belongs to the whole model.
thread_local! {
    static HAS_PANICKED: Cell<bool> = const { Cell::new(false) };
}

/// The limits within which loom explores a test.
#[derive(Debug, Clone)]
#[must_use]
pub struct Model {
    preemptions: usize,
    stale_loads: usize,
    timed_waits: u32,
}

impl Model {
    /// Explores up to `quick` preemptions, or `full` if `EXECUTOR_MODELS_FULL` is set.
    pub fn preemptions(quick: usize, full: usize) -> Self {
        let is_full = std::env::var_os("EXECUTOR_MODELS_FULL").is_some();
        Self {
            preemptions: if is_full { full } else { quick },
            stale_loads: 1,
            timed_waits: 0,
        }
    }

    /// Lets up to `count` loads in an execution return an overwritten value. The default is one,
    /// which is enough to lose a wake-up to a missing fence.
    pub fn stale_loads(mut self, count: usize) -> Self {
        self.stale_loads = count;
        self
    }

    /// Tries every way in which the first `count` timed waits can run out or not.
    pub fn timed_waits(mut self, count: u32) -> Self {
        self.timed_waits = count;
        self
    }

    /// Runs `test` in every interleaving within the limits, and prints how many there were.
    ///
    /// Every panic fails the model, even one that an executor contains: it may be an assertion in
    /// a task, or loom's report of a race. A task that is meant to panic calls `resume_unwind`.
    pub fn check(self, test: impl Fn() + Send + Sync + 'static) {
        watch_for_panics();
        let start = Instant::now();
        let (test, executions) = (Arc::new(test), Arc::new(AtomicU64::new(0)));
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = Some(self.preemptions);
        builder.max_branches = 20_000;
        for script in 0..1 << self.timed_waits {
            let (test, executions) = (Arc::clone(&test), Arc::clone(&executions));
            builder.check(move || {
                assert_no_panic();
                atomic::restart(self.stale_loads);
                time::restart(script);
                executions.fetch_add(1, Relaxed);
                test();
            });
        }
        assert_no_panic();
        println!(
            "{}: {} executions at preemption bound {} in {:.1?}",
            thread::current().name().unwrap_or("model"),
            executions.load(Relaxed),
            self.preemptions,
            start.elapsed(),
        );
    }
}

fn watch_for_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            _ = HAS_PANICKED.try_with(|flag| flag.set(true));
            print(panic);
        }));
    });
    HAS_PANICKED.set(false);
}

fn assert_no_panic() {
    assert!(!HAS_PANICKED.get(), "the panic above was contained");
}

/// Runs `setup` in one interleaving only.
pub fn unexplored<R>(setup: impl FnOnce() -> R) -> R {
    loom::stop_exploring();
    let result = setup();
    loom::explore();
    result
}

/// Runs the rest of this execution, such as the drop of a pool, in one interleaving only.
pub fn stop_exploring() {
    loom::skip_branch();
}

/// Runs `future` on this model thread. It is polled only when woken, so a lost wake-up deadlocks.
pub fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, parker) = (pin!(future), Parker::current());
    let waker = Waker::from(Arc::clone(&parker));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => parker.park(None),
        }
    }
}
