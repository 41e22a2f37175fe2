//! A submit against `shutdown_now`.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::Function;
use crate::scene::{Scene, Verdict, flags, keep, say};
use executor_core::interrupt;
use executor_core::prelude::*;
use executor_pool::ThreadPoolExecutor;
use std::time::Duration;

pub(super) const LEVEL: Level = Level {
    name: "stranded-task",
    chapter: 5,
    story: "The only worker sleeps in a long task. One thread submits another task, and a second \
            calls `shutdown_now`. The new task must be either refused, or handed back to the closer: \
            a pool that has stopped runs nothing from its queue.",
    goal: "Strand a task in a pool that has shut down.",
    bug: "pool-drain-before-close",
    stops: &[
        Function("pool/execute.rs", "queue_or_else"),
        Function("pool/terminate.rs", "shutdown_now"),
    ],
    hints: &[
        "A submitter that reads Stop in the control word gives up. It must read Running.",
        "A task that is queued before the drain is handed back, and one that is offered after the \
         close is refused.",
        "Stop the submitter before its offer. Make that offer between the drain and the close.",
    ],
    solution: &[
        UpTo("submitter", "offer_from"),
        UpTo("closer", "close_queue"),
        Run("submitter"),
        Run("closer"),
        Run("worker"),
    ],
    saved_by: ("closer", "drain()"),
    scene,
};

fn scene(scene: &mut Scene) {
    let pool = keep(ThreadPoolExecutor::builder().threads(1).build().unwrap());
    let long_task = || _ = interrupt::sleep(Duration::MAX);
    pool.execute(long_task).unwrap();
    scene.settle();

    let [is_refused, is_handed_back] = flags();
    scene.show_pool(pool, "task");
    scene.thread("submitter", || {
        if pool.execute(|| say("runs the task")).is_err() {
            say("has its task refused");
            is_refused.set();
        }
    });
    scene.thread("closer", || {
        if !pool.shutdown_now().is_empty() {
            say("is handed the task");
            is_handed_back.set();
        }
    });
    scene.judge(|now| match () {
        () if now.is_at_rest() && pool.stats().queued > 0 => Verdict::Won(
            "The task was accepted, but neither run nor handed back. It stays in the queue, so the \
             pool never terminates.",
        ),
        () if is_refused.is_set() => Verdict::safe("The task was refused."),
        () if is_handed_back.is_set() => Verdict::safe("The task was handed back to the closer."),
        () => Verdict::safe("The task ran."),
    });
}
