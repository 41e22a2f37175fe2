//! An interrupt against the end of the task that it is meant for.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::{Function, Text};
use crate::scene::{Scene, Verdict, flags, keep, say, work};
use executor_core::interrupt::with_unblocker;
use executor_core::prelude::*;
use executor_pool::ThreadPoolExecutor;

pub(super) const LEVEL: Level = Level {
    name: "next-task",
    chapter: 5,
    story: "A worker runs task A and then task B, and both use its one database connection. A flag \
            cannot end a query, so A has set an unblocker: a closure that its interrupter calls, and \
            that aborts whatever query is on the connection. A user now cancels and interrupts A.",
    goal: "Interrupt the next task: make the interrupt that was meant for A hit B.",
    bug: "core-unblocker-outlives-its-call",
    stops: &[
        Function("task/cancel.rs", "cancel_and_interrupt"),
        Function("task/cancel.rs", "cancel_with"),
        Function("wait/unblocker.rs", "wake"),
        Function("wait/unblocker.rs", "drop"),
        Text("wait/unblocker.rs", "drop", "returned.wait"),
    ],
    hints: &[
        "As A ends, the worker takes the unblocker away. The canceller must have taken it first.",
        "To take the unblocker and to call it are two steps, and a thread can be held up in between.",
        "Stop the canceller just before it aborts the query. Then bring the worker into task B.",
    ],
    solution: &[
        UpTo("canceller", "aborts the query"),
        UpTo("worker", "answer to B"),
        Run("canceller"),
    ],
    saved_by: ("worker", "returned.wait"),
    scene,
};

fn scene(scene: &mut Scene) {
    let pool = keep(ThreadPoolExecutor::builder().threads(1).build().unwrap());
    let [b_has_begun, b_has_ended, b_is_hit] = flags();
    let is_b_querying = || b_has_begun.is_set() && !b_has_ended.is_set();
    let unblocker = move || {
        work("aborts the query that is on the connection, if there is one");
        if is_b_querying() {
            b_is_hit.set();
        }
    };
    let query_a = || work("gets the answer to A's query");
    let task_a = pool.submit(move || with_unblocker(unblocker, query_a));
    let task_b = || {
        say("begins task B, and sends its query");
        b_has_begun.set();
        work("gets the answer to B's query");
        b_has_ended.set();
    };
    pool.execute(task_b).unwrap();
    scene.settle();

    let task_a = keep(task_a.unwrap());
    scene.show_pool(pool, "task");
    scene.show_task("A's state", task_a.raw());
    scene.thread("canceller", || _ = task_a.cancel_and_interrupt());
    scene.judge(|_| match b_is_hit.is_set() {
        true => Verdict::Won("Task B, which nobody cancelled, had its query aborted."),
        false => Verdict::safe("Task B ran undisturbed."),
    });
}
