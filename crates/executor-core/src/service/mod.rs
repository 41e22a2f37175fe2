//! The executor traits, and the parts that every executor is built from.

pub(crate) mod backlog_watch;
pub(crate) mod control;
pub(crate) mod direct;
pub(crate) mod executor;
pub(crate) mod executor_context;
pub(crate) mod forward;
pub(crate) mod hooks;
pub(crate) mod lifecycle;
mod limits;
pub(crate) mod manual;
pub(crate) mod metrics;
pub(crate) mod observer;
pub(crate) mod owner;
pub(crate) mod permits;
mod prepare;
mod quiescence;
pub(crate) mod rejected;
pub(crate) mod room;
pub(crate) mod run_state;
pub(crate) mod settings;
pub(crate) mod shutdown;
pub(crate) mod stats;
pub(crate) mod threads;
pub(crate) mod when_full;
pub(crate) mod when_ready;
pub(crate) mod worker;
pub(crate) mod worker_state;
