//! Scopes, batches, maps, shares and serial executors, which work on any executor.

mod batch;
pub(crate) mod completion_service;
mod completions;
pub(crate) mod ext;
pub(crate) mod invoke;
pub(crate) mod map;
pub(crate) mod scope;
pub(crate) mod share;
