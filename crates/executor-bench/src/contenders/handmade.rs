//! Floors: the least that a pool can be. No shutdown, panic handling, resizing or statistics.

use super::inline_task::InlineTask;
use super::traits::Pool;
use crate::harness::leak;
use crossbeam_queue::ArrayQueue;
use crossbeam_utils::Backoff;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Thread};

/// A one-allocation result cell whose reader spins and yields briefly before it sleeps.
fn submit_spinning(
    pool: &'static impl Pool,
    task: impl FnOnce() -> u64 + Send + 'static,
) -> impl FnOnce() -> u64 {
    let cell = Arc::new(OnceLock::new());
    let writer = Arc::clone(&cell);
    pool.execute(move || _ = writer.set(task()));
    move || {
        let backoff = Backoff::new();
        while cell.get().is_none() && !backoff.is_completed() {
            backoff.snooze();
        }
        *cell.wait()
    }
}

/// Boxed closures in a crossbeam channel; unbounded if `SLOTS` is `usize::MAX`.
pub struct BoxChannel<const SLOTS: usize>(crossbeam_channel::Sender<Box<dyn FnOnce() + Send>>);

impl<const SLOTS: usize> Pool for BoxChannel<SLOTS> {
    fn new(workers: usize) -> Self {
        let (send, receive) = match SLOTS {
            usize::MAX => crossbeam_channel::unbounded::<Box<dyn FnOnce() + Send>>(),
            _ => crossbeam_channel::bounded(SLOTS),
        };
        for receive in vec![receive; workers] {
            thread::spawn(move || receive.iter().for_each(|task| task()));
        }
        Self(send)
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.send(Box::new(task)).unwrap();
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        submit_spinning(self, task)
    }
}

impl super::traits::Refusing for BoxChannel<1> {
    fn new(workers: usize) -> Self {
        Pool::new(workers)
    }

    fn offer(&self, task: impl FnOnce() + Send + 'static) -> bool {
        self.0.try_send(Box::new(task)).is_ok()
    }
}

/// Inline closures in a lock-free array. Idle workers spin, yield, then park.
/// A producer that finds the array full spins and yields, and never sleeps.
pub struct InlineArray<const SLOTS: usize>(&'static Shared);

struct Shared {
    /// Its operations are sequentially consistent, or a wake-up could be lost.
    queue: ArrayQueue<InlineTask>,
    parked_count: AtomicUsize,
    parked: Mutex<Vec<Thread>>,
}

impl Shared {
    fn edit_parked<R>(&self, edit: impl FnOnce(&mut Vec<Thread>) -> R) -> R {
        let mut parked = self.parked.lock().unwrap();
        let result = edit(&mut parked);
        self.parked_count.store(parked.len(), SeqCst);
        result
    }

    fn work(&self) {
        let (me, backoff) = (thread::current(), Backoff::new());
        loop {
            if let Some(task) = self.queue.pop() {
                task.run();
                backoff.reset();
            } else if !backoff.is_completed() {
                backoff.snooze();
            } else {
                self.edit_parked(|parked| parked.push(me.clone()));
                let task = self.queue.pop();
                if task.is_none() {
                    thread::park();
                }
                self.edit_parked(|parked| parked.retain(|thread| thread.id() != me.id()));
                task.into_iter().for_each(InlineTask::run);
                backoff.reset();
            }
        }
    }
}

impl<const SLOTS: usize> Pool for InlineArray<SLOTS> {
    fn new(workers: usize) -> Self {
        let shared = leak(Shared {
            queue: ArrayQueue::new(SLOTS),
            parked_count: AtomicUsize::new(0),
            parked: Mutex::default(),
        });
        (0..workers).for_each(|_| _ = thread::spawn(|| shared.work()));
        Self(shared)
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        let (mut task, backoff) = (InlineTask::new(task), Backoff::new());
        while let Err(refused) = self.0.queue.push(task) {
            task = refused;
            backoff.snooze();
        }
        if self.0.parked_count.load(SeqCst) > 0
            && let Some(worker) = self.0.edit_parked(Vec::pop)
        {
            worker.unpark();
        }
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        submit_spinning(self, task)
    }
}
