//! As much of `threadpool`'s API as its tests use, on `executor-pool`.

use executor_pool::prelude::*;
use executor_pool::{PoolHandle, ThreadPoolExecutor};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, thread};

#[derive(Clone, Default)]
pub struct Builder {
    threads: usize,
    name: Option<String>,
}

impl Builder {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn num_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub fn thread_name(self, name: String) -> Self {
        let name = Some(name);
        Self { name, ..self }
    }

    pub fn build(self) -> ThreadPool {
        let mut builder = ThreadPoolExecutor::builder().threads(self.threads);
        if let Some(name) = self.name.clone() {
            // Ours are numbered.
            let named = move || thread::Builder::new().name(name.clone());
            builder = builder.thread_factory(move |worker| named().spawn(|| worker.run()));
        }
        let pool = builder.queue_capacity(usize::MAX).build().unwrap();
        ThreadPool(pool.handle(), self.name, Arc::new(Owner(Some(pool))))
    }
}

struct Owner(Option<ThreadPoolExecutor>);

/// Their drop does not wait.
impl Drop for Owner {
    fn drop(&mut self) {
        self.0.take().unwrap().shutdown_background();
    }
}

#[derive(Clone)]
pub struct ThreadPool(PoolHandle, Option<String>, Arc<Owner>);

impl ThreadPool {
    pub fn new(threads: usize) -> Self {
        Builder::new().num_threads(threads).build()
    }

    pub fn with_name(name: String, threads: usize) -> Self {
        Builder::new()
            .num_threads(threads)
            .thread_name(name)
            .build()
    }

    pub fn execute(&self, job: impl FnOnce() + Send + 'static) {
        self.0.execute(job).unwrap();
    }

    pub fn join(&self) {
        self.0.await_quiescence(Duration::MAX).unwrap();
    }

    pub fn set_num_threads(&mut self, threads: usize) {
        self.0.resize(threads, threads).unwrap();
    }

    pub fn active_count(&self) -> usize {
        self.0.stats().active
    }

    pub fn max_count(&self) -> usize {
        self.0.max_threads()
    }

    pub fn panic_count(&self) -> usize {
        self.0.stats().panicked as usize
    }
}

impl PartialEq for ThreadPool {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.2, &other.2)
    }
}

impl fmt::Debug for ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool")
            .field("name", &self.1)
            .field("queued_count", &self.0.stats().queued)
            .field("active_count", &self.active_count())
            .field("max_count", &self.max_count())
            .finish()
    }
}
