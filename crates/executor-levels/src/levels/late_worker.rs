//! A first task against a shutdown.

use crate::level::Level;
use crate::level::Move::{Run, UpTo};
use crate::level::Stop::Function;
use crate::scene::{Scene, Verdict, flags, keep, say};
use executor_core::prelude::*;
use executor_pool::ThreadPoolExecutor;

pub(super) const LEVEL: Level = Level {
    name: "late-worker",
    chapter: 2,
    story: "A new pool has no worker yet. One thread submits the first task, which needs one, and \
            another shuts the pool down. A pool that is shut down and has no worker terminates, and \
            from then on nothing may run in it.",
    goal: "Run a task in a pool that has terminated.",
    bug: "pool-new-worker-ignores-shutdown",
    stops: &[
        Function("pool/execute.rs", "place"),
        Function("pool/add_worker.rs", "add_worker_for"),
        Function("pool/terminate.rs", "shutdown"),
    ],
    hints: &[
        "A submitter that reads Shutdown in `place` gives up. It must read Running there.",
        "The pool terminates only while the control word counts no worker. The submitter counts one \
         in `begin_start`.",
        "Stop the submitter before `begin_start`, and let the closer do all that it has to do.",
    ],
    solution: &[
        UpTo("submitter", "begin_start"),
        Run("closer"),
        Run("submitter"),
        Run("worker"),
    ],
    saved_by: ("submitter", "begin_start"),
    scene,
};

fn scene(scene: &mut Scene) {
    let pool = keep(ThreadPoolExecutor::builder().threads(1).build().unwrap());
    let [has_run, is_refused] = flags();
    scene.show_pool(pool, "task");
    let task = || {
        say("runs the task");
        has_run.set();
    };
    scene.thread("submitter", move || {
        if pool.execute(task).is_err() {
            say("has its task refused");
            is_refused.set();
        }
    });
    scene.thread("closer", || pool.shutdown());
    let [was_waiting_at_the_end] = flags();
    scene.judge(|_| {
        if pool.is_terminated() && !has_run.is_set() {
            was_waiting_at_the_end.set();
        }
        match (has_run.is_set(), was_waiting_at_the_end.is_set()) {
            (true, true) => {
                Verdict::Won("The pool said that it had terminated, and then ran a task.")
            }
            _ if is_refused.is_set() => {
                Verdict::safe("The task was refused, and the pool terminated.")
            }
            _ => Verdict::safe("The task ran, and only then did the pool terminate."),
        }
    });
}
