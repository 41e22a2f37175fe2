//! Two submitters against each other, for a cached pool's last thread.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::Function;
use crate::scene::{Scene, Verdict, keep, work};
use executor_core::interrupt;
use executor_core::prelude::*;
use executor_factories::Factory;
use std::time::Duration;

pub(super) const LEVEL: Level = Level {
    name: "over-the-bound",
    chapter: 9,
    story: "A cached pool queues nothing: it starts a thread for each task that finds none idle. \
            Unlike Java's, this one has a bound, here of 2 threads. The database has stalled, so no task \
            ends. One thread is stuck already, and two more tasks arrive.",
    goal: "Give a pool with a bound of 2 a third thread.",
    bug: "pool-maximum-is-checked-before-the-swap",
    stops: &[Function("pool/execute.rs", "offer_to_extra_worker")],
    hints: &[
        "A submitter starts a thread only if it has counted fewer than 2.",
        "In `offer_to_extra_worker` it counts on one line, and adds its worker on the next.",
        "Let both submitters count before either adds.",
    ],
    solution: &[UpTo("first", "add_worker_for"), Run("second"), Run("first")],
    saved_by: ("first", "add_worker_for"),
    scene,
};

fn scene(scene: &mut Scene) {
    let pool = keep(Factory::new().bound(2).cached_thread_pool().unwrap());
    let stalled = || _ = interrupt::sleep(Duration::MAX);
    pool.execute(stalled).unwrap();
    scene.settle();

    scene.show_pool(pool, "task");
    scene.thread("first", move || pool.execute(stalled).unwrap());
    scene.thread("second", move || {
        work("accepts a connection");
        work("reads a request from it");
        pool.execute(stalled).unwrap();
    });
    scene.judge(|_| match pool.pool_size() > pool.max_threads() {
        true => {
            Verdict::Won("The pool has 3 threads. With more submitters it could have any number.")
        }
        false => {
            Verdict::safe("The pool has 2 threads, and the other submitter waits for one of them.")
        }
    });
}
