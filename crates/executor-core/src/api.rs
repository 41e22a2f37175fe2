//! The public types and traits.

pub use crate::clock::{Clock, ManualClock};
pub use crate::completion_service::CompletionService;
pub use crate::direct::DirectExecutor;
pub use crate::error::{
    ConfigError, Failure, Interrupted, InvokeError, Panic, RejectReason, Rejected, TaskError,
    WaitError,
};
pub use crate::executor::{Executor, ExecutorService};
pub use crate::ext::ExecutorExt;
pub use crate::future::{Canceller, FutureTask, TaskHandle, TaskState};
pub use crate::hooks::Hooks;
pub use crate::manual::ManualExecutor;
pub use crate::map::{Map, MapError, ScopedMap};
pub use crate::run_state::{RunState, Terminated};
pub use crate::schedule::{
    MissedTicks, Periodic, ScheduledExecutorExt, ScheduledExecutorService, ScheduledHandle,
    ScheduledTask, Sleep,
};
pub use crate::scope::{Scope, ScopeError, ScopedHandle, TryScope};
pub use crate::serial::{KeyedSerialExecutor, SerialExecutor};
pub use crate::stats::Stats;
pub use crate::task::{RunOutcome, Task, TaskInfo};
pub use crate::threads::WorkerThread;
pub use crate::when_full::WhenFull;
