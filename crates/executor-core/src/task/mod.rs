//! The unit of work that executors pass around, and the cell that it shares with its handle.
//!
//! Nothing here waits. Each file uses only those above it in this list:
//!
//! | Files | Job |
//! |---|---|
//! | [`state`], [`listeners`] | The cell's states and rules (read these first), and who is told of a change |
//! | [`raw`] | [`RawTask`], the untyped reference to a cell |
//! | [`frame`] | Which task this thread is running |
//! | [`cancel`] | Cancelling and interrupting |
//! | [`refs`] | [`RunRef`] and [`JoinRef`], the runner's and the joiner's references |
//! | [`body`], [`cell`] | What a cell holds, and running it |
//! | [`watch`] | Ending the queued tasks that have waited too long |
//! | [`runnable`], [`inline`], [`labels`], [`task`] | [`Task`], which holds a closure or a `RunRef` |
//! | [`submitted`] | The context and the deadline that a task takes from its submitter |
//! | [`queue_notice`] | Waking a joiner when a task reaches a queue |
//!
//! [`nesting`] keeps tasks that run inside each other from overflowing the stack.

mod body;
mod cancel;
mod cell;
pub(crate) mod frame;
mod info;
mod inline;
mod labels;
mod listeners;
mod marks;
mod may_block;
pub mod nesting;
mod queue_notice;
mod raw;
mod refs;
mod runnable;
mod stack;
mod state;
mod submitted;
#[expect(clippy::module_inception, reason = "the file defines `Task`")]
mod task;
mod watch;

pub use body::Body;
pub(crate) use body::Once;
pub use cancel::{CancelListener, CancelRegistration};
pub use cell::allocate;
pub(crate) use cell::allocate_borrowing;
pub use info::{RunOutcome, TaskInfo};
pub(crate) use listeners::Event;
pub use may_block::{may_block, without_blocking};
pub use queue_notice::{QueueNotice, without_queue_notice};
pub use raw::{RawTask, Step, TaskSubscription};
pub use refs::{JoinRef, Joiner, RunRef};
pub use runnable::Runnable;
pub use state::TaskState;
pub use task::{Task, before_result};
pub(crate) use watch::{Alarms, Limits};
pub use watch::{QueueWatch, Shedding};
