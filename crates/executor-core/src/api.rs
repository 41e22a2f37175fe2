//! The public types and traits.

#[cfg(feature = "futures")]
pub use crate::adapters::spawn::FutureSpawner;
#[cfg(feature = "tower")]
pub use crate::adapters::tower::{BlockingCall, BlockingLayer, BlockingService};
pub use crate::compose::completion_service::CompletionService;
pub use crate::compose::ext::ExecutorExt;
pub use crate::compose::invoke::{Failure, InvokeError};
pub use crate::compose::map::{FailFast, InputThread, Map, MapError, ScopedMap};
pub use crate::compose::scope::{Scope, ScopeCanceller, ScopeError, ScopedHandle, TryScope};
pub use crate::compose::share::{
    KeyedSerialExecutor, SerialExecutor, Share, Shares, SharesBuilder,
};
pub use crate::compose::timed::{RateLimit, RateLimitedExecutor};
pub use crate::error::{ConfigError, Interrupted, Panic, TaskError, WaitError};
pub use crate::future::{CancelOnDrop, Canceller, Exited, FutureTask, TaskHandle};
#[cfg(feature = "tokio")]
pub use crate::propagate::TokioRuntime;
pub use crate::propagate::{Deadline, ScopedValue, TaskContext};
pub use crate::schedule::{
    MissedTicks, Periodic, ScheduledExecutorExt, ScheduledExecutorService, ScheduledHandle,
    ScheduledTask, Sleep,
};
pub use crate::service::direct::DirectExecutor;
pub use crate::service::executor::{Executor, ExecutorService};
pub use crate::service::hooks::Hooks;
pub use crate::service::manual::ManualExecutor;
pub use crate::service::rejected::{RejectReason, Rejected};
pub use crate::service::run_state::{RunState, Terminated};
pub use crate::service::shutdown::{ExecutorServiceExt, ShutdownReport};
pub use crate::service::stats::Stats;
pub use crate::service::threads::WorkerThread;
pub use crate::service::when_full::WhenFull;
pub use crate::service::when_ready::WhenReady;
pub use crate::service::worker_state::WorkerState;
pub use crate::task::{RunOutcome, Shedding, Task, TaskInfo, TaskState};
pub use crate::time::{Clock, ManualClock};
