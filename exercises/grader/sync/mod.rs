//! Locks, atomics, threads and time for the exercises. Loom sees these, and does not see std's.
//!
//! They are std's with less to type. A lock is never poisoned, so there is nothing to unwrap.
//! An atomic is sequentially consistent, as in Java, so it takes no `Ordering`.

mod atomic;
mod lock;
pub mod thread;
mod time;

pub use std::sync::{Arc, Weak};
pub use std::time::Duration;

pub use atomic::{AtomicBool, AtomicIsize, AtomicU8, AtomicU32, AtomicU64, AtomicUsize};
pub use lock::{Condvar, Mutex, MutexGuard};
pub use time::Instant;
