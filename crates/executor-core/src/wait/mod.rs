//! Waiting for another thread: waiter lists, latches, deadlines and helping.

pub(crate) mod blocking_call;
pub(crate) mod interrupt_watch;
mod lease;
pub(crate) mod lock_waiters;
pub(crate) mod unblocker;
pub(crate) mod waiters;
pub mod worker;
