//! A thread that computes in the pool: one of its own, or a caller of `invoke`.

pub(crate) mod current;
mod help;
mod join;
mod run;
mod state;
mod steal_backoff;

pub(crate) use run::{run_stranded, run_worker};
pub(crate) use state::Worker;
