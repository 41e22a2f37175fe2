//! The global pool, and the callers that compute in it.

use crate::{build_global, join_with_thief};
use executor_forkjoin::prelude::*;
use executor_testkit::{Counter, in_own_process, this_program};
use rayon::ThreadPoolBuilder;
use std::collections::HashSet;
use std::{env, thread};

fn caller_computes() -> bool {
    rayon::scope(|_| thread::current().id()) == thread::current().id()
}

#[test]
fn a_caller_computes_until_the_first_broadcast() {
    in_own_process(|| {
        build_global(2);
        assert!(caller_computes());
        let threads = rayon::scope(|_| rayon::broadcast(|_| thread::current().id()));
        assert_eq!(HashSet::<_>::from_iter(&threads).len(), 2);
        assert!(!threads.contains(&thread::current().id()));
        assert!(!caller_computes());
    });
}

#[test]
fn no_caller_computes_if_the_threads_are_configured() {
    in_own_process(|| {
        let builder = ThreadPoolBuilder::new().start_handler(|_| ());
        builder.build_global().unwrap();
        assert!(!caller_computes());
    });
}

#[test]
fn a_thread_whose_slot_was_lent_works_again_afterwards() {
    in_own_process(|| {
        build_global(2);
        for _ in 0..50 {
            join_with_thief(|| (), || ());
            let (arrivals, ends) = (Counter::new(), Counter::new());
            for (arrivals, end) in (0..2).map(|_| (arrivals.clone(), ends.task())) {
                rayon::spawn(move || (crate::meet(&arrivals, 2), end()).1);
            }
            ends.await_at_least(2);
        }
    });
}

#[test]
fn a_failed_build_can_be_repeated_but_a_successful_one_cannot() {
    in_own_process(|| {
        let refuse = |_| Err(std::io::Error::other("no thread"));
        let failed = ThreadPoolBuilder::new()
            .spawn_handler(refuse)
            .build_global();
        assert_eq!(failed.unwrap_err().to_string(), "no thread");
        build_global(3);
        assert!(ThreadPoolBuilder::new().build_global().is_err());
        rayon_core::global_fork_join_handle().shutdown();
        assert_eq!(rayon::broadcast(|it| it.num_threads()), [3; 3]);
    });
}

#[test]
fn the_environment_sets_the_default_size() {
    const EXPECTED: &str = "EXECUTOR_TEST_THREADS";
    if let Ok(expected) = env::var(EXPECTED) {
        return assert_eq!(rayon::current_num_threads().to_string(), expected);
    }
    let cpus = thread::available_parallelism().unwrap().to_string();
    for (new, old, expected) in [("5", "7", "5"), ("many", "7", "7"), ("0", "7", &cpus)] {
        let mut child = this_program();
        child.args(["--exact", thread::current().name().unwrap()]);
        child.envs([("RAYON_NUM_THREADS", new), ("RAYON_RS_NUM_CPUS", old)]);
        let output = child.env(EXPECTED, expected).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains(" 1 passed"), "{new}: {report}");
    }
}
