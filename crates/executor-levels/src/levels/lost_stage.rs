//! A new stage against the completion of its input.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::Function;
use crate::scene::{Scene, Verdict, flags, keep, say, work};
use executor_completable::CompletableFuture;

pub(super) const LEVEL: Level = Level {
    name: "lost-stage",
    chapter: 8,
    story: "One thread adds a stage to a pending future, and another completes that future. If the \
            stage comes first, it joins the future's chain and the completer runs it. If the value \
            comes first, the adder runs the stage itself.",
    goal: "Add a stage that nobody ever runs.",
    bug: "completable-stage-added-after-the-end",
    stops: &[
        Function("engine/raw_future.rs", "then"),
        Function("engine/promise.rs", "advance"),
    ],
    hints: &[
        "The adder must see a chain that has not ended, and the completer a chain with no stage.",
        "The adder lets go of the lock between looking at the chain and pushing its stage.",
        "Let the adder take the lock once. Then let the completer do all that it has to do.",
    ],
    solution: &[
        UpTo("adder", "chain.lock()"),
        UpTo("adder", "chain.lock()"),
        Run("completer"),
        Run("adder"),
    ],
    saved_by: ("adder", "chain.lock()"),
    scene,
};

fn scene(scene: &mut Scene) {
    let (completer, future) = CompletableFuture::pending();
    let [is_completed, is_added, has_run] = flags();
    let yes_or_no = |is_so| if is_so { "yes" } else { "no" }.to_owned();
    scene.show("completed", move || yes_or_no(is_completed.is_set()));
    scene.show("stage added", move || yes_or_no(is_added.is_set()));
    scene.show("stage has run", move || yes_or_no(has_run.is_set()));
    let stage = |_: u32| {
        say("runs the stage");
        has_run.set();
    };
    scene.thread("adder", move || {
        work("decides to add a stage");
        keep(future.then_apply(stage));
        is_added.set();
    });
    scene.thread("completer", || {
        completer.complete(42);
        is_completed.set();
    });
    scene.judge(|now| match now.is_at_rest() && !has_run.is_set() {
        true => {
            Verdict::Won("The future has its value, and the stage that was added to it never runs.")
        }
        false => Verdict::safe("The stage ran."),
    });
}
