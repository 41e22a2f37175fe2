//! A flood of tasks leaves the peak memory of each bounded executor flat.
//!
//! The workers are held until the executor is full, which is its worst case. The rest of the tasks
//! are then sent as fast as it takes them, and must add next to nothing to the peak. Each executor
//! has a process of its own, since the measure is the kernel's peak resident size.
//!
//! By default a few large tasks meet small bounds. For small tasks and the factories' own bounds:
//!
//! ```sh
//! FLOOD_TASKS=10000000 cargo test --release -p executor-factories --test flood -- --nocapture
//! ```
//!
//! The cached pool takes longest by far: with no queue, nearly every task costs a switch of threads.
#![cfg(target_os = "linux")]

use executor_factories::{Factory, Rejected, Task, VirtualThreadExecutor, prelude::*, unbounded};
use executor_testkit::Gate;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, hint, thread};

/// Tells a process that it is the one to measure.
const IS_MEASURED: &str = "FLOOD_IS_MEASURED";
/// For the allocator's arenas and the threads' stacks, which are touched only as they are used.
const SLACK_KIB: usize = 8 * 1024;

#[derive(Clone, Copy)]
struct Flood {
    tasks: usize,
    bytes_each: usize,
    bound: Option<usize>,
}

const QUICK: Flood = Flood {
    tasks: 2000,
    bytes_each: 16 * 1024,
    bound: Some(16),
};

impl Flood {
    fn requested() -> Self {
        env::var("FLOOD_TASKS").map_or(QUICK, |tasks| Self {
            tasks: tasks.parse().expect("FLOOD_TASKS is a number"),
            bytes_each: 64,
            bound: None,
        })
    }

    fn at_most(mut self, tasks: usize) -> Self {
        self.tasks = self.tasks.min(tasks);
        self
    }

    /// Returns whether the peak stayed flat.
    fn is_absorbed_by<E: Executor>(self, make: impl FnOnce(Factory) -> E) -> bool {
        static RUNS: AtomicUsize = AtomicUsize::new(0);
        let task = || {
            let load = vec![1_u8; self.bytes_each];
            move || _ = RUNS.fetch_add(hint::black_box(load)[0].into(), Relaxed)
        };
        let executor = make(self.bound.into_iter().fold(Factory::new(), Factory::bound));
        let (idle, gate) = (peak_kib(), Gate::new());

        let is_taken = |_: &usize| {
            let (pass, task) = (gate.task(), task());
            executor.try_execute(|| (pass(), task()).1).is_ok()
        };
        let held = (0..self.tasks).take_while(is_taken).count();
        // One that is never full has no peak to keep to.
        let full = if held < self.tasks { peak_kib() } else { idle };
        gate.open();
        for _ in held..self.tasks {
            // Only a scheduler refuses.
            while executor.execute(task()).is_err() {
                thread::yield_now();
            }
        }
        drop(executor);
        assert_eq!(RUNS.load(Relaxed), self.tasks);

        let (name, tasks, end) = (test_name(), self.tasks, peak_kib());
        eprintln!("{name}: {idle} KiB idle, {full} full with {held} tasks, {end} after {tasks}");
        end <= full + full / 4 + SLACK_KIB
    }
}

fn peak_kib() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.unwrap().trim_end_matches("kB").trim().parse().unwrap()
}

fn test_name() -> String {
    thread::current().name().unwrap().to_owned()
}

/// Runs the calling test again, alone in a new process, and only there calls `body`.
fn in_own_process(body: impl FnOnce()) {
    if env::var_os(IS_MEASURED).is_some() {
        return body();
    }
    let mut again = executor_testkit::this_program();
    again
        .args(["--exact", &test_name(), "--nocapture"])
        .env(IS_MEASURED, "1");
    let output = again.output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && report.contains("KiB idle"),
        "{report}"
    );
    print!("{report}");
}

/// Runs each task in a virtual thread. One that is refused is dropped.
struct Spawning(VirtualThreadExecutor);

impl Executor for Spawning {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.spawn(async { task.run() }).map(drop)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.try_spawn(async { task.run() }).map(drop)
    }
}

macro_rules! stays_flat {
    ($($name:ident: $make:expr;)*) => {$(
        #[test]
        fn $name() {
            in_own_process(|| assert!(Flood::requested().is_absorbed_by($make)));
        }
    )*};
}

stays_flat! {
    fixed_stays_flat: |it| it.fixed_thread_pool(4).unwrap();
    cached_stays_flat: |it| it.cached_thread_pool().unwrap();
    single_stays_flat: |it| it.single_thread_executor().unwrap();
    scheduled_stays_flat: |it| it.scheduled_thread_pool(4).unwrap();
    single_scheduled_stays_flat: |it| it.single_thread_scheduled_executor().unwrap();
    work_stealing_stays_flat: |it| it.work_stealing_pool().unwrap();
    virtual_threads_stay_flat: |it| Spawning(it.virtual_thread_per_task_executor().unwrap());
}

#[test]
fn thread_per_task_stays_flat() {
    let flood = Flood::requested().at_most(100_000);
    in_own_process(|| assert!(flood.is_absorbed_by(|it| it.thread_per_task_executor().unwrap())));
}

#[test]
fn an_unbounded_pool_does_not_stay_flat() {
    let flood = Flood::requested().at_most(2_000_000);
    let make = |_| unbounded::new_fixed_thread_pool(4).unwrap();
    in_own_process(|| assert!(!flood.is_absorbed_by(make)));
}
