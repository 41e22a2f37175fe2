//! Why a pool could not be built, or would not take work.

use executor_forkjoin::Rejected;
use std::error::Error;
use std::{fmt, io};

/// The reason that a pool could not be built.
#[derive(Debug)]
pub struct ThreadPoolBuildError(pub(crate) Cause);

#[derive(Debug)]
pub(crate) enum Cause {
    GlobalPoolExists,
    CurrentThreadInPool,
    Spawn(io::Error),
}

impl ThreadPoolBuildError {
    pub(crate) fn is_lack_of_threads(&self) -> bool {
        matches!(&self.0, Cause::Spawn(cause) if cause.kind() == io::ErrorKind::Unsupported)
    }
}

impl fmt::Display for ThreadPoolBuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            // Programs compare this text, so it is part of the interface.
            Cause::GlobalPoolExists => {
                f.write_str("The global thread pool has already been initialized.")
            }
            Cause::CurrentThreadInPool => {
                f.write_str("`use_current_thread` was set, but this thread is in a pool already")
            }
            Cause::Spawn(cause) => cause.fmt(f),
        }
    }
}

impl Error for ThreadPoolBuildError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match &self.0 {
            Cause::Spawn(cause) => Some(cause),
            Cause::GlobalPoolExists | Cause::CurrentThreadInPool => None,
        }
    }
}

/// rayon's functions cannot report a refusal. There is one only after somebody has shut the pool
/// down, or bounded it, through its fork-join handle.
#[inline]
pub(crate) fn accepted<R>(outcome: Result<R, Rejected>) -> R {
    outcome.unwrap_or_else(|refusal| panic!("a rayon pool refused work: {refusal}"))
}
