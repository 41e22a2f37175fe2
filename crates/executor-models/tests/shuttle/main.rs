//! Random mixes of work on whole executors, under random schedules: `cargo xtask shuttle`.
//!
//! Each schedule also draws the executor's settings and what each client does. A lost task or
//! wake-up shows as a deadlock, or in the [`ledger`].
#![cfg(executor_shuttle)]

mod ledger;
mod mix;
mod mixes;

use executor_core::sync::checker::rand::{Rng, thread_rng};
use std::ops::RangeInclusive;

/// Draws from shuttle's generator, so that the seed decides.
fn any(range: RangeInclusive<usize>) -> usize {
    thread_rng().gen_range(range)
}

fn one_of<T, const N: usize>(choices: [T; N]) -> T {
    choices.into_iter().nth(any(0..=N - 1)).unwrap()
}

fn coin() -> bool {
    one_of([false, true])
}
