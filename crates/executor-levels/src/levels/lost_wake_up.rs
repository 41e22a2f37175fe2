//! A waiter going to sleep against the end of its task.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::Function;
use crate::scene::{Scene, Verdict, keep, say};
use executor_core::prelude::*;
use executor_core::sync::Parker;
use executor_pool::ThreadPoolExecutor;
use std::pin::pin;
use std::task::{Context, Waker};

pub(super) const LEVEL: Level = Level {
    name: "lost-wake-up",
    chapter: 1,
    story: "A pool's worker is about to run a task, and a waiter awaits its result. The waiter sets \
            the flag LISTENED in the task's state, and then sleeps. A worker that finds that flag as \
            it finishes the task wakes the waiter.",
    goal: "Lose a wake-up: leave the waiter asleep although the task is done.",
    bug: "core-listener-looks-before-signing-on",
    stops: &[
        Function("task/cell.rs", "run"),
        Function("task/listeners.rs", "add"),
    ],
    hints: &[
        "The waiter must believe that the task is not done, and the worker that nobody is listening.",
        "In `add`, the waiter reads the state on one line and sets LISTENED on the next.",
        "Let the worker finish the task between those two lines.",
    ],
    solution: &[
        UpTo("waiter", "state.listen()"),
        Run("worker"),
        Run("waiter"),
    ],
    saved_by: ("waiter", "state.listen()"),
    scene,
};

fn scene(scene: &mut Scene) {
    let pool = keep(ThreadPoolExecutor::builder().threads(1).build().unwrap());
    let handle = pool.submit(|| say("runs the task")).unwrap();
    scene.show_task("the task's state", handle.raw());
    scene.thread("waiter", || {
        let (mut handle, parker) = (pin!(handle), Parker::current());
        let waker = Waker::from(parker.clone());
        let context = &mut Context::from_waker(&waker);
        while handle.as_mut().poll(context).is_pending() {
            parker.park(None);
        }
        say("has the result");
    });
    scene.judge(|now| match now.sleeps_for_ever("waiter") {
        true => Verdict::Won("The task is done, and its waiter will sleep for ever."),
        false => Verdict::safe("The waiter got the result."),
    });
}
