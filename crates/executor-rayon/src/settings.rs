//! What a builder has been told, and how that becomes a running fork-join pool.

use crate::error::{Cause, ThreadPoolBuildError};
use crate::thread_builder::{ThreadBuilder, ThreadHandler, ThreadSpawn};
use executor_forkjoin::fixed::{FixedPool, FixedThread, Options, PanicHandler};
use executor_forkjoin::{ForkJoinHandle, ForkJoinPool, WhenFull};
use std::io::{self, Write};
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{env, process, thread};

/// The most threads that a pool can have. A request for more gets this many.
pub fn max_num_threads() -> usize {
    32_767
}

#[derive(Default)]
pub(crate) struct Settings {
    /// 0 leaves it to the environment.
    pub(crate) num_threads: usize,
    pub(crate) uses_current_thread: bool,
    pub(crate) is_breadth_first: bool,
    pub(crate) stack_size: Option<usize>,
    pub(crate) thread_name: Option<Box<dyn FnMut(usize) -> String>>,
    pub(crate) on_start: Option<ThreadHandler>,
    pub(crate) on_exit: Option<ThreadHandler>,
    pub(crate) on_panic: Option<PanicHandler>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PoolKind {
    Global,
    Local,
}

impl Settings {
    /// Builds the pool and starts its threads. After a failure those that have started end.
    pub(crate) fn start<S: ThreadSpawn>(
        mut self,
        kind: PoolKind,
        mut spawner: S,
    ) -> Result<ForkJoinHandle, ThreadPoolBuildError> {
        if self.uses_current_thread && !FixedThread::can_adopt_current_thread() {
            return Err(ThreadPoolBuildError(Cause::CurrentThreadInPool));
        }
        let is_global = kind == PoolKind::Global;
        let options = Options {
            lends_slots: is_global && !S::IS_CUSTOM && !self.configures_threads(),
            is_global,
            panic_handler: Some(or_abort(self.on_panic.take())),
        };
        let mut builder = (ForkJoinPool::builder().parallelism(self.thread_count()))
            .async_mode(self.is_breadth_first)
            .queue_capacity(usize::MAX)
            .when_full(WhenFull::Block);
        if is_global {
            builder = builder.name("rayon");
        }
        let handle = (builder.build_unstarted(options)).expect("these settings are valid");
        let pool = FixedPool::of(&handle);
        let started = catch_unwind(AssertUnwindSafe(|| self.start_threads(pool, &mut spawner)));
        if !matches!(started, Ok(Ok(()))) {
            pool.shutdown();
        }
        let started = started.unwrap_or_else(|panic| resume_unwind(panic));
        started.map_err(|cause| ThreadPoolBuildError(Cause::Spawn(cause)))?;
        Ok(handle)
    }

    fn start_threads(
        &mut self,
        pool: FixedPool<'_>,
        spawner: &mut impl ThreadSpawn,
    ) -> io::Result<()> {
        for index in usize::from(self.uses_current_thread)..pool.thread_count() {
            spawner.spawn(ThreadBuilder {
                name: self.thread_name.as_mut().map(|name| name(index)),
                worker: pool.thread(index),
                index,
                stack_size: self.stack_size,
                on_start: self.on_start.clone(),
                on_exit: self.on_exit.clone(),
            })?;
        }
        // Last, because it cannot be undone.
        if self.uses_current_thread {
            pool.thread(0).adopt_current_thread();
        }
        Ok(())
    }

    /// Whether the program may count on its closures running on the pool's own threads.
    fn configures_threads(&self) -> bool {
        self.uses_current_thread
            || self.stack_size.is_some()
            || self.thread_name.is_some()
            || self.on_start.is_some()
            || self.on_exit.is_some()
    }

    fn thread_count(&self) -> usize {
        let number_in = |variable| env::var(variable).ok()?.parse::<usize>().ok();
        let from_environment =
            || number_in("RAYON_NUM_THREADS").or_else(|| number_in("RAYON_RS_NUM_CPUS"));
        let count = (NonZero::new(self.num_threads))
            .or_else(|| NonZero::new(from_environment()?))
            .or_else(|| thread::available_parallelism().ok());
        count.map_or(1, NonZero::get).min(max_num_threads())
    }
}

/// As in rayon, a panic that nobody can be told of ends the process.
fn or_abort(handler: Option<PanicHandler>) -> PanicHandler {
    Box::new(move |payload| {
        let complaint = match &handler {
            None => "a detached rayon task panicked, and its pool has no panic handler",
            Some(handler) => match catch_unwind(AssertUnwindSafe(|| handler(payload))) {
                Ok(()) => return,
                Err(panic) => {
                    std::mem::forget(panic);
                    "a rayon pool's panic handler panicked"
                }
            },
        };
        _ = writeln!(io::stderr(), "{complaint}; aborting");
        process::abort()
    })
}
