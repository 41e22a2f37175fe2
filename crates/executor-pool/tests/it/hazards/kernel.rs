//! What Linux sees of a pool.

use crate::support::*;
use executor_pool::{Growth, ThreadPoolExecutor};
use executor_testkit::{eventually, watchdog};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

/// The `/proc` folders of a pool's workers.
struct Workers(Vec<PathBuf>);

impl Workers {
    /// Starts `count` workers.
    fn of(pool: &ThreadPoolExecutor, count: usize) -> Self {
        let gate = Gate::new();
        let introduce = |_| {
            let pass = gate.task();
            pool.submit(|| {
                pass();
                Path::new("/proc/thread-self").canonicalize().unwrap()
            })
        };
        let handles: Vec<_> = (0..count).flat_map(introduce).collect();
        gate.await_arrivals(count);
        gate.open();
        Self(handles.into_iter().map(value).collect())
    }

    fn read(&self, file: &str) -> impl Iterator<Item = String> {
        (self.0.iter()).map(move |folder| fs::read_to_string(folder.join(file)).unwrap())
    }

    fn status(&self, key: &str) -> impl Iterator<Item = String> {
        self.read("status").map(move |status| {
            let value = status.lines().find_map(|line| line.strip_prefix(key));
            value.unwrap().trim().to_owned()
        })
    }

    fn are_asleep(&self) -> bool {
        self.status("State:").all(|state| state.starts_with('S'))
    }

    /// How often they have gone to sleep. Load on the machine does not add to it.
    fn sleeps(&self) -> u64 {
        let counts = self.status("voluntary_ctxt_switches:");
        counts.map(|count| count.parse::<u64>().unwrap()).sum()
    }

    /// Whether none of them stirs while we watch.
    fn are_still_for(&self, window: Duration) -> bool {
        let (were_asleep, before) = (self.are_asleep(), self.sleeps());
        thread::sleep(window);
        were_asleep && self.are_asleep() && self.sleeps() == before
    }
}

#[test]
fn the_kernels_names_stay_distinct_under_a_long_pool_name() {
    for name in ["image-thumbnail-renderer", "画像のサムネイルを作るプール"] {
        let pool = builder().name(name).threads(12).build().unwrap();
        let names: BTreeSet<_> = Workers::of(&pool, 12).read("comm").collect();
        assert_eq!(names.len(), 12, "{names:?}");
        assert!(names.iter().all(|short| short.starts_with(&name[..9])));
        assert_eq!(pool.name(), name);
    }
}

#[test]
fn a_name_with_a_nul_is_an_error() {
    let error = builder().name("bad\0name").build().unwrap_err();
    assert_mentions(error, &["NUL", r"bad\0name"]);
}

#[test]
fn the_defaults_follow_the_cpus_that_the_caller_may_use() {
    let sizes = |builder: executor_pool::Builder| {
        let pool = builder.build().unwrap();
        (pool.core_threads(), pool.max_threads())
    };
    // The standard library's figure takes a cgroup's quota into account.
    let cpus = thread::available_parallelism().unwrap().get();
    assert_eq!(sizes(builder()), (cpus, cpus));

    // Affinity belongs to a thread, so the watchdog's is pinned and no other.
    watchdog(move || {
        let mut only_this = CpuSet::new();
        only_this.set(sched_getcpu());
        sched_setaffinity(None, &only_this).unwrap();
        assert_eq!(sizes(builder()), (1, 1));
        assert_eq!(sizes(builder().core_threads(0)), (0, 1));
        assert_eq!(sizes(builder().max_threads(8)), (1, 8));
    });
}

#[test]
fn a_trickle_wakes_few_of_sixteen_workers() {
    on_every_queue(|kind| {
        const TASKS: u64 = 20;
        let pool = kind.builder(8).threads(16).build().unwrap();
        let workers = Workers::of(&pool, 16);
        let settle = || eventually("all sleep", || workers.are_still_for(BRIEFLY));
        settle();
        let before = workers.sleeps();
        for _ in 0..TASKS {
            value(pool.submit(|| ()).unwrap());
            settle();
        }
        let sleeps = workers.sleeps() - before;
        assert!(sleeps <= 5 * TASKS, "{sleeps} wake-ups for {TASKS} tasks");
    });
}

#[test]
fn idle_workers_never_wake() {
    let pools = Kind::STORING
        .into_iter()
        .chain([Kind::Synchronous])
        .map(|kind| {
            let pool = kind.builder(8).core_threads(8).max_threads(16);
            pool.growth(Growth::ThreadsFirst).build().unwrap()
        });
    let pools: Vec<_> = pools.collect();
    let workers = Workers(pools.iter().flat_map(|it| Workers::of(it, 16).0).collect());
    eventually("all sleep", || workers.are_still_for(10 * BRIEFLY));
    assert!(workers.are_still_for(Duration::from_millis(1100)));
}
