//! The stand-in, under the real rayon.

mod builder;
mod global;
mod index;
mod liveness;
mod panics;
mod waiting;

use executor_testkit::Counter;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::panic::{AssertUnwindSafe, catch_unwind};

fn pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    builder.build().unwrap()
}

/// Builds the global pool. Call it in a process of the test's own.
fn build_global(threads: usize) {
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    builder.build_global().unwrap();
}

/// Returns once `count` threads have called it, so they must all be running at once.
#[track_caller]
fn meet(arrivals: &Counter, count: usize) {
    arrivals.increment();
    arrivals.await_at_least(count);
}

/// A join whose first closure starts only when another thread has stolen the second.
fn join_with_thief<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    let arrivals = Counter::new();
    let meet = || meet(&arrivals, 2);
    rayon::join(|| (meet(), a()).1, || (meet(), b()).1)
}

fn panic_text<R>(body: impl FnOnce() -> R) -> &'static str {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let payload = outcome.err().expect("it should have panicked");
    *payload.downcast().expect("the payload is a literal")
}
