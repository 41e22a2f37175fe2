//! `fork`, and joining handles on a worker.

use crate::{Crowd, builder, meet, pool};
use executor_core::runtime::{Moment, Observer};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{RunOutcome, Task, TaskError, TaskHandle, fork};
use executor_testkit::{Counter, Gate, PATIENCE, Recorder, eventually, watchdog};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::sync::{Arc, Mutex, mpsc};

fn fib(n: u64, leaf: Arc<Crowd>) -> u64 {
    if n < 2 {
        leaf.measure();
        return n;
    }
    let other = Arc::clone(&leaf);
    let forked = fork(move || fib(n - 1, other));
    fib(n - 2, leaf) + forked.join().unwrap()
}

#[test]
fn a_recursion_finishes_with_or_without_spares_and_within_the_parallelism() {
    for (parallelism, spares) in [(1, 0), (2, 0), (4, 0), (2, 256), (4, 2)] {
        let pool = builder(parallelism).max_spare_threads(spares);
        let (pool, crowd) = (pool.build().unwrap(), Arc::<Crowd>::default());
        let root = || fib(13, Arc::clone(&crowd));
        assert_eq!(pool.invoke(root).unwrap(), 233);
        assert!(crowd.most() <= parallelism, "{} at once", crowd.most());
        assert!(pool.stats().largest_pool_size <= parallelism + spares);
    }
}

