//! A cancel against the firing of its timer.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::Function;
use crate::scene::{Scene, Verdict, keep, say, work};
use executor_scheduled::prelude::*;
use executor_scheduled::{ManualClock, ScheduledThreadPoolExecutor};
use std::time::Duration;

pub(super) const LEVEL: Level = Level {
    name: "wrong-timer",
    chapter: 6,
    story: "Timer A has just come due, and the worker has been woken for it. Timer B is due in an \
            hour. A user cancels A. Each timer remembers its index in the heap, so that a cancel can \
            remove it without a search.",
    goal: "Make the cancel of timer A remove timer B.",
    bug: "scheduled-cancel-trusts-a-stale-place",
    stops: &[
        Function("queue/leader.rs", "take_when_due"),
        Function("task/cell.rs", "run"),
        Function("task/cancel.rs", "cancel_and_interrupt"),
        Function("task/cancel.rs", "cancel_with"),
        Function("src/scheduler.rs", "remove_cancelled"),
    ],
    hints: &[
        "When the worker takes A off the top of the heap, B moves up to A's index.",
        "A cancel goes to the heap only if it has found its timer Pending. A timer stays Pending \
         after it has left the heap, until the worker claims it.",
        "Stop the worker before `claim`, and let the canceller do all that it has to do.",
    ],
    solution: &[UpTo("worker", "claim()"), Run("canceller")],
    saved_by: ("canceller", "self.edit("),
    scene,
};

fn scene(scene: &mut Scene) {
    let (clock, second) = (ManualClock::new(), Duration::from_secs(1));
    let builder = ScheduledThreadPoolExecutor::builder().threads(1);
    let scheduler = keep(builder.clock(clock.clone()).build().unwrap());
    let timer_b = keep(scheduler.schedule(3600 * second, || ()).unwrap());
    let timer_a = keep(scheduler.schedule(second, || say("runs A")).unwrap());
    scene.settle();
    clock.advance(second);

    scene.show_pool(scheduler, "timer");
    scene.show_task("A's state", timer_a.raw());
    scene.show_task("B's state", timer_b.raw());
    scene.thread("canceller", || {
        work("decides to cancel A");
        timer_a.cancel_and_interrupt();
    });
    scene.judge(|_| match timer_b.is_cancelled() {
        true => Verdict::Won("Timer B, which nobody cancelled, is gone and will never fire."),
        false => Verdict::safe("Timer B is still waiting for its time."),
    });
}
