//! The traits, variants and fields of the types, all reached through `executor-factories` alone.

use executor_factories::queue::*;
use executor_factories::*;
use static_assertions::{assert_impl_all, assert_not_impl_any, assert_obj_safe};
use std::cell::Cell;
use std::error::Error;
use std::fmt::Debug;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

macro_rules! each {
    ($assert:ident: $($type:ty),+ => $traits:tt) => {$(each!(@one $assert, $type, $traits);)+};
    (@one $assert:ident, $type:ty, [$($trait:path),+]) => { $assert!($type: $($trait),+); };
}

type Single = Unconfigurable<ThreadPoolExecutor>;
type Timers = dyn ScheduledExecutorService;

assert_obj_safe!(
    Executor,
    ExecutorService,
    ScheduledExecutorService,
    BlockingQueue<u8>
);

each!(assert_impl_all:
    ThreadPoolExecutor, ScheduledThreadPoolExecutor, ForkJoinPool, ThreadPerTaskExecutor,
    VirtualThreadExecutor, Single
    => [ExecutorService, Debug]);
each!(assert_not_impl_any:
    ThreadPoolExecutor, ScheduledThreadPoolExecutor, ForkJoinPool, ThreadPerTaskExecutor,
    VirtualThreadExecutor, Single
    => [Clone, Deref]);
each!(assert_impl_all:
    PoolHandle, SchedulerHandle, ForkJoinHandle, ThreadPerTaskHandle, VirtualThreadHandle,
    Unconfigurable<PoolHandle>
    => [ExecutorService, Clone, Debug]);
each!(assert_impl_all:
    ScheduledThreadPoolExecutor, SchedulerHandle, Unconfigurable<SchedulerHandle>,
    &'static Timers, Box<Timers>, Arc<Timers>
    => [ScheduledExecutorService]);

each!(assert_impl_all:
    TaskError, Panic, WaitError, Interrupted, Rejected, ConfigError, StageError,
    InvokeError<std::io::Error>
    => [Error, Send, Sync]);
each!(assert_impl_all:
    RunOutcome, TaskState, WaitError, RejectReason, RunState
    => [Debug, Copy, Eq]);
each!(assert_impl_all: Canceller, ManualClock, StageError, Stats, Factory => [Clone, Send, Sync]);
assert_impl_all!(RunState: Ord);
assert_impl_all!(Stats: Default);
assert_impl_all!(Clock: From<ManualClock>);
assert_impl_all!(Terminated: Future<Output = ()>, Send);
assert_impl_all!(TaskHandle<u8>: From<ScheduledHandle<u8>>);
const _: () = assert!(size_of::<Rejected>() == size_of::<usize>());

each!(assert_impl_all: TaskHandle<u8>, ScheduledHandle<u8> => [Future<Output = Result<u8, TaskError>>]);
assert_impl_all!(CompletableFuture<u8>: Future<Output = Result<u8, StageError>>);
each!(assert_impl_all:
    TaskHandle<Cell<u8>>, ScheduledHandle<Cell<u8>>, CompletableFuture<Cell<u8>>
    => [Send, Sync, Unpin]);
each!(assert_not_impl_any:
    TaskHandle<Rc<u8>>, ScheduledHandle<Rc<u8>>, CompletableFuture<Rc<u8>>, Completer<Rc<u8>>,
    ArrayBlockingQueue<Rc<u8>>
    => [Send, Sync]);
each!(assert_impl_all:
    ArrayBlockingQueue<u8>, LinkedBlockingQueue<u8>, SynchronousQueue<u8>, LinkedBlockingDeque<u8>,
    PriorityBlockingQueue<u8>
    => [BlockingQueue<u8>]);

fn clone_a_stage<T: Clone>(stage: &CompletableFuture<T>) -> CompletableFuture<T> {
    stage.clone()
}

fn await_a_handle<T>(handle: TaskHandle<T>) -> impl Future<Output = Result<T, TaskError>> {
    handle
}

fn name_the_variants(
    panic: fn() -> Panic,
    rejected: Rejected,
    error: Arc<dyn Error + Send + Sync>,
) {
    _ = [
        RunOutcome::Completed,
        RunOutcome::Panicked,
        RunOutcome::Skipped,
    ];
    _ = [
        TaskError::Cancelled,
        TaskError::Panicked(panic()),
        TaskError::WouldDeadlock,
    ];
    _ = [Growth::QueueFirst, Growth::ThreadsFirst];
    _ = [
        InvokeError::Empty,
        InvokeError::AllFailed(vec![
            Failure::Returned(Interrupted),
            Failure::Task(TaskError::Cancelled),
        ]),
        InvokeError::Rejected(rejected),
        InvokeError::Wait(WaitError::TimedOut),
        InvokeError::Wait(WaitError::Interrupted),
    ];
    {
        use TaskState::*;
        _ = [Pending, Running, Succeeded, Panicked, Cancelled];
    }
    {
        use RejectReason::*;
        _ = [
            Saturated,
            Shutdown,
            SpawnFailed,
            Interrupted,
            WouldDeadlock,
            ZeroPeriod,
        ];
    }
    {
        use RunState::*;
        _ = [Running, Shutdown, Stop, Tidying, Terminated];
    }
    {
        use RejectionPolicy::*;
        _ = [
            Abort,
            CallerRuns,
            Discard,
            DiscardOldest,
            Block,
            BlockFor(Duration::MAX),
        ];
    }
    {
        use StageError::*;
        _ = [
            Failed(error),
            Panicked(Arc::new(panic())),
            Rejected(RejectReason::Shutdown),
        ];
        _ = [Cancelled, TimedOut, Abandoned];
    }
}

fn read_the_counts(it: Stats) -> ([usize; 4], [u64; 4]) {
    (
        [it.pool_size, it.active, it.largest_pool_size, it.queued],
        [it.submitted, it.completed, it.rejected, it.panicked],
    )
}
