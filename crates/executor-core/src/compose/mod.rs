//! Scopes, batches, maps, shares, serial executors and rate limits, which work on any executor.

mod batch;
pub(crate) mod completion_service;
mod completions;
pub(crate) mod ext;
pub(crate) mod invoke;
pub(crate) mod map;
pub(crate) mod scope;
pub(crate) mod share;
pub(crate) mod timed;
