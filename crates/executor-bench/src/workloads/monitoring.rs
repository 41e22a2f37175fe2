//! What a monitor costs the pool that it watches.

use super::execute::task;
use crate::harness::shape::workers;
use crate::harness::{Metrics, Suite, stats, tally};
use executor_monitor::{Monitor, RejectionPolicy, prelude::*};
use executor_pool::ThreadPoolExecutor;
use std::hint::black_box;

/// The cost is smaller than the machine's drift, so one pool takes many short turns with and without.
const PAIRS: usize = 101;

pub fn suite() -> Suite {
    vec![
        ("monitor-5us", || cost::<3400>(8_000)),
        ("monitor-empty", || cost::<0>(200_000)),
    ]
}

fn cost<const STEPS: u32>(tasks: u64) -> Metrics {
    let pool = ThreadPoolExecutor::builder().threads(workers());
    let pool = pool.rejection_policy(RejectionPolicy::Block);
    let (pool, monitor) = (pool.build().unwrap(), Monitor::start().unwrap());
    let turn = || {
        let nanos = stats::nanos(|| {
            let one = black_box(1);
            (0..tasks).for_each(|index| pool.execute(task::<STEPS, 0>(index, one)).unwrap());
            monitor.check();
            assert_eq!(tally::drain(tasks), tally::triangle(tasks));
        });
        nanos / tasks as f64
    };
    let monitored_turn = || {
        let watched = monitor.register("pool", &pool).unwrap();
        let before = watched.snapshot().queue_wait.count();
        let nanos = turn();
        assert_eq!(watched.snapshot().queue_wait.count() - before, tasks);
        monitor.unregister("pool");
        nanos
    };
    let pairs: Vec<_> = (0..PAIRS).map(|_| (turn(), monitored_turn())).collect();
    let median = |figure: fn(&(f64, f64)) -> f64| {
        stats::quantile(&mut pairs.iter().map(figure).collect::<Vec<_>>(), 0.5)
    };
    vec![
        ("cost-%", median(|(plain, it)| 100.0 * (it / plain - 1.0))),
        ("plain-ns/task", median(|pair| pair.0)),
        ("monitored-ns/task", median(|pair| pair.1)),
    ]
}
