//! Our executors, through their public API only.

use super::traits::{Pool, Refusing, Serving};
use executor_pool::prelude::*;
use executor_pool::{Builder, RejectionPolicy, Shedding, ThreadPoolExecutor};
use std::marker::PhantomData;

/// With the default queue and its default bound.
pub type DefaultPool = BlockingPool<()>;

/// With the default queue and no bound, as the Rust peers have none.
pub type UnboundedPool = BlockingPool<Unbounded>;

/// A departure from the default settings.
pub trait Variant: Sync + 'static {
    fn configure(builder: Builder) -> Builder {
        builder
    }
}

impl Variant for () {}

pub struct Unbounded;

impl Variant for Unbounded {
    fn configure(builder: Builder) -> Builder {
        builder.queue_capacity(usize::MAX)
    }
}

pub struct WithShedding;

impl Variant for WithShedding {
    fn configure(builder: Builder) -> Builder {
        builder.shedding(Shedding::default())
    }
}

/// A pool whose `execute` waits for room.
pub struct BlockingPool<V>(ThreadPoolExecutor, PhantomData<V>);

impl<V: Variant> Pool for BlockingPool<V> {
    fn new(workers: usize) -> Self {
        let builder = ThreadPoolExecutor::builder()
            .threads(workers)
            .rejection_policy(RejectionPolicy::Block);
        Self(V::configure(builder).build().unwrap(), PhantomData)
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.execute(task).unwrap();
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        let handle = self.0.submit(task).unwrap();
        move || handle.join().unwrap()
    }
}

impl<V: Variant> Serving for BlockingPool<V> {
    fn new(workers: usize) -> Self {
        Pool::new(workers)
    }

    fn offer(&self, task: impl FnOnce() + Send + 'static) {
        _ = self.0.try_execute(task);
    }
}

impl Refusing for ThreadPoolExecutor {
    fn new(workers: usize) -> Self {
        let builder = Self::builder().threads(workers);
        builder.queue_capacity(1).build().unwrap()
    }

    fn offer(&self, task: impl FnOnce() + Send + 'static) -> bool {
        self.execute(task).is_ok()
    }
}
