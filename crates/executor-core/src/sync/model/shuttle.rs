//! Shuttle tries random interleavings, and so scales to many threads. To it every atomic is
//! `SeqCst` and no cell can race.

use super::search::is_full_search;
use super::threads::PanicWatch;
use super::time;
use shuttle::rand::{Rng, thread_rng};
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, FailurePersistence, Runner};
use std::time::Instant;
use std::{env, thread};

pub use shuttle as checker;
pub use shuttle::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
pub(crate) use std::sync::atomic::AtomicBool as RarelySetBool;

const SEED_VARIABLE: &str = "EXECUTOR_SHUTTLE_SEED";
/// How many orderings of steps a fault may need for the PCT scheduler to aim at it.
const DEPTH: usize = 4;

/// Runs `test` under `quick` schedules, or `full` if `EXECUTOR_MODELS_FULL` is set.
///
/// Half are uniformly random, which mixes short steps well. In the others a few threads are held
/// back for long. The seed is fixed, so a failure repeats; `EXECUTOR_SHUTTLE_SEED` sets another.
pub fn check_schedules(quick: usize, full: usize, test: impl Fn() + Clone + Send + Sync + 'static) {
    let seed = env::var(SEED_VARIABLE).map_or(0, |seed| {
        (seed.parse()).unwrap_or_else(|_| panic!("{SEED_VARIABLE} is {seed:?}, not a number"))
    });
    let half = if is_full_search() { full } else { quick } / 2;
    let mut config = Config::new();
    config.silence_warnings = true;
    config.failure_persistence = FailurePersistence::None;
    // Otherwise a failed assertion would go on to wait for its pool to close.
    (config.ungraceful_shutdown_config).immediately_return_on_panic = true;

    let (start, panics) = (Instant::now(), PanicWatch::start());
    let test = move || {
        time::restart();
        test();
    };
    let pct = PctScheduler::new_from_seed(seed, DEPTH, half);
    let schedules = Runner::new(pct, config.clone()).run(test.clone())
        + Runner::new(RandomScheduler::new_from_seed(seed, half), config).run(test);
    panics.assert_none();
    println!(
        "{}: {schedules} schedules from seed {seed} in {:.1?}",
        thread::current().name().unwrap_or("model"),
        start.elapsed(),
    );
}

/// Whether a timed wait that begins now runs out.
pub(super) fn runs_out() -> bool {
    thread_rng().gen_ratio(1, 3)
}

pub(super) fn wakes_spuriously() -> bool {
    thread_rng().gen_ratio(1, 16)
}

/// Shuttle runs the locks' own code.
pub(crate) fn abstracts_locks() -> bool {
    false
}

pub(crate) fn await_change(_word: &AtomicU64, _locked: u64) {}
