//! Timing each task on the thread that runs it.
//!
//! A task in progress has a [`Slot`] to itself, so workers share no cache line and take no lock for
//! a task without a name. A thread keeps its slots for its next tasks, and hands them back when it
//! ends. Readers add up all the slots that there have ever been.

use crate::histogram::{AtomicHistogram, Histogram};
use executor_core::runtime::{Moment, Observer, RawTask};
use executor_core::sync::CachePadded;
use executor_core::{Clock, RunOutcome, Task, TaskInfo};
use parking_lot::Mutex;
use std::any::Any;
use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

thread_local! {
    /// The slots that this thread has between tasks. It has several if tasks nest, or if it
    /// computes for several pools.
    static SPARE: RefCell<Vec<SlotGuard>> = const { RefCell::new(Vec::new()) };
}

/// The observer that times one pool's tasks.
pub(crate) struct TaskTimer {
    clock: Clock,
    /// Whether tasks are started in a way that lets us interrupt them.
    interrupts: AtomicBool,
    slots: Arc<Mutex<Slots>>,
}

#[derive(Default)]
struct Slots {
    all: Vec<Arc<CachePadded<Slot>>>,
    free: Vec<Arc<CachePadded<Slot>>>,
}

/// A thread's sole use of a slot. Dropping it frees the slot.
struct SlotGuard {
    slot: Arc<CachePadded<Slot>>,
    slots: Weak<Mutex<Slots>>,
}

/// The task in progress on one thread, and the times of those before it.
#[derive(Default)]
struct Slot {
    /// The complement of the moment at which the task in progress began, so 0 if there is none.
    started: AtomicU64,
    /// These two are in nanoseconds, and since the last [`TaskTimer::take_extremes`].
    longest_wait: AtomicU64,
    longest_run: AtomicU64,
    waits: AtomicHistogram,
    runs: AtomicHistogram,
    labels: Mutex<Labels>,
}

/// What does not fit in an atomic. Only a task with a name or an interrupter takes its lock.
#[derive(Default)]
struct Labels {
    /// Set before `started` and cleared after it, so a reader with the lock sees a matching pair.
    current: Option<(TaskInfo, Option<RawTask>)>,
    longest_run: Option<(u64, TaskInfo)>,
    /// The name of the thread that has the slot.
    worker: Arc<str>,
}

/// A task that is running, or has run.
#[derive(Default)]
pub(crate) struct Run {
    pub(crate) length: Duration,
    pub(crate) name: Option<String>,
    pub(crate) worker: Arc<str>,
    pub(crate) interrupter: Option<RawTask>,
}

impl TaskTimer {
    pub(crate) fn new(clock: Clock) -> Arc<Self> {
        Arc::new(Self {
            clock,
            interrupts: AtomicBool::new(false),
            slots: Arc::default(),
        })
    }

    pub(crate) fn set_interrupts(&self, interrupts: bool) {
        self.interrupts.store(interrupts, Relaxed);
    }

    fn all_slots(&self) -> Vec<Arc<CachePadded<Slot>>> {
        self.slots.lock().all.clone()
    }

    /// The waits and the run times.
    pub(crate) fn histograms(&self) -> (Histogram, Histogram) {
        let slots = self.all_slots();
        (
            Histogram::sum_of(slots.iter().map(|slot| &slot.waits)),
            Histogram::sum_of(slots.iter().map(|slot| &slot.runs)),
        )
    }

    /// The tasks in progress.
    pub(crate) fn running(&self) -> Vec<Run> {
        let now = self.now();
        let slots = self.all_slots().into_iter();
        let running = slots.filter_map(|slot| {
            let labels = slot.labels.lock();
            let started = Moment::from_bits(!slot.started.load(Relaxed));
            let current = labels.current.as_ref();
            (started != Moment::NEVER).then(|| Run {
                length: now.since(started),
                name: current.and_then(|(task, _)| task.name().map(str::to_owned)),
                worker: Arc::clone(&labels.worker),
                interrupter: current.and_then(|(_, raw)| raw.clone()),
            })
        });
        running.collect()
    }

