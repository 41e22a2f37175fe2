//! Tasks that are submitted, awaited and cancelled together, on any executor.
//!
//! The `invoke_` calls, scopes and maps are all built on a [`Batch`].

mod group;
mod join;
mod room;
mod submit;

pub(crate) use group::{CancelCause, TaskGroup};
pub(crate) use join::{Batch, Caller};
pub(crate) use submit::{HasResult, NotSubmitted};
