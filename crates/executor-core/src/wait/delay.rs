//! A future that is ready after some time, on any runtime.
//!
//! One thread wakes all such futures, and exists only while there is one to wake:
//!
//! 1. A future lists its waker under the lock. If no thread is running it starts one, and otherwise
//!    it wakes the thread, whose next deadline may have changed.
//! 2. The thread ends when it finds the list empty, and says so under the same lock.

use super::blocking_call::Wait;
use crate::error::ContainedWaker;
use crate::sync::{Arc, MODELLED, Mutex, ThreadBuilder};
use crate::time::{Moment, SYSTEM_CLOCK, simulation};
use std::collections::BTreeMap;
use std::mem;
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// A deadline, and a number that tells equal ones apart.
type Key = (Moment, u64);

/// Is ready at a deadline on the system clock.
#[derive(Debug)]
pub struct Delay {
    timer: Arc<Mutex<Timer>>,
    deadline: Moment,
    listed_as: Option<Key>,
}

#[derive(Debug, Default)]
struct Timer {
    wakers: BTreeMap<Key, ContainedWaker>,
    next_number: u64,
    is_running: bool,
    /// Wakes the thread, once that has slept.
    thread: Option<Waker>,
}

impl Delay {
    /// Starts counting `length` now.
    pub fn new(length: Duration) -> Self {
        static SHARED: LazyLock<Arc<Mutex<Timer>>> = LazyLock::new(Arc::default);
        // A model's lock cannot outlive one execution, and a simulation has its own time.
        match MODELLED || simulation::is_on_fiber() {
            true => Self::on(Arc::default(), length),
            false => Self::on(Arc::clone(&SHARED), length),
        }
    }

    /// Another delay that has the same thread, also in a model.
    pub fn beside(&self, length: Duration) -> Self {
        Self::on(Arc::clone(&self.timer), length)
    }

    fn on(timer: Arc<Mutex<Timer>>, length: Duration) -> Self {
        Self {
            timer,
            deadline: SYSTEM_CLOCK.deadline(length),
            listed_as: None,
        }
    }

    fn list(&mut self, waker: ContainedWaker) {
        let mut timer = self.timer.lock();
        timer.next_number += 1;
        let key = *(self.listed_as).get_or_insert((self.deadline, timer.next_number));
        let _dropped_after_the_lock = timer.wakers.insert(key, waker);
        let was_running = mem::replace(&mut timer.is_running, true);
        let thread = timer.thread.take();
        drop(timer);
        thread.into_iter().for_each(Waker::wake);
        if !was_running {
            self.start_thread();
        }
    }

    /// If there is no thread to be had, the futures are woken early and try again.
    fn start_thread(&self) {
        let timer = Arc::clone(&self.timer);
        if let Some(fiber) = simulation::current() {
            return fiber.spawn_helper(Box::new(move || wake_when_due(&timer)));
        }
        let builder = ThreadBuilder::new().name("executor-delay".to_owned());
        if builder.spawn(move || wake_when_due(&timer)).is_err() {
            let mut timer = self.timer.lock();
            timer.is_running = false;
            let wakers = mem::take(&mut timer.wakers);
            drop(timer);
            wakers.into_values().for_each(ContainedWaker::wake);
        }
    }
}

fn wake_when_due(timer: &Mutex<Timer>) {
    let mut wait = Wait::uninterruptible().described_as(simulation::ALARM);
    loop {
        let mut timer = timer.lock();
        let Some(first) = timer.wakers.first_entry() else {
            timer.is_running = false;
            return;
        };
        let (deadline, _) = *first.key();
        if deadline <= SYSTEM_CLOCK.moment() {
            let waker = first.remove();
            drop(timer);
            waker.wake();
        } else {
            timer.thread = Some(wait.waker());
            drop(timer);
            // This wait cannot fail.
            _ = wait.park_until(deadline);
        }
    }
}

impl Future for Delay {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if self.deadline <= SYSTEM_CLOCK.moment() {
            return Poll::Ready(());
        }
        if self.deadline != Moment::NEVER {
            self.list(ContainedWaker::cloned(context.waker()));
        }
        Poll::Pending
    }
}

impl Drop for Delay {
    fn drop(&mut self) {
        let Some(key) = self.listed_as else { return };
        let mut timer = self.timer.lock();
        let _dropped_after_the_lock = timer.wakers.remove(&key);
        let is_unneeded = timer.wakers.is_empty();
        let thread = timer.thread.take_if(|_| is_unneeded);
        drop(timer);
        thread.into_iter().for_each(Waker::wake);
    }
}
