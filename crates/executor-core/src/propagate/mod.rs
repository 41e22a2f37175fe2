//! What travels from a submitter to its task: contexts, scoped values and deadlines.
//!
//! | File | Job |
//! |---|---|
//! | [`deadline`] | [`Deadline`], as a value |
//! | [`inherited`] | The scoped values and the deadline of the running code |
//! | [`scoped_value`] | [`ScopedValue`] |
//! | [`task_context`] | The trait [`TaskContext`], and its cases |
//! | [`captured`] | All of those, taken on one thread and entered on another |

mod captured;
mod deadline;
pub(crate) mod inherited;
mod scoped_value;
mod task_context;

pub use captured::Captured;
pub use deadline::Deadline;
pub use inherited::without_inherited;
pub use scoped_value::ScopedValue;
#[cfg(feature = "tokio")]
pub use task_context::TokioRuntime;
pub use task_context::{ContextKind, TaskContext};
