//! One thread of a pool, before it has started.

use executor_forkjoin::fixed::FixedThread;
use std::sync::Arc;
use std::{fmt, io, thread};

pub(crate) type ThreadHandler = Arc<dyn Fn(usize) + Send + Sync>;

/// What a [spawn handler](crate::ThreadPoolBuilder::spawn_handler) is given: a worker that needs a
/// thread to [`run`](Self::run) on.
pub struct ThreadBuilder {
    pub(crate) worker: FixedThread,
    pub(crate) index: usize,
    pub(crate) name: Option<String>,
    pub(crate) stack_size: Option<usize>,
    pub(crate) on_start: Option<ThreadHandler>,
    pub(crate) on_exit: Option<ThreadHandler>,
}

impl ThreadBuilder {
    /// The worker's index, which is below the pool's number of threads.
    pub fn index(&self) -> usize {
        self.index
    }

    /// What [`thread_name`](crate::ThreadPoolBuilder::thread_name) calls this thread, if it was set.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The [`stack_size`](crate::ThreadPoolBuilder::stack_size) in bytes, if it was set.
    pub fn stack_size(&self) -> Option<usize> {
        self.stack_size
    }

    /// Works for the pool until that has been dropped and has no work left.
    pub fn run(self) {
        let on_start = self.on_start.as_deref().map(|it| it as &dyn Fn(usize));
        let on_exit = self.on_exit.as_deref().map(|it| it as &dyn Fn(usize));
        self.worker.run(on_start, on_exit);
    }

    /// A standard builder with this thread's name and stack size.
    pub(crate) fn to_std(&self) -> thread::Builder {
        let mut builder = thread::Builder::new();
        if let Some(name) = &self.name {
            builder = builder.name(name.clone());
        }
        if let Some(bytes) = self.stack_size {
            builder = builder.stack_size(bytes);
        }
        builder
    }
}

impl fmt::Debug for ThreadBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadBuilder")
            .field("index", &self.index)
            .field("name", &self.name)
            .field("stack_size", &self.stack_size)
            .finish_non_exhaustive()
    }
}

pub(crate) use unnameable::{CustomSpawn, DefaultSpawn, ThreadSpawn};

/// These appear in the builder's signatures, but users cannot name or implement them.
mod unnameable {
    use super::{ThreadBuilder, io};

    /// A way to start a pool's threads.
    pub trait ThreadSpawn {
        /// Whether the threads may have something that an ordinary one lacks.
        const IS_CUSTOM: bool;

        /// Starts a thread that runs `thread`.
        fn spawn(&mut self, thread: ThreadBuilder) -> io::Result<()>;
    }

    /// Starts them with the standard library.
    #[derive(Debug, Default)]
    pub struct DefaultSpawn;

    /// Starts them with a spawn handler.
    #[derive(Debug)]
    pub struct CustomSpawn<F>(pub(crate) F);

    impl ThreadSpawn for DefaultSpawn {
        const IS_CUSTOM: bool = false;

        fn spawn(&mut self, thread: ThreadBuilder) -> io::Result<()> {
            thread.to_std().spawn(|| thread.run()).map(drop)
        }
    }

    impl<F: FnMut(ThreadBuilder) -> io::Result<()>> ThreadSpawn for CustomSpawn<F> {
        const IS_CUSTOM: bool = true;

        fn spawn(&mut self, thread: ThreadBuilder) -> io::Result<()> {
            (self.0)(thread)
        }
    }
}
