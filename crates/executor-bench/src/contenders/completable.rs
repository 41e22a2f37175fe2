//! Our `CompletableFuture`, doing what `java/Stages.java` does with the JDK's.

use crate::harness::shape::workers;
use crate::harness::{Metrics, Suite, stats, tally};
use crate::workloads::stages::{BRANCHES, STAGES};
use executor_completable::CompletableFuture;
use executor_pool::{RejectionPolicy, ThreadPoolExecutor};

pub fn suite() -> Suite {
    vec![
        ("stage-chain", || chain(|stage| stage.then_apply(|x| x + 1))),
        ("stage-chain-async", async_chain),
        ("stage-all-of", all_of),
    ]
}

/// The default queue and its default bound.
fn pool() -> ThreadPoolExecutor {
    let builder = ThreadPoolExecutor::builder().threads(workers());
    (builder.rejection_policy(RejectionPolicy::Block).build()).unwrap()
}

type Stage = CompletableFuture<u64>;

/// Builds a pending chain, then completes it.
fn chain(then: impl Fn(Stage) -> Stage) -> Metrics {
    let nanos = stats::per_op(STAGES, || {
        let (completer, source) = Stage::pending();
        let last = (0..STAGES).fold(source, |stage, _| then(stage));
        completer.complete(0);
        assert_eq!(last.join().unwrap(), STAGES);
    });
    vec![("ns/stage", nanos)]
}

fn async_chain() -> Metrics {
    let pool = pool();
    let handle = pool.handle();
    chain(|stage| stage.then_apply_async(&handle, |x| x + 1))
}

fn all_of() -> Metrics {
    let pool = pool();
    let nanos = stats::per_op(BRANCHES, || {
        let branches = (0..BRANCHES).map(|i| Stage::supply_async(&pool, move || i + 1));
        let values = Stage::all_of(branches).join().unwrap();
        assert_eq!(values.iter().sum::<u64>(), tally::triangle(BRANCHES));
    });
    vec![("ns/task", nanos)]
}
