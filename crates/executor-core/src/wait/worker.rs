//! What a task can ask of the executor whose worker is running it.

use crate::Task;
use crate::runtime::{Latch, RawTask};
use std::cell::RefCell;
use std::rc::Rc;

crate::per_thread! {
    static HOST: RefCell<Option<Rc<dyn Host>>> = RefCell::new(None);
}

/// A worker, as its tasks see it.
pub trait Host {
    /// The id of the executor's [`ExecutorContext`](crate::runtime::ExecutorContext).
    fn executor(&self) -> u32;

    /// Is set when all the executor's tasks are to be interrupted.
    fn stop(&self) -> &Latch;

    /// Called before this worker blocks on `task`. Runs it, if it is waiting in this executor.
    fn help(&self, task: &RawTask) -> Help;

    /// Called when a join has not been helped to its end. It may sleep until `task` is done.
    fn wait_for(&self, _task: &RawTask) {}

    /// Accepts a new task and runs it now, inside the current one, with hooks and counts.
    fn run_nested(&self, task: Task);
}

/// The answer to [`Host::help`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Help {
    /// The worker ran the task.
    Ran,
    /// The task is elsewhere, or not due, so the worker must wait.
    Unable,
    /// The task is waiting here, but must not be run out of turn.
    WouldDeadlock,
}

/// Runs `body` with this thread as the worker `host`.
pub fn serve_as<R>(host: Rc<dyn Host>, body: impl FnOnce() -> R) -> R {
    struct Restore(Option<Rc<dyn Host>>);

    impl Drop for Restore {
        fn drop(&mut self) {
            _ = HOST.try_with(|host| host.replace(self.0.take()));
        }
    }

    let outer = HOST.try_with(|current| current.replace(Some(host)));
    let _outer = Restore(outer.ok().flatten());
    body()
}

/// The worker that this thread is, if any.
pub(crate) fn host() -> Option<Rc<dyn Host>> {
    HOST.try_with(|host| host.borrow().clone()).ok()?
}

/// Calls `call` if this thread is a worker.
pub fn with_host<R>(call: impl FnOnce(&dyn Host) -> R) -> Option<R> {
    host().map(|host| call(&*host))
}

/// Whether this thread is a worker of that executor.
pub fn works_for(executor: u32) -> bool {
    with_host(|host| host.executor()) == Some(executor)
}

#[inline]
pub(crate) fn help(task: &RawTask) -> Help {
    with_host(|host| host.help(task)).unwrap_or(Help::Unable)
}
