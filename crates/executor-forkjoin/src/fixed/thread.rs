//! Starting fixed threads: by the pool itself, or by whoever has built it.

use super::pool::{FixedPool, handle_panic};
use crate::pool::Pool;
use crate::slots::PanicHandler;
use crate::worker::{adopt_current_thread, current, run_fixed_worker};
use executor_core::runtime::{ControlWord, Job, contain};
use executor_core::sync::Arc;
use std::{fmt, io};

/// What only a pool can have whose threads are started by its builder's caller.
#[derive(Default)]
pub struct Options {
    /// Whether a caller of `invoke` may compute in the slot of an idle thread.
    pub lends_slots: bool,
    /// Whether it serves the whole process, and so cannot be shut down.
    pub is_global: bool,
    /// Takes the panics of detached tasks and of thread handlers, in place of the hooks.
    pub panic_handler: Option<PanicHandler>,
}

/// A worker that the pool has counted, and that somebody must give a thread.
pub struct FixedThread(Option<NewThread>);

struct NewThread {
    pool: Arc<Pool>,
    index: usize,
}

/// Starts all the pool's threads, with its thread factory.
pub(crate) fn start_threads(pool: &Arc<Pool>) -> io::Result<()> {
    for index in 0..pool.slots().all.len() {
        let (counted, job) = NewThread::count(pool, index);
        let started = (pool.lifecycle).start_thread(counted, job, || pool.drained.is_set());
        if let Err((_, cause)) = started {
            pool.lifecycle.control().cancel_start();
            return Err(cause);
        }
    }
    Ok(())
}

impl FixedPool<'_> {
    /// The worker with that index. Ask once for each.
    pub fn thread(self, index: usize) -> FixedThread {
        let (_, thread) = NewThread::count(self.0, index);
        self.0.lifecycle.control().confirm_start();
        FixedThread(Some(thread))
    }
}

impl NewThread {
    fn count(pool: &Arc<Pool>, index: usize) -> (ControlWord, Self) {
        let counted = pool.lifecycle.control().begin_start(|_| true);
        let pool = Arc::clone(pool);
        (counted.expect("the count has room"), Self { pool, index })
    }

    fn run_between(self, on_start: Option<&dyn Fn()>, on_exit: Option<&dyn Fn()>) {
        self.pool.lifecycle.worker_started();
        run_fixed_worker(&self.pool, self.index, on_start, on_exit);
        (self.pool.lifecycle).worker_stopped(|| self.pool.drained.is_set());
    }
}

impl Job for NewThread {
    fn run(self) {
        self.run_between(None, None);
    }

    fn abandon(self) {
        self.pool.lifecycle.worker_lost(|| ());
        self.pool.check_drained();
    }
}

impl FixedThread {
    /// Serves the pool until it has been shut down and drained. The handlers are called as a worker,
    /// with its index. A pool that lends its slots must have none.
    pub fn run(mut self, on_start: Option<&dyn Fn(usize)>, on_exit: Option<&dyn Fn(usize)>) {
        let thread = self.0.take().expect("only this and the drop take it");
        let (context, index) = (Arc::clone(thread.pool.lifecycle.context()), thread.index);
        let call = |it: &dyn Fn(usize)| contain(|| handle_panic(|| it(index)));
        let on_start = on_start.map(|handler| move || call(handler));
        let on_exit = on_exit.map(|handler| move || call(handler));
        let on_start = on_start.as_ref().map(|it| it as &dyn Fn());
        let on_exit = on_exit.as_ref().map(|it| it as &dyn Fn());
        context.enter(|| thread.run_between(on_start, on_exit));
    }

    /// Whether the calling thread may be [adopted](Self::adopt_current_thread): it is in no pool.
    pub fn can_adopt_current_thread() -> bool {
        current::with_worker(|worker| worker.is_none())
    }

    /// Makes the calling thread this worker for good, and returns. The pool is then never freed.
    ///
    /// # Panics
    ///
    /// If the thread is a worker already.
    pub fn adopt_current_thread(mut self) {
        assert!(Self::can_adopt_current_thread(), "it is in a pool already");
        let thread = self.0.take().expect("only this and the drop take it");
        adopt_current_thread(&thread.pool, thread.index);
    }
}

impl Drop for FixedThread {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            thread.abandon();
        }
    }
}

impl fmt::Debug for FixedThread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FixedThread").finish_non_exhaustive()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("lends_slots", &self.lends_slots)
            .field("is_global", &self.is_global)
            .finish_non_exhaustive()
    }
}
