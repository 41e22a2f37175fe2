//! A submitter that waits for room against the worker that makes it.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::{Function, Text};
use crate::scene::{Scene, Verdict, keep, say, work};
use executor_core::prelude::*;
use executor_pool::{RejectionPolicy, ThreadPoolExecutor};

pub(super) const LEVEL: Level = Level {
    name: "room-unnoticed",
    chapter: 4,
    story: "The only worker is busy with task A, and task B fills the queue. The policy is Block, so \
            the submitter of task C will sleep until there is room. A worker that takes a task out of \
            the queue wakes a submitter, if it finds one on the list of sleepers.",
    goal: "Leave the submitter waiting for room in an empty queue.",
    bug: "core-sleeper-without-last-look",
    stops: &[
        Function("pool/execute.rs", "place"),
        Function("wait/waiters.rs", "sleep"),
        Text("pool/get_task.rs", "get_task", "poll"),
    ],
    hints: &[
        "The submitter must find the queue full each time that it offers its task.",
        "The worker wakes only those who are already on the list when it takes task B.",
        "Stop the submitter before `register`, which puts it on the list. Then let the worker run.",
    ],
    solution: &[
        UpTo("submitter", "register("),
        Run("worker"),
        Run("submitter"),
    ],
    saved_by: ("submitter", "is_available"),
    scene,
};

fn scene(scene: &mut Scene) {
    let builder = ThreadPoolExecutor::builder().threads(1).queue_capacity(1);
    let pool = keep(
        builder
            .rejection_policy(RejectionPolicy::Block)
            .build()
            .unwrap(),
    );
    let task_a = || work("finishes task A");
    pool.execute(task_a).unwrap();
    pool.execute(|| say("runs task B")).unwrap();
    scene.settle();

    scene.show_pool(pool, "task");
    scene.thread("submitter", || {
        pool.execute(|| say("runs task C")).unwrap();
    });
    scene.judge(|now| match now.sleeps_for_ever("submitter") {
        true => Verdict::Won(
            "The queue is empty and the worker idle, and the submitter still waits for room.",
        ),
        false => Verdict::safe("The submitter got its room, and task C ran."),
    });
}
