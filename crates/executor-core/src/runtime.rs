//! What this workspace's executors need beyond the [`kit`](crate::kit), by layer. Not stable.

// Time as one word.
pub use crate::time::Moment;

// What each fiber of a simulation has to itself.
pub use crate::context::{callback_depth, set_callback_depth};
pub use crate::time::simulation::{forbid_fibers, outside_fiber, random};

// Containing the panics of other people's code.
pub use crate::error::{
    ContainedSpan, ContainedWaker, PanicHook, PanicReporter, contain, contain_subscriber, log_event,
};

// A submitter's context.
pub use crate::propagate::{Captured, ContextKind, without_inherited};

// Lists of wakers, and the latch.
pub use crate::notify::latch::Latch;
pub use crate::notify::subscribers::{Subscribers, Subscription, waker_calling};
pub use crate::notify::wait_list::{WaitKey, WaitList};

// The task cell and its references.
pub use crate::task::frame::TaskFrame;
pub use crate::task::{
    Body, CancelListener, CancelRegistration, JoinRef, Joiner, QueueNotice, QueueWatch, RawTask,
    RunRef, Runnable, Step, TaskSubscription, allocate, before_result, nesting,
    without_queue_notice,
};

// Blocking, interrupts, and what a task asks of its worker.
pub use crate::wait::blocking_call::Wait;
pub use crate::wait::delay::Delay;
pub use crate::wait::interrupt_watch::InterruptWatch;
pub use crate::wait::lock_waiters::LockWaiters;
pub use crate::wait::sleepers::WakeOrder;
pub use crate::wait::unblocker::forward_interrupt;
pub use crate::wait::waiters::{Place, Waiters};
pub use crate::wait::worker::{self, CurrentWorker, Help, Role};

// Tasks that borrow.
pub use crate::future::ErasedBorrow;

// Managing workers step by step, and attaching a monitor.
pub use crate::service::backlog_watch::BacklogWatch;
pub use crate::service::control::{Control, ControlWord};
pub use crate::service::executor_context::ExecutorContext;
pub use crate::service::metrics::{PoolMetrics, WorkerMetrics};
pub use crate::service::observer::Observer;
pub use crate::service::permits::Permits;
pub use crate::service::threads::{Job, available_cpus};

// A timer's link to its scheduler.
pub use crate::schedule::{Due, Timer, TimerContext, TimerQueue, timer_task};

// Handing a task from a timer to an executor.
pub use crate::compose::timed::{Backlog, drop_refused, take_refusal};
pub use crate::future::HeldTask;
pub use crate::task::{may_block, without_blocking};
