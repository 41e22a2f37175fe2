//! Deadlines and shedding in the shares' queues.
//!
//! Each queue has a watch of its own, so that a flood in one sheds nothing in another. It has the
//! clock, the thread and, unless the queue has its own, the limits of the executor underneath.

use super::queues::{Key, Queue};
use super::scheduler::Scheduler;
use super::settings::Settings;
use crate::service::rejected::{RejectReason, Rejected};
use crate::sync::Arc;
use crate::task::{CancelListener, QueueWatch, Task};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Keeps a queue, and so its watch, from being forgotten before the task is in it.
struct Kept<'a, K: Key>(&'a Scheduler<K>, &'a Arc<K>);

impl<K: Key> Drop for Kept<'_, K> {
    fn drop(&mut self) {
        (self.0.lock().queues).update(self.1, |queue| queue.handles -= 1);
    }
}

impl<K: Key> Scheduler<K> {
    pub(super) fn submit(
        self: &Arc<Self>,
        key: &Arc<K>,
        mut task: Task,
        applies_policy: bool,
    ) -> Result<(), Rejected> {
        if self.has_own_limits.load(Relaxed) {
            task.make_timed();
        }
        let task = self.capture_context(task);
        match task.is_timed() {
            true => self.submit_timed(key, task, applies_policy),
            false => self.submit_making_room(key, task, applies_policy),
        }
    }

    #[inline(never)]
    fn submit_timed(
        self: &Arc<Self>,
        key: &Arc<K>,
        mut task: Task,
        applies_policy: bool,
    ) -> Result<(), Rejected> {
        let watch = self.lock().queues.update(key, |queue| {
            queue.handles += 1;
            let watch = (queue.watch).get_or_insert_with(|| self.new_watch(task.watch()));
            let watch = Arc::clone(watch);
            self.apply_limits(queue);
            watch
        });
        let _kept = Kept(self, key);
        task.set_watch(&watch);
        self.submit_making_room(key, task, applies_policy)
    }

    fn new_watch(self: &Arc<Self>, underneath: Option<&Arc<QueueWatch>>) -> Arc<QueueWatch> {
        let watch = match underneath {
            Some(underneath) => underneath.new_child(),
            None => QueueWatch::new(Arc::clone(self.alarms())),
        };
        let this = Arc::downgrade(self);
        watch.set_remover(move |task| this.upgrade().iter().for_each(|it| it.cancelled(task)));
        watch
    }

    fn submit_making_room(
        self: &Arc<Self>,
        key: &Arc<K>,
        task: Task,
        applies_policy: bool,
    ) -> Result<(), Rejected> {
        let refuse = |task, waiting| {
            let detail = format!("{waiting} tasks are waiting for their turn");
            Err(self.refusal(task, |task| {
                Rejected::new(task, RejectReason::Saturated).with_detail(detail)
            }))
        };
        self.offer(key, task, applies_policy, |task, waiting| {
            let watch = self.lock().queues.get(key).and_then(|it| it.watch.clone());
            match watch.is_some_and(|watch| watch.make_room()) {
                true => self.offer(key, task, applies_policy, refuse),
                false => refuse(task, waiting),
            }
        })
    }

    pub(super) fn set_limits(&self, key: &Arc<K>, change: impl FnOnce(&mut Settings)) {
        self.lock().queues.update(key, |queue| {
            change(&mut queue.settings);
            (self.has_own_limits).fetch_or(queue.settings.has_limits(), Relaxed);
            self.apply_limits(queue);
        });
    }

    pub(super) fn set_every_queue_timeout(&self, timeout: Option<Duration>) {
        let mut state = self.lock();
        self.has_own_limits.store(timeout.is_some(), Relaxed);
        state.queues.defaults.queue_timeout = timeout;
        (state.queues.iter_mut()).for_each(|queue| queue.settings.queue_timeout = timeout);
    }

    fn apply_limits(&self, queue: &Queue<K>) {
        let Some(watch) = &queue.watch else { return };
        let (own, underneath) = (queue.settings, watch.parent_limits());
        let mut shedding = own.shedding.or(underneath.shedding);
        if self.is_serial() {
            shedding = shedding.map(|it| it.newest_first(false));
        }
        watch.change_limits(|limits| {
            limits.queue_timeout = own.queue_timeout.unwrap_or(underneath.queue_timeout);
            limits.shedding = shedding;
        });
    }
}
