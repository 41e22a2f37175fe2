//! Tasks that one thread waits for together: a scope, a broadcast, or a call into another pool.
//!
//! A group has a [`StackJob`] that is never pushed. That gives it a place among the ancestors of
//! jobs, so one rule says what a waiting thread may run: whatever descends from what it waits for.
//!
//! # Why no pointer dangles
//!
//! 1. `unfinished` counts the body, and each [`GroupTask`] from its making to the end of its run.
//!    Only the body and unfinished tasks can reach the group, so the count never rises from 0.
//! 2. [`Group::run`] does not return, and cannot be unwound, until the count is 0: either it takes
//!    the count there itself, or it sees the job done.
//! 3. Counting down is a task's last use of the group, unless that leaves 0. Then marking the job
//!    done is.
#![allow(unsafe_code)]

use crate::stack_job::{AbortOnUnwind, JoinDeque, StackJob};
use executor_core::Task;
use executor_core::sync::Ordering::{AcqRel, Relaxed};
use executor_core::sync::{Arc, AtomicUsize, Mutex, Parker};
use std::collections::VecDeque;
use std::mem;
use std::ptr::{self, NonNull};

/// An emptied queue keeps a buffer of up to this many tasks for the next group.
const KEPT_CAPACITY: usize = 256;

pub(crate) struct Group<'a> {
    pub(crate) job: &'a StackJob<'a>,
    unfinished: AtomicUsize,
    pub(crate) options: GroupOptions,
}

#[derive(Clone, Copy)]
pub(crate) struct GroupOptions {
    /// Whether a thread runs the tasks that it has queued itself oldest first.
    pub(crate) is_fifo: bool,
    /// Whether the owner is a worker of another pool than the tasks are for.
    pub(crate) is_cross_pool: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct GroupRef(NonNull<Group<'static>>);

// SAFETY: through it another thread uses an atomic, reads the options, and follows the job as a
// `JobRef` does.
unsafe impl Send for GroupRef {}
// SAFETY: the same, since it is `Copy`.
unsafe impl Sync for GroupRef {}

/// A task that keeps its group alive until it has run.
#[must_use = "the group's owner waits for it"]
pub(crate) struct GroupTask {
    /// `None` for a broadcast that nobody waits for.
    group: Option<GroupRef>,
    task: Task,
}

impl Group<'_> {
    /// Calls `body`, and then `wait` until every task of the group has run.
    ///
    /// `deque` is the caller's, if it is a worker. If either closure unwinds, the process aborts.
    pub(crate) fn run(
        deque: Option<&JoinDeque>,
        options: GroupOptions,
        body: impl FnOnce(GroupRef),
        mut wait: impl FnMut(&StackJob<'_>),
    ) {
        let owner: Arc<Parker> = Parker::current();
        StackJob::with_unpushed(&owner, deque, |job| {
            let group = Group {
                job,
                unfinished: AtomicUsize::new(1),
                options,
            };
            let abort_on_unwind = AbortOnUnwind;
            body(GroupRef(NonNull::from(&group).cast()));
            if group.unfinished.fetch_sub(1, AcqRel) > 1 {
                while !job.is_done() {
                    wait(job);
                }
            }
            mem::forget(abort_on_unwind);
        });
    }
}

impl GroupRef {
    /// # Safety
    ///
    /// The group's body, or one of its tasks, must stay unfinished for `'a`.
    pub(crate) unsafe fn get<'a>(self) -> &'a Group<'a> {
        // SAFETY: by rule 2.
        unsafe { self.0.cast().as_ref() }
    }
}

impl GroupTask {
    pub(crate) fn new(group: &Group<'_>, task: Task) -> Self {
        group.unfinished.fetch_add(1, Relaxed);
        let group = Some(GroupRef(NonNull::from(group).cast()));
        Self { group, task }
    }

    pub(crate) fn detached(task: Task) -> Self {
        Self { group: None, task }
    }

