//! The slot through which a monitor attaches to a running executor.

use executor_core::runtime::{ExecutorContext, Moment, Observer};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, Model, UnsafeCell};
use executor_core::{RunOutcome, Task};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Counts the tasks that it runs.
struct Counter {
    /// Written by its maker, so that loom reports a use that is not ordered after that.
    setting: UnsafeCell<()>,
    runs: AtomicUsize,
}

// SAFETY: `setting` is only read once it is shared, and loom checks that.
#[allow(unsafe_code)]
unsafe impl Sync for Counter {}

impl Counter {
    fn new() -> Arc<Self> {
        let (setting, runs) = (UnsafeCell::new(()), AtomicUsize::new(0));
        setting.with_mut(|_| ());
        Arc::new(Self { setting, runs })
    }
}

impl Observer for Counter {
    fn now(&self) -> Moment {
        self.setting.with(|_| Moment::ORIGIN)
    }

    fn run(&self, task: Task) -> RunOutcome {
        self.setting.with(|_| self.runs.fetch_add(1, Relaxed));
        task.run()
    }
}

/// Does what a submitter and then a worker do, and checks that the task ran once.
fn pass_a_task(context: &ExecutorContext) {
    let runs = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&runs);
    let mut task = Task::new(move || _ = counted.fetch_add(1, Relaxed));
    context.adopt(&mut task);
    context.run(task);
    assert_eq!(runs.load(Relaxed), 1);
}

/// Catches: a worker that trusts the flag to mean that it sees the observer.
#[test]
fn attaching_and_detaching_against_a_task() {
    let model = Model::preemptions(3, 4).rarely_set_flags();
    model.stale_loads(2).check(|| {
        let context = ExecutorContext::new("model", None, Vec::new());
        let shared = Arc::clone(&context);
        let worker = spawn(move || pass_a_task(&shared));
        let (first, second) = (Counter::new(), Counter::new());
        assert!(context.observe(first.clone()).is_some());
        context.stop_observing();
        assert!(context.observe(second.clone()).is_some());
        worker.join().unwrap();
        let before = first.runs.load(Relaxed);
        pass_a_task(&context);
        assert_eq!(first.runs.load(Relaxed), before + 1);
        assert_eq!(second.runs.load(Relaxed), 0, "it replaced the first");
    });
}

/// Catches: `attach` reading the flag and setting it in two steps.
#[test]
fn one_of_two_monitors_attaches() {
    Model::preemptions(3, 4).rarely_set_flags().check(|| {
        let context = ExecutorContext::new("model", None, Vec::new());
        let attach = |context: &ExecutorContext| {
            let candidate = Counter::new();
            let attached = context.observe(candidate.clone());
            pass_a_task(context);
            (candidate, attached)
        };
        let shared = Arc::clone(&context);
        let rival = spawn(move || attach(&shared));
        let ((mine, my_answer), (theirs, their_answer)) = (attach(&context), rival.join().unwrap());
        let attached = my_answer.xor(their_answer).expect("exactly one is told so");
        // It may be the other's candidate, and then that one gets the tasks.
        for candidate in [mine, theirs] {
            let is_in_use = std::ptr::addr_eq(Arc::as_ptr(&candidate), Arc::as_ptr(&attached));
            assert_eq!(candidate.runs.load(Relaxed), if is_in_use { 2 } else { 0 });
        }
    });
}
