//! A cancel against the end of a periodic task's run.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::Function;
use crate::scene::{Flag, Scene, Verdict, flags, keep, say, work};
use executor_core::runtime::{Body, RawTask, Step, allocate};
use std::pin::Pin;

pub(super) const LEVEL: Level = Level {
    name: "cancelled-task",
    chapter: 1,
    story: "A periodic task is due to run twice. The worker claims it before each run, and gives the \
            claim back in between. Meanwhile a user cancels it. Once the cancel has returned true, \
            no further run may begin.",
    goal: "Run a task that has been cancelled.",
    bug: "core-unclaim-overlooks-cancel",
    stops: &[
        Function("task/cell.rs", "run"),
        Function("task/cancel.rs", "cancel_and_interrupt"),
        Function("task/cancel.rs", "cancel_with"),
    ],
    hints: &[
        "A cancel of a pending task takes the claim itself, so the worker never gets it. You need a \
         cancel that finds the task Running.",
        "A cancel of a running task only sets a flag. It is the worker that must notice the flag, as \
         it gives the claim back with `unclaim`.",
        "Stop the worker before `unclaim`, and let the canceller do all that it has to do.",
    ],
    solution: &[UpTo("worker", "unclaim()"), Run("canceller"), Run("worker")],
    saved_by: ("worker", "unclaim()"),
    scene,
};

fn scene(scene: &mut Scene) {
    let [has_run, is_cancelled, ran_afterwards] = flags();
    let body = TwoRuns {
        has_run,
        is_cancelled,
        ran_afterwards,
    };
    let (task, handle) = allocate(body, ());
    let handle = keep(handle).raw();
    scene.show_task("the task's state", handle);
    scene.thread("worker", move || {
        if let Step::Again(task, _) = task.run(None) {
            _ = task.run(None);
        }
    });
    scene.thread("canceller", move || {
        work("decides to cancel");
        if handle.cancel_and_interrupt() {
            say("is told that the task is cancelled");
            is_cancelled.set();
        }
    });
    scene.judge(|_| match (ran_afterwards.is_set(), is_cancelled.is_set()) {
        (true, _) => Verdict::Won("The cancel returned true, and then the task began another run."),
        (_, true) => Verdict::safe("The task was cancelled, and no run began after that."),
        (_, false) => Verdict::safe("The cancel came after the last run, and returned false."),
    });
}

struct TwoRuns {
    has_run: &'static Flag,
    is_cancelled: &'static Flag,
    ran_afterwards: &'static Flag,
}

impl Body for TwoRuns {
    type Output = ();
    type Shared = ();

    fn step(self: Pin<&mut Self>, _: &RawTask) -> Option<()> {
        let is_last = self.has_run.is_set();
        say(["runs the task", "runs the task a second time"][usize::from(is_last)]);
        self.has_run.set();
        if self.is_cancelled.is_set() {
            self.ran_afterwards.set();
        }
        is_last.then_some(())
    }
}