    /// Has `run` consume the task on the thread of `deque`, and then lets the group's owner go on.
    ///
    /// `awaited` is what that thread is waiting for, if anything.
    pub(crate) fn run(
        self,
        deque: &JoinDeque,
        awaited: Option<&StackJob<'_>>,
        run: impl FnOnce(Task),
    ) {
        let Self { group, task } = self;
        let Some(group) = group else {
            return run(task);
        };
        // SAFETY: this task is unfinished until the count below.
        let job = NonNull::from(unsafe { group.get() }.job);
        if awaited.is_some_and(|it| ptr::addr_eq(it, job.as_ptr())) {
            // Only this thread waits for the group, so no other needs to recognise its parts.
            run(task);
        } else {
            // SAFETY: the same.
            deque.run_as_part_of(unsafe { job.as_ref() }, || run(task));
        }
        // SAFETY: this borrows only the atomic, which may be freed as soon as it has been changed.
        if unsafe { &(*group.0.as_ptr()).unfinished }.fetch_sub(1, AcqRel) == 1 {
            // SAFETY: the owner waits for this (rule 2), and only one thread takes the count to 0.
            unsafe { StackJob::finish_unpushed(job) };
        }
    }
}

/// Which tasks of a [`GroupQueue`] come first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    /// The newest group, in that group's order.
    Owner,
    /// The oldest task of the oldest group.
    Thief,
}

/// Queued tasks, sorted by group so that a waiting thread need not look at each.
#[derive(Default)]
pub(crate) struct GroupQueue {
    lists: Mutex<Lists>,
    /// Mirrors the number of tasks, so that an empty queue is never locked.
    len: AtomicUsize,
}

#[derive(Default)]
struct Lists {
    /// Oldest first. No list is empty, so each keeps its group alive.
    by_group: Vec<(GroupRef, VecDeque<Task>)>,
    unused: VecDeque<Task>,
    len: usize,
}

impl GroupQueue {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    pub(crate) fn push(&self, group: &Group<'_>, task: Task) {
        let GroupTask { task, .. } = GroupTask::new(group, task);
        let group = GroupRef(NonNull::from(group).cast());
        let lists = &mut *self.lists.lock();
        match lists.by_group.iter_mut().rfind(|(it, _)| *it == group) {
            Some((_, tasks)) => tasks.push_back(task),
            None => {
                lists.unused.push_back(task);
                lists.by_group.push((group, mem::take(&mut lists.unused)));
            }
        }
        lists.len += 1;
        self.len.store(lists.len, Relaxed);
    }

    /// Whether [`take`](Self::take) would find a task.
    pub(crate) fn has(&self, is_wanted: impl Fn(&Group<'_>) -> bool) -> bool {
        self.len() > 0 && self.lists.lock().find(End::Thief, is_wanted).is_some()
    }

    pub(crate) fn take(
        &self,
        end: End,
        is_wanted: impl Fn(&Group<'_>) -> bool,
    ) -> Option<GroupTask> {
        if self.len() == 0 {
            return None;
        }
        let lists = &mut *self.lists.lock();
        let position = lists.find(end, is_wanted)?;
        let (group, tasks) = &mut lists.by_group[position];
        // SAFETY: a queued task is unfinished.
        let task = match end == End::Thief || unsafe { group.get() }.options.is_fifo {
            true => tasks.pop_front(),
            false => tasks.pop_back(),
        }?;
        let group = Some(*group);
        if tasks.is_empty() {
            let (_, emptied) = lists.by_group.remove(position);
            if emptied.capacity() <= KEPT_CAPACITY {
                lists.unused = emptied;
            }
        }
        lists.len -= 1;
        self.len.store(lists.len, Relaxed);
        Some(GroupTask { group, task })
    }
}

impl Lists {
    fn find(&self, end: End, is_wanted: impl Fn(&Group<'_>) -> bool) -> Option<usize> {
        // SAFETY: each group here has a queued task, which nobody can take during this borrow.
        let mut groups = self.by_group.iter().map(|(it, _)| unsafe { it.get() });
        match end {
            End::Owner => groups.rposition(is_wanted),
            End::Thief => groups.position(is_wanted),
        }
    }
}
