//! Scopes, batches, maps and serial executors, which work on any executor.

pub(crate) mod batch;
pub(crate) mod completion_service;
pub(crate) mod ext;
pub(crate) mod map;
pub(crate) mod scope;
pub(crate) mod serial;
