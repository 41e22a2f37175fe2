//! A submit against the expiry of the last worker.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::Function;
use crate::scene::{Scene, Verdict, flags, keep, say};
use executor_core::ManualClock;
use executor_core::prelude::*;
use executor_pool::ThreadPoolExecutor;
use std::time::Duration;

pub(super) const LEVEL: Level = Level {
    name: "last-worker",
    chapter: 3,
    story: "The pool's only worker has been idle for its whole keep-alive time, and has been woken to \
            retire. Just then a task is submitted. If the submitter sees a worker, it queues the \
            task. If it sees none, it starts one.",
    goal: "Leave a task in the queue of a running pool that has no worker.",
    bug: "pool-no-recheck-after-queueing",
    stops: &[
        Function("pool/execute.rs", "queue_or_else"),
        Function("pool/execute.rs", "recheck_after_queueing"),
        Function("pool/get_task.rs", "take_or_retire"),
        Function("pool/get_task.rs", "retire_if"),
    ],
    hints: &[
        "The submitter must count one worker, or it will start another.",
        "The worker looks at the queue once more after it has counted itself out. The queue must \
         still be empty then.",
        "Let the submitter read the control word, and nothing more. Then let the worker retire.",
    ],
    solution: &[
        UpTo("submitter", "offer_from"),
        Run("worker"),
        Run("submitter"),
    ],
    saved_by: ("submitter", "add_missing_worker"),
    scene,
};

fn scene(scene: &mut Scene) {
    let (clock, keep_alive) = (ManualClock::new(), Duration::from_secs(60));
    let builder = ThreadPoolExecutor::builder()
        .threads(1)
        .clock(clock.clone());
    let builder = builder.keep_alive(keep_alive).allow_core_timeout(true);
    let pool = keep(builder.build().unwrap());
    pool.prestart_core_thread();
    scene.settle();
    clock.advance(keep_alive);

    let [has_run] = flags();
    scene.show_pool(pool, "task");
    let task = || {
        say("runs the task");
        has_run.set();
    };
    scene.thread("submitter", move || pool.execute(task).unwrap());
    scene.judge(|now| match now.is_at_rest() && !has_run.is_set() {
        true => Verdict::Won(
            "The task was accepted and is in the queue, and no worker is left to run it.",
        ),
        false => Verdict::safe("The task found a worker, and ran."),
    });
}
