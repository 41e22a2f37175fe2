//! How long a batch waits for room in a full executor.
//!
//! While one of its tasks is outstanding it waits without limit, and with a deadline until that.
//! Otherwise it is refused at once, unless its own work may be the reason that it has no place:
//!
//! - It has had tasks accepted, and another submitter may have been quicker to take their places.
//! - This thread's previous batch on the executor cancelled tasks, which are still leaving.
//! - The executor has no [`watch_room`](crate::Executor::watch_room), so its workers may not be
//!   back yet from the tasks of that previous batch.
//!
//! Then it waits for at most [`GRACE`]. An executor with `watch_room` wakes it. For any other no
//! event says that there is room, so there, and only there, it also tries again after pauses.

use crate::context;
use crate::time::{Moment, SYSTEM_CLOCK};
use std::time::Duration;

const GRACE: Duration = Duration::from_millis(100);
const FIRST_PAUSE: Duration = Duration::from_micros(50);
/// The longest pause while no exit of a task is to come, which would end the pause.
const LONGEST_IDLE_PAUSE: Duration = Duration::from_millis(1);

pub(super) fn note_batch(executor_key: usize, has_cancelled_tasks: bool) {
    context::set(
        |it| &it.last_batch,
        Some((executor_key, has_cancelled_tasks)),
    );
}

/// Whether this thread's previous batch may be why the executor is full. It says so only once.
pub(super) fn may_be_held_by_last_batch(executor_key: usize, reports_room: bool) -> bool {
    let last = context::get(|it| &it.last_batch);
    context::set(|it| &it.last_batch, None);
    last.is_some_and(|(key, has_cancelled_tasks)| {
        key == executor_key && (has_cancelled_tasks || !reports_room)
    })
}

/// The timing of one task's wait for room.
#[derive(Default)]
pub(super) struct Retries {
    give_up_at: Option<Moment>,
    pause: Duration,
}

impl Retries {
    /// When the grace ends, unless it has. It begins at the first call, if `is_deserved`.
    pub(super) fn end_of_grace(&mut self, is_deserved: impl FnOnce() -> bool) -> Option<Moment> {
        let now = SYSTEM_CLOCK.moment();
        self.give_up_at = (self.give_up_at).or_else(|| is_deserved().then(|| now.after(GRACE)));
        self.give_up_at.filter(|at| now < *at)
    }

    /// When to try again an executor that does not report room.
    pub(super) fn next_try(&mut self, has_outstanding: bool) -> Moment {
        self.pause = self.pause.saturating_mul(2).max(FIRST_PAUSE);
        if !has_outstanding {
            self.pause = self.pause.min(LONGEST_IDLE_PAUSE);
        }
        SYSTEM_CLOCK.moment().after(self.pause)
    }
}
