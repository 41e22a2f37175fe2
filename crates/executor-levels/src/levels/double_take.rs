//! A steal against the owner taking its job back.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::{Function, Text};
use crate::scene::{Scene, Verdict, flags, keep, say};
use executor_forkjoin::{ForkJoinPool, join_context};

pub(super) const LEVEL: Level = Level {
    name: "double-take",
    chapter: 7,
    story: "The owner joins two closures. It pushes `b` on its deque, runs `a`, and then wants `b` \
            back. Its push starts a second worker, which will try to steal `b`. Exactly one of them \
            may get it, and an owner that has been robbed must wait for the thief.",
    goal: "Have the thief and the owner take the same job.",
    bug: "forkjoin-owner-looks-and-then-pops",
    // A stolen job lies on the owner's stack, which the bug lets the owner leave. So the thief has no
    // stop between the count of its steal and the job's end, but for the one before it touches the
    // job. An owner that leaves then runs `b`, which wins, and after a win no thread runs.
    stops: &[
        Function("src/stack_job.rs", "push_during"),
        Function("worker/run.rs", "try_start"),
        Text("worker/state.rs", "run_stolen", ".run(job"),
    ],
    hints: &[
        "The owner looks at the length of its deque, and then pops. It believes the look.",
        "The steal must come after that look and before the pop. If the thief then runs `b` at once, \
         the owner finds the result and no harm is done.",
        "Stop the owner before `pop`. Step the thief until it has stolen, and no further.",
    ],
    solution: &[
        UpTo("owner", "deque.pop()"),
        UpTo("thief", ".run(job"),
        Run("owner"),
    ],
    saved_by: ("owner", "deque.pop()"),
    scene,
};

fn scene(scene: &mut Scene) {
    let builder = ForkJoinPool::builder().parallelism(2).max_spare_threads(0);
    let pool = keep(builder.build().unwrap());
    let [owner_ran_b] = flags();
    scene.name_next_worker("thief");
    scene.show_control_word(pool);
    scene.show_deques();
    scene.show("steals", || pool.steal_count().to_string());
    let a = || say("runs `a`");
    let b = |is_stolen: bool| {
        say("runs `b`");
        if !is_stolen {
            owner_ran_b.set();
        }
    };
    scene.thread("owner", move || _ = pool.invoke(|| join_context(a, b)));
    scene.judge(|_| match (owner_ran_b.is_set(), pool.steal_count() > 0) {
        (true, true) => Verdict::Won(
            "The owner ran `b`, and the thief is about to run it too, through a pointer to a stack \
             frame that is gone. The game stops here, short of undefined behaviour.",
        ),
        (true, false) => Verdict::safe("The owner took `b` back, and the thief got nothing."),
        (false, _) => Verdict::safe("The thief alone ran `b`, and the owner got its result."),
    });
}
