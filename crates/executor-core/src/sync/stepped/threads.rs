//! Threads that the scheduler starts, and that sleep in it.

use super::scheduler::{Action, Awaited, address_of, current, report};
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use std::{io, thread};

/// Puts one thread to sleep and wakes it. An early notification is kept.
#[derive(Debug, Default)]
pub(in crate::sync) struct Signal {
    is_notified: AtomicBool,
}

impl Signal {
    pub(in crate::sync) fn for_this_thread() -> Self {
        Self::default()
    }

    pub(in crate::sync) fn wait(&self, _timeout: Option<Duration>) {
        while !self.is_notified.swap(false, SeqCst) {
            current().block(address_of(self), Awaited::WakeUp);
        }
    }

    pub(in crate::sync) fn nap(&self, _length: Duration) {}

    pub(in crate::sync) fn notify(&self) {
        self.is_notified.store(true, SeqCst);
        report(address_of(self), Action::Wake, Location::caller());
    }
}

/// Starts a thread. The scheduler chooses its name and its stack.
#[derive(Debug, Default)]
pub struct ThreadBuilder(());

#[allow(missing_docs, reason = "the methods are the standard library's")]
impl ThreadBuilder {
    pub fn new() -> Self {
        Self(())
    }

    pub fn name(self, _name: String) -> Self {
        self
    }

    pub fn stack_size(self, _bytes: usize) -> Self {
        self
    }

    pub fn spawn(self, body: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
        let ended = Arc::new(Signal::default());
        let handle = JoinHandle(Arc::clone(&ended), PhantomData);
        current().spawn(Box::new(move || {
            body();
            ended.notify();
        }));
        Ok(handle)
    }
}

/// The means to wait for a thread's end.
#[derive(Debug)]
pub struct JoinHandle<T>(Arc<Signal>, PhantomData<T>);

impl JoinHandle<()> {
    /// Waits until the thread's closure has returned.
    pub fn join(self) -> thread::Result<()> {
        self.0.wait(None);
        Ok(())
    }
}
