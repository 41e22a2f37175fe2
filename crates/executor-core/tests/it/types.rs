//! What the compiler must allow and refuse. Variance is checked by `compile_fail` doctests.

use executor_core::{
    Canceller, Clock, ConfigError, Executor, ExecutorService, Failure, FutureTask, Hooks,
    Interrupted, InvokeError, ManualClock, Panic, Rejected, Task, TaskError, TaskHandle,
    Terminated, WaitError, WorkerThread,
};
use static_assertions::{assert_eq_size, assert_impl_all, assert_not_impl_any, assert_obj_safe};
use std::cell::Cell;
use std::error::Error;
use std::marker::PhantomPinned;
use std::rc::Rc;
use std::sync::Arc;

assert_impl_all!(TaskHandle<Cell<u8>>: Send, Sync, Future);
assert_impl_all!(TaskHandle<PhantomPinned>: Unpin);
assert_not_impl_any!(TaskHandle<Rc<u8>>: Send, Sync);
assert_not_impl_any!(TaskHandle<u8>: Clone);
assert_impl_all!(FutureTask<Cell<u8>>: Send);
assert_not_impl_any!(FutureTask<Rc<u8>>: Send, Sync);

assert_impl_all!(Task: Send);
assert_impl_all!(WorkerThread: Send);
assert_impl_all!(Terminated: Future, Send, Unpin);
assert_impl_all!(Canceller: Clone, Send, Sync, Unpin);
assert_impl_all!(Clock: Clone, Send, Sync);
assert_impl_all!(ManualClock: Clone, Send, Sync);

assert_obj_safe!(Executor, ExecutorService, Hooks);
assert_impl_all!(&'static dyn ExecutorService: ExecutorService);
assert_impl_all!(Box<dyn ExecutorService>: ExecutorService);
assert_impl_all!(Arc<dyn Executor>: Executor);

macro_rules! assert_boxable_errors {
    ($($error:ty),*) => {$(assert_impl_all!($error: Error, Send, Sync);)*};
}

assert_boxable_errors!(
    TaskError,
    Panic,
    WaitError,
    Interrupted,
    Rejected,
    ConfigError
);
assert_boxable_errors!(InvokeError<std::io::Error>, Failure<String>);

assert_eq_size!(Result<(), Rejected>, Rejected, TaskHandle<[u8; 100]>, usize);
