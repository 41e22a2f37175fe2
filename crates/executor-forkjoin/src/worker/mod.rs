//! A thread that computes in the pool: one of its own, or a caller of `invoke`.

pub(crate) mod current;
mod fixed;
mod help;
mod join;
mod parts;
mod run;
mod state;
mod steal_backoff;

pub(crate) use fixed::{adopt_current_thread, run_fixed_worker};
pub(crate) use parts::Awaited;
pub(crate) use run::{run_stranded, run_worker};
pub(crate) use state::Worker;
