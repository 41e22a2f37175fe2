//! A worker's fields, and how it queues and runs one task.

use super::steal_backoff::StealBackoff;
use crate::permits::Activity;
use crate::pool::{Pool, WorkerLocal, WorkerShared, position};
use crate::queue::{Entry, Kind, LocalEntry};
use crate::slots::{Slot, Slots};
use crate::stack_job::StolenJob;
use executor_core::sync::{Arc, Parker, Recycled};
use executor_core::{RunOutcome, Task};
use std::cell::Cell;

pub(crate) struct Worker {
    pub(crate) pool: Arc<Pool>,
    pub(crate) local: WorkerLocal,
    pub(super) parker: Arc<Parker>,
    pub(super) activity: Cell<Activity>,
    /// Whether it has released its permit to block.
    pub(super) is_blocked: Cell<bool>,
    /// Counts searches for work, so that each source is first now and then.
    pub(super) searches: Cell<usize>,
    pub(super) steal_backoff: StealBackoff,
    /// Its worker index, if it has asked for one since it began running.
    index: Cell<Option<usize>>,
    /// The index of its slot, if the pool has fixed threads.
    pub(crate) slot_index: Cell<Option<usize>>,
    /// Whether it is a caller of `invoke`, and that slot is another thread's.
    pub(crate) borrows_slot: Cell<bool>,
    /// Set by a virtual thread whose poll is not its last.
    pub(crate) will_resume: Cell<bool>,
}

impl Worker {
    pub(super) fn new(pool: &Arc<Pool>) -> Self {
        Self {
            pool: Arc::clone(pool),
            local: pool.workers.take(pool.lifecycle.metrics()),
            parker: Parker::current(),
            activity: Cell::new(Activity::Idle),
            is_blocked: Cell::new(false),
            searches: Cell::new(0),
            steal_backoff: StealBackoff::default(),
            index: Cell::new(None),
            slot_index: Cell::new(None),
            borrows_slot: Cell::new(false),
            will_resume: Cell::new(false),
        }
    }

    #[inline]
    pub(super) fn set_activity(&self, activity: Activity) {
        let before = self.activity.replace(activity);
        if before != activity {
            if let Some(index) = self.index.take() {
                self.pool.indices.lock()[index] = false;
            }
            self.pool.permits.change_activity(before, activity);
        }
    }

    /// The pool's slots and the index of this worker's, if the pool has fixed threads.
    #[inline]
    pub(crate) fn slots(&self) -> Option<(&Slots, usize)> {
        self.slot_index.get().map(|it| (self.pool.slots(), it))
    }

    #[inline]
    pub(crate) fn slot(&self) -> Option<&Slot> {
        self.slots().map(|(slots, index)| &*slots.all[index])
    }

    /// This thread's worker index. It is chosen on first use, so other programs pay nothing for it.
    pub(crate) fn index(&self) -> Option<usize> {
        if let Some(index) = self.slot_index.get() {
            return Some(index);
        }
        if self.index.get().is_none() && self.activity.get() == Activity::Running {
            let (mut indices, limit) = (self.pool.indices.lock(), self.pool.permits.parallelism());
            let free = (0..limit).find(|&index| indices.get(index) != Some(&true))?;
            let length = indices.len().max(free + 1);
            indices.resize(length, false);
            indices[free] = true;
            self.index.set(Some(free));
        }
        self.index.get()
    }

    /// Queues a task on this thread's own deque.
    #[inline]
    pub(crate) fn push(&self, task: Task, kind: Kind) {
        self.push_local(LocalEntry::Other(Recycled::new(Entry { task, kind })));
    }

    #[inline(always)]
    pub(crate) fn push_local(&self, entry: LocalEntry) {
        let shared = &*self.local.shared;
        if let Some(task) = entry.raw() {
            task.set_position(position::LOCAL + shared.number as u32);
        }
        shared.pushes.increment();
        self.local.tasks.push(entry, &shared.tasks);
        self.pool.signal();
    }

    /// Runs a task that has been taken from a queue, with hooks and counts.
    #[inline]
    pub(crate) fn run_task(&self, Entry { task, kind }: Entry) {
        match kind {
            Kind::External => self.pool.submissions.depart(),
            // It was forked after `shutdown_now` had been through the queues.
            Kind::Awaited if self.pool.is_stopped() => _ = task.raw().map(|raw| raw.cancel()),
            _ => {}
        }
        self.set_activity(Activity::Running);
        self.count(self.pool.lifecycle.context().run(task));
    }

    /// The activity changes before the owner goes on, so that its next `join` sees us as idle.
    pub(super) fn run_stolen(&self, job: StolenJob, afterwards: Activity) {
        self.local.shared.steals.increment();
        self.set_activity(Activity::Running);
        (self.local.jobs).run(job, &self.pool.permits, || self.set_activity(afterwards));
    }

    /// A virtual thread counts as completed once, however many polls it takes.
    #[inline]
    pub(super) fn count(&self, outcome: RunOutcome) {
        self.local.metrics.finish(match self.will_resume.take() {
            true => RunOutcome::Skipped,
            false => outcome,
        });
    }

    /// The caller must then check whether the pool is drained, and look for work or signal.
    pub(crate) fn release_permit(&self) {
        self.local.tasks.shrink();
        self.set_activity(Activity::Idle);
        self.pool.permits.release();
        if let Some(slot) = self.slot() {
            slot.release();
        }
    }

    pub(crate) fn sees_work(&self) -> bool {
        let workers = self.pool.workers.seen_from(&self.local);
        !self.pool.submissions.tasks.is_empty()
            || workers.iter().any(|worker| worker.has_work())
            || self.pool.slots.as_deref().is_some_and(Slots::has_tasks)
    }

    /// Tries the other workers. The first varies, so that thieves spread out.
    pub(super) fn search<T>(&self, take: impl Fn(&WorkerShared) -> Option<T>) -> Option<T> {
        let workers = self.pool.workers.seen_from(&self.local);
        let own = self.local.shared.number;
        let scrambled = (self.searches.get().wrapping_add(own)).wrapping_mul(0x9E37_79B9) >> 16;
        let (before, from) = workers.split_at(scrambled % workers.len());
        let mut others = from.iter().chain(before).filter(|it| it.number != own);
        others.find_map(|worker| take(worker))
    }
}
