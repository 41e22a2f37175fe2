//! The fork-join pool, through its public API.

mod balance;
mod blocking;
mod composition;
mod fixed;
mod fork;
mod interrupts;
mod join;
mod lifecycle;
mod loops;
mod nesting;
mod room;
mod scope;
mod submit;
mod threads;
mod virtual_threads;

use executor_forkjoin::prelude::*;
use executor_forkjoin::{Builder, ForkJoinPool, WhenFull};
use executor_testkit::{Counter, Gate};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

fn builder(parallelism: usize) -> Builder {
    ForkJoinPool::builder().parallelism(parallelism)
}

fn waiting(parallelism: usize) -> Builder {
    builder(parallelism).when_full(WhenFull::Block)
}

fn pool(parallelism: usize) -> ForkJoinPool {
    builder(parallelism).build().unwrap()
}

/// Holds every worker until the gate is opened.
fn occupy(pool: &ForkJoinPool) -> Gate {
    let gate = Gate::new();
    for arrived in 1..=pool.parallelism() {
        pool.execute(gate.task()).unwrap();
        gate.await_arrivals(arrived);
    }
    gate
}

/// Returns once `count` threads have called it, so they must all be running at once.
#[track_caller]
fn meet(arrivals: &Counter, count: usize) {
    arrivals.increment();
    arrivals.await_at_least(count);
}

fn fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (a, b) = executor_forkjoin::join(|| fib(n - 1), || fib(n - 2));
    a + b
}

fn panic_of<R>(body: impl FnOnce() -> R) -> Box<dyn Any + Send> {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    outcome.err().expect("it should have panicked")
}

fn panic_text<R>(body: impl FnOnce() -> R) -> &'static str {
    *panic_of(body).downcast().expect("the payload is a literal")
}

/// A panic payload that panics when it is dropped.
struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("the payload's destructor");
    }
}

/// The most threads that have been inside [`Self::measure`] at once.
#[derive(Default)]
struct Crowd {
    now: AtomicUsize,
    most: AtomicUsize,
}

impl Crowd {
    fn measure(&self) {
        self.most
            .fetch_max(self.now.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::yield_now();
        self.now.fetch_sub(1, SeqCst);
    }

    fn most(&self) -> usize {
        self.most.load(SeqCst)
    }
}