    /// The longest wait and the longest run that have ended since the last call.
    pub(crate) fn take_extremes(&self) -> (Duration, Run) {
        let (mut wait, mut run) = (0, (0, None));
        for slot in self.all_slots() {
            wait = wait.max(slot.longest_wait.swap(0, Relaxed));
            let unnamed = (slot.longest_run.swap(0, Relaxed), None);
            let labelled = slot.labels.lock().longest_run.take();
            let labelled = labelled.map(|(nanos, task)| (nanos, task.name().map(str::to_owned)));
            run = run.max(unnamed).max(labelled.unwrap_or_default());
        }
        let run = Run {
            length: Duration::from_nanos(run.0),
            name: run.1,
            ..Run::default()
        };
        (Duration::from_nanos(wait), run)
    }

    #[inline]
    fn take_slot(&self) -> SlotGuard {
        let is_ours = |guard: &SlotGuard| guard.slots.as_ptr() == Arc::as_ptr(&self.slots);
        let spare = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            let place = spare.iter().rposition(is_ours)?;
            Some(spare.swap_remove(place))
        });
        spare
            .ok()
            .flatten()
            .unwrap_or_else(|| self.take_free_slot())
    }

    #[cold]
    fn take_free_slot(&self) -> SlotGuard {
        // A caller of `invoke` can outlive any number of pools.
        _ = SPARE.try_with(|spare| spare.borrow_mut().retain(|it| it.slots.strong_count() > 0));
        let mut slots = self.slots.lock();
        let slot = slots.free.pop().unwrap_or_else(|| {
            let slot = Arc::default();
            slots.all.push(Arc::clone(&slot));
            slot
        });
        drop(slots);
        let thread = thread::current();
        let name = (thread.name()).map_or_else(|| format!("{:?}", thread.id()), str::to_owned);
        slot.labels.lock().worker = name.into();
        let slots = Arc::downgrade(&self.slots);
        SlotGuard { slot, slots }
    }
}

impl Observer for TaskTimer {
    fn into_any(self: Arc<Self>) -> Option<Arc<dyn Any + Send + Sync>> {
        Some(self)
    }

    #[inline]
    fn now(&self) -> Moment {
        self.clock.moment()
    }

    fn run(&self, mut task: Task) -> RunOutcome {
        let guard = self.take_slot();
        let slot = &**guard.slot;
        let interrupter = self.interrupts.load(Relaxed).then(|| task.interrupter());
        let is_labelled = interrupter.is_some() || task.name().is_some();
        if is_labelled {
            slot.labels.lock().current = Some((task.info(), interrupter));
        }

        let start = self.now();
        if let Some(nanos) = task.nanos_waited(start) {
            slot.waits.add(nanos);
            raise(&slot.longest_wait, nanos);
        }
        slot.started.store(!start.to_bits(), Relaxed);
        let outcome = task.run();
        let nanos = self.now().to_bits().saturating_sub(start.to_bits());
        slot.started.store(0, Relaxed);

        match is_labelled {
            true => slot.finish_labelled(nanos),
            false => raise(&slot.longest_run, nanos),
        }
        if outcome.has_run() {
            slot.runs.add(nanos);
        }
        _ = SPARE.try_with(|spare| spare.borrow_mut().push(guard));
        outcome
    }
}

impl Slot {
    fn finish_labelled(&self, nanos: u64) {
        let mut labels = self.labels.lock();
        let is_longest = (labels.longest_run.as_ref()).is_none_or(|it| nanos > it.0);
        if let Some((task, _)) = labels.current.take().filter(|_| is_longest) {
            labels.longest_run = Some((nanos, task));
        }
    }
}

/// If the reader takes the old maximum in between, it has at least as much as is lost here.
#[inline]
fn raise(maximum: &AtomicU64, value: u64) {
    if value > maximum.load(Relaxed) {
        maximum.store(value, Relaxed);
    }
}

impl Drop for SlotGuard {
    fn drop(&mut self) {
        if let Some(slots) = self.slots.upgrade() {
            slots.lock().free.push(Arc::clone(&self.slot));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_come_and_go_share_one_slot_and_lose_no_count() {
        let timer = TaskTimer::new(Clock::system());
        for _ in 0..20 {
            let timer = Arc::clone(&timer);
            thread::spawn(move || timer.run(Task::new(|| ())))
                .join()
                .unwrap();
        }
        assert_eq!(
            (timer.all_slots().len(), timer.histograms().1.count()),
            (1, 20)
        );
    }

    #[test]
    fn a_thread_keeps_no_slots_of_pools_that_are_gone() {
        for _ in 0..20 {
            TaskTimer::new(Clock::system()).run(Task::new(|| ()));
        }
        assert_eq!(SPARE.with_borrow(Vec::len), 1);
    }
}
