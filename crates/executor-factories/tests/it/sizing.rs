//! The formulas for a pool's size.

use executor_factories::{cpu_bound, io_bound, threads_for};
use std::time::Duration;

const MS: Duration = Duration::from_millis(1);

#[test]
fn the_sizes_follow_the_available_cpus() {
    let cpus = std::thread::available_parallelism().unwrap().get();
    assert_eq!((cpu_bound(), io_bound()), (cpus + 1, 2 * cpus));
    assert_eq!(threads_for(1.0, Duration::ZERO, MS).unwrap(), cpus);
    assert_eq!(threads_for(0.5, 95 * MS, 5 * MS).unwrap(), 10 * cpus);
}

#[test]
fn extremes_give_neither_zero_nor_an_overflow() {
    assert_eq!(
        threads_for(f64::MIN_POSITIVE, MS, Duration::MAX).unwrap(),
        1
    );
    let nanosecond = Duration::from_nanos(1);
    assert_eq!(
        threads_for(1.0, Duration::MAX, nanosecond).unwrap(),
        usize::MAX
    );
}

#[test]
fn a_value_out_of_range_is_named() {
    for utilisation in [0.0, -0.5, 80.0, f64::NAN] {
        let error = threads_for(utilisation, MS, MS).unwrap_err().to_string();
        assert!(
            error.contains(&format!("utilisation is {utilisation}")),
            "{error}"
        );
    }
    let error = threads_for(1.0, MS, Duration::ZERO).unwrap_err();
    assert!(error.to_string().contains("compute time is zero"));
}
