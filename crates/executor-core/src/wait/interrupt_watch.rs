//! Seeing an interrupt of the running task, and being woken by one.
//!
//! An interrupt comes from the task's own flag, or from the stop of an executor that runs it.

use super::worker;
use crate::notify::latch::Latch;
use crate::notify::subscribers::Subscription;
use crate::task::frame::{self, TaskFrame};
use crate::task::{Event, TaskSubscription};
use std::task::Waker;

/// Whether the running task has been asked to stop.
#[doc(alias = "isInterrupted")]
pub fn is_requested() -> bool {
    let is_requested = frame::inspect(|raw| {
        let mut is_requested = raw.is_some_and(|raw| raw.has_seen(Event::Interrupted));
        for_each_stop(|stop| is_requested |= stop.is_set());
        is_requested
    });
    is_requested.unwrap_or(false)
}

/// Shows `look` the stop of each executor whose `shutdown_now` interrupts the running task.
fn for_each_stop(mut look: impl FnMut(&Latch)) {
    TaskFrame::with_current(|frame| frame.for_each_stop(&mut look));
    worker::with_current(|worker| look(worker.stop()));
}

/// While this lives, an interrupt of the task that started it wakes a waker.
///
/// An earlier interrupt does not, so call [`is_requested`] after starting it.
#[derive(Debug, Default)]
pub struct InterruptWatch {
    _flag: Option<TaskSubscription>,
    _stops: Vec<Subscription>,
}

impl InterruptWatch {
    /// Watches the running task. Outside any task it does nothing.
    pub fn start(waker: &Waker) -> Self {
        let watch = frame::inspect(|raw| {
            let mut stops = Vec::new();
            for_each_stop(|stop| stops.push(stop.subscribe(waker.clone())));
            Self {
                _flag: raw.and_then(|raw| raw.subscribe_to(Event::Interrupted, waker)),
                _stops: stops,
            }
        });
        watch.unwrap_or_default()
    }
}
