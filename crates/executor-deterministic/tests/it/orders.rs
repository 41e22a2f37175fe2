//! What a seed decides.

use crate::{Log, SECOND};
use executor_completable::{CompletableFuture, RetryPolicy};
use executor_deterministic::{DeterministicExecutor, FailureKind, Shares, Simulation};
use executor_deterministic::{interrupt, prelude::*, yield_now};
use executor_pool::queue::{ArrayBlockingQueue, BlockingQueue};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use std::{io, thread};

fn outcomes<T: Ord + Send + 'static>(
    seeds: u64,
    test: fn(DeterministicExecutor) -> T,
) -> BTreeSet<T> {
    let run = |seed| Simulation::new().run(seed, test).unwrap();
    (0..seeds).map(run).collect()
}

/// Reads the balance, asks another task for the fee, and writes back what may be stale by then.
fn two_deposits(executor: DeterministicExecutor) {
    let balance = AtomicU32::new(0);
    let deposit = || {
        let before = balance.load(Relaxed);
        let fee = executor.submit(|| 1).unwrap().join().unwrap();
        balance.store(before + 10 - fee, Relaxed);
    };
    executor.invoke_all([deposit, deposit]).unwrap();
    assert_eq!(balance.load(Relaxed), 18, "a deposit was lost");
}

#[test]
fn a_lost_update_shows_in_some_seeds_and_its_seed_replays_it() {
    let run = |seed| Simulation::new().run(seed, two_deposits);
    let failing = Vec::from_iter((0..40).filter(|&seed| run(seed).is_err()));
    assert!(!failing.is_empty() && failing.len() < 40, "{failing:?}");

    let failure = Simulation::new().try_check(two_deposits).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::TestPanicked);
    assert_eq!(failure.seed(), failing[0]);
    assert!(failure.to_string().contains("a deposit was lost"));
    assert_eq!(run(failure.seed()), Err(failure));
}

#[test]
fn every_order_of_two_tasks_a_timer_and_a_stage_is_reached() {
    let orders = outcomes(300, |executor| {
        let log = Log::new();
        executor.execute(log.task('a')).unwrap();
        executor.execute(log.task('b')).unwrap();
        executor.schedule(Duration::ZERO, log.task('t')).unwrap();
        let _stage = CompletableFuture::run_async(&executor, log.task('s'));
        executor.run_until_idle();
        String::from_iter(log.get())
    });
    assert_eq!(orders.len(), 24);
    assert!(orders.iter().all(|order| order.len() == 4));
}

#[test]
fn every_interleaving_of_two_tasks_that_yield_is_reached() {
    let orders = outcomes(100, |executor| {
        let log = Log::new();
        let twice = |entry| {
            let add = log.task(entry);
            move || (add(), yield_now(), add())
        };
        executor.invoke_all([twice('a'), twice('b')]).unwrap();
        String::from_iter(log.get())
    });
    let all = ["aabb", "abab", "abba", "baab", "baba", "bbaa"];
    assert_eq!(Vec::from_iter(orders), all);
}

/// Users keep seeds in their tests and reports, so these must not change.
#[test]
fn a_seed_means_the_same_order_in_every_version() {
    let order = |executor: DeterministicExecutor| {
        let log = Log::new();
        ('a'..='f').for_each(|it| executor.execute(log.task(it)).unwrap());
        executor.run_until_idle();
        String::from_iter(log.get())
    };
    let orders = [0, 1, u64::MAX].map(|seed| Simulation::new().run(seed, order).unwrap());
    assert_eq!(orders, ["fcaebd", "defbac", "feacdb"]);
}

/// Uses the parts that would otherwise depend on real time or on real randomness.
fn busy_day(executor: DeterministicExecutor) -> Vec<String> {
    let (log, queue) = (Log::new(), Arc::new(ArrayBlockingQueue::new(2)));
    let shares = Shares::new(executor.clone());
    for worker in 0..4 {
        let (log, full, empty) = (log.clone(), queue.clone(), queue.clone());
        let produce = move || (0..5).for_each(|item| full.put(worker * 10 + item).unwrap());
        let consume = move || {
            for _ in 0..5 {
                log.add(format!("{worker} took {}", empty.take().unwrap()));
                interrupt::sleep(SECOND * (worker % 2)).unwrap();
            }
        };
        shares.share(worker).execute(produce).unwrap();
        executor.execute(consume).unwrap();
    }
    let (attempts, clock) = (log.clone(), executor.clone());
    let policy = RetryPolicy::new().attempts(4).jitter(1.0);
    let retried = policy.run(&executor, &executor, move || {
        attempts.add(format!("attempt at {:?}", clock.elapsed()));
        Err::<(), _>(io::Error::other("down"))
    });
    retried.join().unwrap_err();
    executor.run_for(10 * SECOND);
    log.get()
}

#[test]
fn a_seed_replays_queues_shares_and_jitter_on_any_thread() {
    let run = |seed| Simulation::new().run(seed, busy_day).unwrap();
    let logs = Vec::from_iter((0..30).map(run));
    assert!(logs.iter().all(|log| log.len() == 24));
    assert_eq!(BTreeSet::from_iter(&logs).len(), 30);
    let backwards = thread::spawn(move || Vec::from_iter((0..30).rev().map(run)));
    assert!(backwards.join().unwrap().iter().rev().eq(&logs));
}
