//! The pool that is used outside any other.

use crate::error::{Cause, ThreadPoolBuildError, accepted};
use crate::settings::{PoolKind, Settings};
use crate::thread_builder::{DefaultSpawn, ThreadSpawn};
use executor_forkjoin::ForkJoinHandle;
use executor_forkjoin::fixed::{self, FixedPool};
use std::sync::{Mutex, OnceLock, PoisonError};

static GLOBAL: OnceLock<ForkJoinHandle> = OnceLock::new();

/// Builds the global pool, unless there is one. A failure leaves room for another attempt.
pub(crate) fn build(
    settings: Settings,
    spawner: impl ThreadSpawn,
) -> Result<(), ThreadPoolBuildError> {
    static BUILDING: Mutex<()> = Mutex::new(());
    let _building = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
    if GLOBAL.get().is_some() {
        return Err(ThreadPoolBuildError(Cause::GlobalPoolExists));
    }
    let handle = settings.start(PoolKind::Global, spawner)?;
    GLOBAL.get_or_init(|| handle);
    Ok(())
}

/// The fork-join pool behind rayon's global pool, for a monitor or for tasks of your own.
///
/// This builds the pool if nothing has yet. It cannot be shut down. rayon itself has no such function.
///
/// # Panics
///
/// If the pool's threads cannot be started.
#[inline]
pub fn global_fork_join_handle() -> &'static ForkJoinHandle {
    GLOBAL.get().unwrap_or_else(build_by_default)
}

#[cold]
fn build_by_default() -> &'static ForkJoinHandle {
    let mut outcome = build(Settings::default(), DefaultSpawn);
    if (outcome.as_ref()).is_err_and(ThreadPoolBuildError::is_lack_of_threads) {
        let only_this_thread = Settings {
            num_threads: 1,
            uses_current_thread: true,
            ..Settings::default()
        };
        outcome = build(only_this_thread, DefaultSpawn);
    }
    match (GLOBAL.get(), outcome) {
        (Some(handle), _) => handle,
        (None, outcome) => panic!("rayon's global pool could not be built: {outcome:?}"),
    }
}

/// Shows `borrower` this thread's pool, or else the global one.
#[inline]
pub(crate) fn with_current_pool<R>(borrower: impl FnOnce(FixedPool<'_>) -> R) -> R {
    fixed::with_worker(|worker| {
        borrower(match worker {
            Some(worker) => worker.pool(),
            None => FixedPool::of(global_fork_join_handle()),
        })
    })
}

/// Runs `f` on a worker of the global pool.
#[cold]
#[inline(never)]
pub(crate) fn install<R: Send>(f: impl FnOnce() -> R + Send) -> R {
    accepted(FixedPool::of(global_fork_join_handle()).install(f))
}
