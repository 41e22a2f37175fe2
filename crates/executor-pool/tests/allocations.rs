//! What a pool allocates. The allocator is the whole process's, so these tests have their own.
#![cfg(not(executor_loom))]
#![allow(unsafe_code)]

use executor_pool::queue::{
    ArrayBlockingQueue, LinkedBlockingDeque, LinkedBlockingQueue, PriorityBlockingQueue,
    by_priority,
};
use executor_pool::{ThreadPoolExecutor, prelude::*};
use executor_testkit::{Gate, PATIENCE, eventually};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: as the caller guarantees.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as the caller guarantees.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Keeps the other tests' memory out of the count.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Queues tasks behind a busy worker, and lets them run. Returns how often `submit` allocated.
fn burst(pool: &ThreadPoolExecutor, tasks: usize, submit: impl Fn()) -> usize {
    let gate = Gate::new();
    pool.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    let before = ALLOCATIONS.get();
    (0..tasks).for_each(|_| submit());
    let allocations = ALLOCATIONS.get() - before;
    gate.open();
    pool.await_quiescence(PATIENCE).unwrap();
    allocations
}

fn closure_of<const BYTES: usize>() -> impl FnOnce() + Send {
    let captures = [1_u8; BYTES];
    move || _ = black_box(captures)
}

/// A pool whose queue has grown to its bound.
fn warm_pool() -> ThreadPoolExecutor {
    let pool = ThreadPoolExecutor::builder().threads(1).build().unwrap();
    burst(&pool, 1024, || pool.execute(|| ()).unwrap());
    pool
}

#[test]
fn executing_a_closure_of_32_bytes_allocates_nothing() {
    let (_turn, pool) = (take_turn(), warm_pool());
    assert_eq!(size_of_val(&closure_of::<32>()), 32);
    assert_eq!(
        burst(&pool, 1000, || pool.execute(closure_of::<32>()).unwrap()),
        0
    );
    assert_eq!(
        burst(&pool, 1000, || pool.execute(closure_of::<200>()).unwrap()),
        1000
    );
}

#[test]
fn nor_does_waking_a_worker_for_it_or_running_it() {
    static ON_WORKER: AtomicUsize = AtomicUsize::new(0);
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let (_turn, pool) = (take_turn(), warm_pool());
    let one_by_one = |tasks| {
        for _ in 0..tasks {
            let runs = RUNS.load(Relaxed);
            let note = || {
                ON_WORKER.store(ALLOCATIONS.get(), Relaxed);
                RUNS.fetch_add(1, Relaxed);
            };
            pool.execute(note).unwrap();
            eventually("it has run", || RUNS.load(Relaxed) > runs);
            // Only to give the worker the chance to fall asleep.
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        (ALLOCATIONS.get(), ON_WORKER.load(Relaxed))
    };
    let (before, after) = (one_by_one(1), one_by_one(100));
    assert_eq!(after.0, before.0);
    // A worker's first sleep, whenever that comes, sets up its parker and its place in line.
    assert!(after.1 - before.1 <= 4, "{before:?}, {after:?}");
}

#[test]
fn submitting_allocates_at_most_once() {
    let (_turn, pool) = (take_turn(), warm_pool());
    assert!(
        burst(&pool, 1000, || drop(
            pool.submit(closure_of::<200>()).unwrap()
        )) <= 1000
    );
}

#[test]
fn a_bound_costs_nothing_in_advance_and_memory_returns_after_a_burst() {
    const BOUND: usize = 1 << 30;
    const KEPT_BYTES: usize = 256 << 10;
    let (_turn, builder) = (take_turn(), || ThreadPoolExecutor::builder().threads(1));
    let limit = LIVE_BYTES.load(Relaxed) + KEPT_BYTES;
    for builder in [
        builder().queue(ArrayBlockingQueue::new(BOUND)),
        builder().queue(LinkedBlockingQueue::unbounded()),
        builder().queue(LinkedBlockingDeque::bounded(BOUND)),
        builder().queue(PriorityBlockingQueue::bounded(BOUND, by_priority)),
    ] {
        let pool = builder.build().unwrap();
        assert!(LIVE_BYTES.load(Relaxed) < limit);
        burst(&pool, 30_000, || drop(pool.submit(|| ()).unwrap()));
        eventually("the memory is back", || LIVE_BYTES.load(Relaxed) < limit);
    }
}
