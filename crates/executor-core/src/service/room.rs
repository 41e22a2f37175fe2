//! Being woken when a full executor has room.

use crate::sync::Arc;
use crate::wait::waiters::{Place, Waiters};
use std::fmt;
use std::task::Waker;

/// A waker's registration with [`Executor::watch_room`](crate::Executor::watch_room).
///
/// Dropping it deregisters the waker, and passes on a wake-up for room that is still there.
#[must_use = "the waker is deregistered when this is dropped"]
pub struct RoomWatch {
    _guard: Box<dyn Send + Sync>,
}

impl RoomWatch {
    /// For your own executors: keeps `guard`, whose destructor deregisters the waker.
    pub fn new(guard: impl Send + Sync + 'static) -> Self {
        Self {
            _guard: Box::new(guard),
        }
    }

    /// Lines `waker` up among an executor's blocked submitters, who are woken one at a time.
    #[doc(hidden)]
    pub fn in_line<E: Send + Sync + 'static>(
        executor: &Arc<E>,
        line: fn(&E) -> &Waiters,
        has_room: fn(&E) -> bool,
        waker: &Waker,
    ) -> Self {
        Self::new(InLine {
            place: line(executor).line_up(waker.clone()),
            executor: Arc::clone(executor),
            line,
            has_room,
        })
    }
}

impl fmt::Debug for RoomWatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RoomWatch").finish_non_exhaustive()
    }
}

struct InLine<E> {
    executor: Arc<E>,
    place: Place,
    line: fn(&E) -> &Waiters,
    has_room: fn(&E) -> bool,
}

impl<E> Drop for InLine<E> {
    fn drop(&mut self) {
        let line = (self.line)(&self.executor);
        let was_woken = !line.leave(self.place);
        // One wake-up can stand for any amount of room.
        if was_woken && (self.has_room)(&self.executor) {
            line.notify(|| true);
        }
    }
}
