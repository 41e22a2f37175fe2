//! Timing each task on the thread that runs it.
//!
//! A task in progress has a [`Slot`] to itself, so workers share no cache line and take no lock for
//! a task without a name. A thread keeps its slots for its next tasks, and hands them back when it
//! ends. Readers add up all the slots that there have ever been.

use crate::Histogram;
use crate::histogram::Record;
use executor_core::runtime::{Moment, Observer, RawTask};
use executor_core::sync::CachePadded;
use executor_core::{Clock, RunOutcome, Task, TaskInfo};
use parking_lot::Mutex;
use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};
use std::time::Duration;

thread_local! {
    /// More than one if tasks nest, or if the thread computes for several pools.
    static SPARE: RefCell<Vec<Lease>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Probe {
    clock: Clock,
    /// Whether tasks are started in a way that lets us interrupt them.
    interrupts: AtomicBool,
    rack: Arc<Mutex<Rack>>,
}

#[derive(Default)]
struct Rack {
    all: Vec<Arc<CachePadded<Slot>>>,
    free: Vec<Arc<CachePadded<Slot>>>,
}

struct Lease {
    slot: Arc<CachePadded<Slot>>,
    rack: Weak<Mutex<Rack>>,
}

#[derive(Default)]
struct Slot {
    /// The complement of the moment at which the task in progress began, so 0 if there is none.
    started: AtomicU64,
    /// These two are in nanoseconds, and since the last [`Probe::take_extremes`].
    longest_wait: AtomicU64,
    longest_run: AtomicU64,
    waits: Record,
    runs: Record,
    labels: Mutex<Labels>,
}

/// What does not fit in an atomic. Only tasks with a name or an interrupter come here.
#[derive(Default)]
struct Labels {
    /// Set before `started` and cleared after it, so a reader with the lock sees a matching pair.
    current: Option<(TaskInfo, Option<RawTask>)>,
    longest_run: Option<(u64, TaskInfo)>,
}

/// A task that is running, or has run.
#[derive(Default)]
pub(crate) struct Run {
    pub(crate) length: Duration,
    pub(crate) name: Option<String>,
    pub(crate) interrupter: Option<RawTask>,
}

impl Probe {
    pub(crate) fn new(clock: Clock) -> Arc<Self> {
        Arc::new(Self {
            clock,
            interrupts: AtomicBool::new(false),
            rack: Arc::default(),
        })
    }

    pub(crate) fn set_interrupts(&self, interrupts: bool) {
        self.interrupts.store(interrupts, Relaxed);
    }

    fn slots(&self) -> Vec<Arc<CachePadded<Slot>>> {
        self.rack.lock().all.clone()
    }

    /// The waits and the run times.
    pub(crate) fn histograms(&self) -> (Histogram, Histogram) {
        let (mut waits, mut runs) = <(Histogram, Histogram)>::default();
        for slot in self.slots() {
            waits.add(&slot.waits);
            runs.add(&slot.runs);
        }
        (waits, runs)
    }

    /// The tasks in progress.
    pub(crate) fn running(&self) -> Vec<Run> {
        let now = self.now();
        let slots = self.slots().into_iter();
        let running = slots.filter_map(|slot| {
            let labels = slot.labels.lock();
            let started = Moment::from_bits(!slot.started.load(Relaxed));
            let current = labels.current.as_ref();
            (started != Moment::NEVER).then(|| Run {
                length: now.since(started),
                name: current.and_then(|(task, _)| task.name().map(str::to_owned)),
                interrupter: current.and_then(|(_, raw)| raw.clone()),
            })
        });
        running.collect()
    }

    /// The longest wait and the longest run that have ended since the last call.
    pub(crate) fn take_extremes(&self) -> (Duration, Run) {
        let (mut wait, mut run) = (0, (0, None));
        for slot in self.slots() {
            wait = wait.max(slot.longest_wait.swap(0, Relaxed));
            let unnamed = (slot.longest_run.swap(0, Relaxed), None);
            let labelled = slot.labels.lock().longest_run.take();
            let labelled = labelled.map(|(nanos, task)| (nanos, task.name().map(str::to_owned)));
            run = run.max(unnamed).max(labelled.unwrap_or_default());
        }
        let run = Run {
            length: Duration::from_nanos(run.0),
            name: run.1,
            interrupter: None,
        };
        (Duration::from_nanos(wait), run)
    }

    #[inline]
    fn lease(&self) -> Lease {
        let is_ours = |lease: &Lease| lease.rack.as_ptr() == Arc::as_ptr(&self.rack);
        let spare = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            let place = spare.iter().rposition(is_ours)?;
            Some(spare.swap_remove(place))
        });
        spare
            .ok()
            .flatten()
            .unwrap_or_else(|| self.lease_from_rack())
    }

    #[cold]
    fn lease_from_rack(&self) -> Lease {
        // A caller of `invoke` can outlive any number of pools.
        _ = SPARE.try_with(|spare| spare.borrow_mut().retain(|it| it.rack.strong_count() > 0));
        let mut rack = self.rack.lock();
        let slot = rack.free.pop().unwrap_or_else(|| {
            let slot = Arc::default();
            rack.all.push(Arc::clone(&slot));
            slot
        });
        let rack = Arc::downgrade(&self.rack);
        Lease { slot, rack }
    }
}

impl Observer for Probe {
    #[inline]
    fn now(&self) -> Moment {
        self.clock.moment()
    }

    fn run(&self, mut task: Task) -> RunOutcome {
        let lease = self.lease();
        let slot = &**lease.slot;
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
        if outcome != RunOutcome::Skipped {
            slot.runs.add(nanos);
        }
        _ = SPARE.try_with(|spare| spare.borrow_mut().push(lease));
        outcome
    }
}

impl Slot {
    fn finish_labelled(&self, nanos: u64) {
        let mut labels = self.labels.lock();
        if let Some((task, _)) = labels.current.take()
            && (labels.longest_run.as_ref()).is_none_or(|&(longest, _)| nanos > longest)
        {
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

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(rack) = self.rack.upgrade() {
            rack.lock().free.push(Arc::clone(&self.slot));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::thread;

    #[test]
    fn threads_that_come_and_go_share_one_slot_and_lose_no_count() {
        let probe = Probe::new(Clock::system());
        for _ in 0..20 {
            let probe = Arc::clone(&probe);
            thread::spawn(move || probe.run(Task::new(|| ())))
                .join()
                .unwrap();
        }
        assert_eq!((probe.slots().len(), probe.histograms().1.count()), (1, 20));
    }

    #[test]
    fn a_thread_keeps_no_slots_of_pools_that_are_gone() {
        for _ in 0..20 {
            Probe::new(Clock::system()).run(Task::new(|| ()));
        }
        assert_eq!(SPARE.with_borrow(Vec::len), 1);
    }
}
