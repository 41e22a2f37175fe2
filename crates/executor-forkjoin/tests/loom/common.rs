//! The common pool's start. Each execution has a new one, for two CPUs.

use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, stop_exploring};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{common_pool, fork};

/// Catches: each caller that finds no pool making one for itself.
#[test]
fn two_first_users_get_the_same_pool() {
    Model::preemptions(3, 5).check(|| {
        let rival = spawn(|| common_pool().context().id());
        let pool = common_pool();
        assert_eq!(pool.parallelism(), 2);
        assert_eq!(pool.context().id(), rival.join().unwrap());
        stop_exploring();
    });
}

/// Either thread makes the pool, and the fork starts its first worker.
///
/// Catches: a common pool that can be shut down.
#[test]
fn a_first_fork_against_a_first_user_that_shuts_it_down() {
    Model::preemptions(1, 2).check(|| {
        let rival = spawn(|| common_pool().shutdown());
        let forked = fork(stop_exploring);
        rival.join().unwrap();
        forked.join().unwrap();
        assert!(!common_pool().is_shutdown());
    });
}