#[test]
fn a_workers_own_tasks_run_newest_first_or_in_async_mode_oldest_first() {
    for (fifo, expected) in [(false, [2, 4, 3, 1, 0]), (true, [2, 0, 1, 3, 4])] {
        let pool = builder(1).async_mode(fifo).build().unwrap();
        let (log, order) = mpsc::channel();
        let parent = move || {
            let fork_one = |number| {
                let log = log.clone();
                fork(move || log.send(number).unwrap())
            };
            let [_, _, middle, ..] = [0, 1, 2, 3, 4].map(fork_one);
            middle.join().unwrap();
        };
        pool.execute(parent).unwrap();
        assert_eq!(Vec::from_iter(order), expected);
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn forks_can_be_joined_in_any_order(
        order in Just(Vec::from_iter(0..150_usize)).prop_shuffle(),
        parallelism in 1..4_usize,
        fifo: bool,
    ) {
        let pool = builder(parallelism).async_mode(fifo).max_spare_threads(0).build().unwrap();
        let expected = order.clone();
        let joined = watchdog(move || {
            pool.invoke(|| {
                let mut forks = Vec::from_iter((0..150).map(|n| Some(fork(move || n))));
                Vec::from_iter(order.iter().map(|&n| forks[n].take().unwrap().join().unwrap()))
            })
        });
        prop_assert_eq!(joined.unwrap(), expected);
    }
}

#[test]
fn every_worker_submits_a_child_and_joins_it() {
    let pool = builder(4).max_spare_threads(0).build().unwrap();
    let arrivals = Counter::new();
    let parents = [0, 1, 2, 3].map(|number| {
        let (handle, arrivals) = (pool.handle(), arrivals.clone());
        pool.submit(move || {
            meet(&arrivals, 4);
            handle.submit(move || number).unwrap().join().unwrap()
        })
    });
    let results = watchdog(|| parents.map(|parent| parent.unwrap().join().unwrap()));
    assert_eq!(results, [0, 1, 2, 3]);
}

#[test]
fn a_worker_runs_the_outside_submission_that_it_joins_and_no_other() {
    let pool = builder(1).max_spare_threads(0).build().unwrap();
    let ((send, receive), others) = (mpsc::channel::<TaskHandle<u8>>(), Counter::new());
    let seen = others.clone();
    let joiner = pool.submit(move || (receive.recv().unwrap().join().unwrap(), seen.get()));
    pool.execute(others.task()).unwrap();
    send.send(pool.submit(|| 7).unwrap()).unwrap();
    assert_eq!(watchdog(|| joiner.unwrap().join().unwrap()), (7, 0));
    others.await_at_least(1);
}

#[test]
fn a_worker_takes_the_task_that_it_joins_from_a_blocked_workers_deque() {
    let pool = builder(2).max_spare_threads(0).build().unwrap();
    let ((send, receive), gate) = (mpsc::channel::<TaskHandle<u8>>(), Gate::new());
    let (started, wait) = (Counter::new(), gate.task());
    let start = started.task();
    let joiner = pool.submit(move || (start(), receive.recv().unwrap().join().unwrap()).1);
    started.await_at_least(1);
    let forker = move || {
        let [_, wanted, _] = [1, 2, 3].map(|number| fork(move || number));
        send.send(wanted).unwrap();
        wait();
    };
    pool.execute(forker).unwrap();
    assert_eq!(watchdog(|| joiner.unwrap().join().unwrap()), 2);
    gate.open();
}

#[test]
fn many_tasks_fork_and_join_inside_one_mutex() {
    let (pool, total) = (pool(4), Arc::new(Mutex::new(0)));
    for _ in 0..100 {
        let total = Arc::clone(&total);
        let add_under_lock = move || {
            let mut total = total.lock().unwrap();
            *total += fib(4, Arc::default());
        };
        pool.execute(add_under_lock).unwrap();
    }
    pool.await_quiescence(PATIENCE).unwrap();
    assert_eq!(*total.lock().unwrap(), 300);
}

#[test]
fn a_spare_covers_for_a_worker_that_joins_a_running_task() {
    let (pool, gate) = (pool(2), Gate::new());
    let child = gate.clone();
    let parent = pool.submit(move || {
        let forked = fork(child.task());
        child.await_arrivals(1);
        forked.join().unwrap();
    });
    gate.await_arrivals(1);
    pool.execute(move || gate.open()).unwrap();
    watchdog(|| parent.unwrap().join().unwrap());
}

#[test]
fn a_fork_is_not_stuck_behind_its_blocked_parent() {
    let (pool, runs) = (pool(2), Counter::new());
    for round in 1..=200 {
        pool.invoke(|| (fork(runs.task()), runs.await_at_least(round)))
            .unwrap();
    }
    assert_eq!(pool.steal_count(), 200);
}

#[test]
fn a_fork_that_a_caller_leaves_behind_still_runs() {
    let pool = pool(1);
    let left_behind = pool.invoke(|| fork(|| 7)).unwrap();
    assert_eq!(watchdog(|| left_behind.join().unwrap()), 7);
}

#[test]
fn a_forks_panic_goes_to_its_handle_or_else_to_the_hooks() {
    let hooks = Recorder::new();
    let pool = builder(1).hooks(hooks.clone()).build().unwrap();
    let joined = pool.invoke(|| {
        drop(fork(|| panic!("detached")));
        fork(|| panic!("joined")).join()
    });
    assert!(matches!(joined.unwrap(), Err(TaskError::Panicked(_))));
    pool.close();
    assert_eq!(hooks.panics(), ["detached"]);
}

#[test]
fn after_shutdown_a_task_can_fork_but_not_submit() {
    let pool = pool(1);
    let inside = || {
        pool.shutdown();
        (fork(|| 7).join().unwrap(), pool.execute(|| ()).is_err())
    };
    assert_eq!(pool.invoke(inside).unwrap(), (7, true));
}

#[test]
fn shutdown_now_cancels_queued_forks_and_later_ones() {
    let (pool, gate) = (pool(1), Gate::new());
    let wait = gate.task();
    let parent = pool.submit(move || {
        let earlier = fork(|| ());
        wait();
        [earlier.join(), fork(|| ()).join()]
    });
    gate.await_arrivals(1);
    eventually("the fork is queued", || pool.queued_task_count() == 1);
    assert!(pool.shutdown_now().is_empty());
    gate.open();
    let results = parent.unwrap().join().unwrap();
    assert!(matches!(
        results,
        [Err(TaskError::Cancelled), Err(TaskError::Cancelled)]
    ));
}

/// Notes of each task whether it knows how long it has waited.
#[derive(Default)]
struct Stamps(Mutex<Vec<bool>>);

impl Observer for Stamps {
    fn now(&self) -> Moment {
        Moment::ORIGIN
    }

    fn run(&self, task: Task) -> RunOutcome {
        let is_stamped = task.nanos_waited(self.now()).is_some();
        self.0.lock().unwrap().push(is_stamped);
        task.run()
    }
}

#[test]
fn an_observer_sees_the_forks_that_their_forker_joins() {
    let (pool, stamps) = (pool(1), Arc::new(Stamps::default()));
    let (handle, observer) = (pool.handle(), stamps.clone());
    let forker = pool.submit(move || {
        let earlier = fork(|| ());
        handle.context().observe(observer);
        earlier.join().unwrap();
        fork(|| ()).join().unwrap();
    });
    forker.unwrap().join().unwrap();
    assert_eq!(*stamps.0.lock().unwrap(), [false, true]);
}

#[test]
fn a_long_chain_of_joins_does_not_overflow_the_stack() {
    let chain = || {
        let link = |before: TaskHandle<u32>, _| fork(move || before.join().unwrap() + 1);
        (0..30_000).fold(fork(|| 0), link).join().unwrap()
    };
    assert_eq!(pool(1).invoke(chain).unwrap(), 30_000);
}
