//! Pools with fixed threads, on rayon's terms. For the stand-in for `rayon-core`; not stable.

mod pool;
mod scope;
mod thread;

pub use crate::slots::PanicHandler;
pub use pool::{FixedPool, FixedWorker, is_worker, with_worker};
pub use scope::Scope;
pub(crate) use thread::start_threads;
pub use thread::{FixedThread, Options};
