//! Configuring a pool.

use crate::error::ThreadPoolBuildError;
use crate::global;
use crate::settings::{PoolKind, Settings};
use crate::thread_builder::{CustomSpawn, DefaultSpawn, ThreadBuilder, ThreadSpawn};
use crate::thread_pool::ThreadPool;
use std::any::Any;
use std::sync::Arc;
use std::{fmt, io, thread};

/// Configures a [`ThreadPool`], or the global pool.
pub struct ThreadPoolBuilder<S = DefaultSpawn> {
    settings: Settings,
    spawner: S,
}

impl Default for ThreadPoolBuilder {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            spawner: DefaultSpawn,
        }
    }
}

impl ThreadPoolBuilder {
    /// Starts from the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lends `with_pool` a pool whose threads may borrow, and have ended when this returns.
    ///
    /// Each thread calls `wrapper`, which must call [`ThreadBuilder::run`].
    pub fn build_scoped<W, F, R>(self, wrapper: W, with_pool: F) -> Result<R, ThreadPoolBuildError>
    where
        W: Fn(ThreadBuilder) + Sync,
        F: FnOnce(&ThreadPool) -> R,
    {
        let wrapper = &wrapper;
        thread::scope(|threads| {
            let spawn = |it: ThreadBuilder| {
                (it.to_std().spawn_scoped(threads, move || wrapper(it))).map(drop)
            };
            self.spawn_handler(spawn).build().map(|it| with_pool(&it))
        })
    }
}

impl<S: ThreadSpawn> ThreadPoolBuilder<S> {
    /// Makes the pool and starts all its threads.
    pub fn build(self) -> Result<ThreadPool, ThreadPoolBuildError> {
        (self.settings.start(PoolKind::Local, self.spawner)).map(ThreadPool)
    }

    /// Makes the global pool. It fails if there is one already, as there is after any parallel call.
    ///
    /// If a name, a stack size or a handler is set for its threads, only those compute in it.
    /// Otherwise so does a caller, in the place of an idle one.
    pub fn build_global(self) -> Result<(), ThreadPoolBuildError> {
        global::build(self.settings, self.spawner)
    }
}

impl<S> ThreadPoolBuilder<S> {
    /// Has `spawn` start the threads. Each must call [`ThreadBuilder::run`].
    ///
    /// It is called once for each while the pool is built, and never afterwards.
    pub fn spawn_handler<F>(self, spawn: F) -> ThreadPoolBuilder<CustomSpawn<F>>
    where
        F: FnMut(ThreadBuilder) -> io::Result<()>,
    {
        ThreadPoolBuilder {
            settings: self.settings,
            spawner: CustomSpawn(spawn),
        }
    }

    /// Names each thread after its index.
    pub fn thread_name<F>(mut self, closure: F) -> Self
    where
        F: FnMut(usize) -> String + 'static,
    {
        self.settings.thread_name = Some(Box::new(closure));
        self
    }

    /// How many threads the pool has.
    ///
    /// With 0, the default, it is the number in the environment variable `RAYON_NUM_THREADS`, or in
    /// the older `RAYON_RS_NUM_CPUS`. If that is missing or 0, it is the number of available CPUs.
    pub fn num_threads(mut self, num_threads: usize) -> Self {
        self.settings.num_threads = num_threads;
        self
    }

    /// Makes the thread that builds the pool its thread 0, for good. The pool is then never freed.
    ///
    /// That thread computes only within its own parallel calls, and when it yields. No spawn, start
    /// or exit handler is called for it.
    pub fn use_current_thread(mut self) -> Self {
        self.settings.uses_current_thread = true;
        self
    }

    /// Takes the panics that have no caller to resume in: of a [`spawn`](crate::spawn()), and of the
    /// start and exit handlers. If there is no handler, or it panics itself, the process aborts.
    pub fn panic_handler<H>(mut self, panic_handler: H) -> Self
    where
        H: Fn(Box<dyn Any + Send>) + Send + Sync + 'static,
    {
        self.settings.on_panic = Some(Box::new(panic_handler));
        self
    }

    /// The size of each thread's stack, in bytes.
    pub fn stack_size(mut self, stack_size: usize) -> Self {
        self.settings.stack_size = Some(stack_size);
        self
    }

    /// Has each thread run the tasks of its own [`spawn`](crate::spawn()) calls oldest first.
    #[deprecated(note = "use `spawn_fifo` or `scope_fifo` where the order matters")]
    pub fn breadth_first(mut self) -> Self {
        self.settings.is_breadth_first = true;
        self
    }

    /// Is called on each thread, with its index, before its first task.
    pub fn start_handler<H>(mut self, start_handler: H) -> Self
    where
        H: Fn(usize) + Send + Sync + 'static,
    {
        self.settings.on_start = Some(Arc::new(start_handler));
        self
    }

    /// Is called on each thread, with its index, after its last task.
    pub fn exit_handler<H>(mut self, exit_handler: H) -> Self
    where
        H: Fn(usize) + Send + Sync + 'static,
    {
        self.settings.on_exit = Some(Arc::new(exit_handler));
        self
    }
}

impl<S> fmt::Debug for ThreadPoolBuilder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPoolBuilder")
            .field("num_threads", &self.settings.num_threads)
            .field("use_current_thread", &self.settings.uses_current_thread)
            .field("stack_size", &self.settings.stack_size)
            .finish_non_exhaustive()
    }
}
