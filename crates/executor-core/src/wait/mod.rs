//! Waiting for another thread: deadlines, interrupts, searching and helping.

pub(crate) mod blocking_call;
pub(crate) mod delay;
pub(crate) mod interrupt_watch;
mod lease;
pub(crate) mod lock_waiters;
pub(crate) mod sleepers;
pub(crate) mod unblocker;
pub(crate) mod waiters;
pub mod worker;
