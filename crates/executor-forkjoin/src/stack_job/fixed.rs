//! What pools with fixed threads add to a job: standing for a group, and parking.
#![allow(unsafe_code)]

use super::{JoinDeque, Links, PENDING, StackJob, ancestors, parked_in, set_done};
use crate::permits::Permits;
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{Arc, AtomicUsize, Parker, SpinWait, UnsafeCell};
use std::ptr::NonNull;

impl StackJob<'_> {
    /// Lends `body` a job that stands for a group. It descends from what `deque` is running.
    pub(crate) fn with_unpushed(
        owner: &Arc<Parker>,
        deque: Option<&JoinDeque>,
        body: impl for<'a> FnOnce(&'a StackJob<'a>),
    ) {
        let (parent, mut no_work) = (deque.and_then(|it| it.running.get()), || ());
        let job = StackJob {
            state: AtomicUsize::new(PENDING),
            work: UnsafeCell::new(&mut no_work),
            links: UnsafeCell::new(Links { owner, parent }),
        };
        body(&job);
        // As in `push_during`.
        job.links.with_mut(|_| ());
    }

    /// Lets the owner of a group go on.
    ///
    /// # Safety
    ///
    /// As for [`set_done`].
    pub(crate) unsafe fn finish_unpushed(job: NonNull<Self>) {
        // SAFETY: as required.
        let (before, owner) = unsafe { set_done(job) };
        if before != PENDING {
            owner.unpark();
        }
    }

    fn with_ancestors(&self) -> impl Iterator<Item = &StackJob<'_>> {
        // SAFETY: it is borrowed.
        unsafe { ancestors(Some(self.to_ref())) }
    }

    /// Whether this is `other`, or a part of it.
    pub(crate) fn descends_from(&self, other: &StackJob<'_>) -> bool {
        self.with_ancestors()
            .any(|it| it.to_ref() == other.to_ref())
    }

    /// Like [`JoinDeque::wake_helper`], for a task of the group that this job stands for.
    pub(crate) fn wake_parked_ancestor(&self, permits: &Permits) -> bool {
        let woken = (self.with_ancestors()).find(|it| it.try_end_park(Some(permits)));
        woken.map(|job| job.links().owner.unpark()).is_some()
    }

    /// Marks the owner as parked in the pool of `permits`, unless the job is done.
    pub(crate) fn begin_park(&self, permits: Option<&Permits>) -> bool {
        let parked = parked_in(permits);
        (self
            .state
            .compare_exchange(PENDING, parked, Relaxed, Relaxed))
        .is_ok()
    }

    /// The wait of an owner that can help with nothing.
    pub(crate) fn await_outside(&self) {
        let mut spin_wait = SpinWait::new();
        while !self.is_done() && spin_wait.spin() {}
        self.begin_park(None);
        while !self.is_done() {
            self.links().owner.park(None);
        }
    }
}
