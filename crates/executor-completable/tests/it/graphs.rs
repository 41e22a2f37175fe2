//! Stages that nobody can observe share a chain. On random graphs, that must make no difference.

use crate::support::{Manual, Stage, describe};
use executor_completable::Completer;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::sync::mpsc;

#[derive(Debug, Clone, Copy)]
enum Step {
    New,
    Fork,
    Apply,
    ApplyAsync,
    Throw,
    Recover,
    Compose,
    Combine,
    Forget,
    Feed,
    Complete,
    Cancel,
    RunTasks,
}

const STEPS: &[Step] = {
    use Step::*;
    &[
        New, New, Fork, Apply, ApplyAsync, Throw, Recover, Compose, Combine, Forget, Feed,
        Complete, Cancel, RunTasks,
    ]
};

/// What can be seen after a step: the closures that it ran, and the states of the futures.
type Sight = (Vec<(u32, u32)>, Vec<Option<Result<u32, String>>>);

/// If `observes_all`, a clone of every stage is kept, so that each has a chain of its own.
fn play(script: &[(Step, Index)], observes_all: bool) -> Vec<Sight> {
    let (executor, (log, calls)) = (Manual::default(), mpsc::channel());
    let (mut stages, mut observers) = (Vec::<Stage>::new(), Vec::new());
    let mut completers = Vec::<Completer<u32>>::new();
    let mut sights = Vec::new();
    for (id, &(step, index)) in (0..).zip(script) {
        while stages.len() < 2 {
            stages.push(Stage::supply_async(&executor, move || id));
        }
        if observes_all {
            observers.extend(stages.iter().cloned());
        }
        let log = log.clone();
        let f = move |n: u32| (log.send((id, n)), n.wrapping_mul(31).wrapping_add(id)).1;
        let place = index.index(stages.len());
        let mut take = || stages.remove(place.min(stages.len() - 1));
        let made = match step {
            Step::New => {
                let (completer, stage) = Stage::pending();
                completers.push(completer);
                Some(stage)
            }
            Step::Fork => Some(stages[place].clone()),
            Step::Apply => Some(take().then_apply(f)),
            Step::ApplyAsync => Some(take().then_apply_async(&executor, f)),
            Step::Throw => Some(take().then_try_apply(move |n| Err(f(n).to_string()))),
            Step::Recover => Some(take().exceptionally(move |_| f(0))),
            Step::Compose => {
                let inner = take();
                Some(take().then_compose(move |n| (f(n), inner).1))
            }
            Step::Combine => Some(take().then_combine(take(), move |a, b| f(a ^ b))),
            Step::Forget => (take(), None).1,
            Step::Feed => (completers.pop().map(|it| it.complete(id)), None).1,
            Step::Complete => (stages[place].complete(id), None).1,
            Step::Cancel => (stages[place].cancel(), None).1,
            Step::RunTasks => (executor.run_all(), None).1,
        };
        stages.extend(made);
        let mut ran = Vec::from_iter(calls.try_iter());
        ran.sort_unstable();
        let state = |stage: &Stage| Some(stage.result_now()?.map_err(|error| describe(&error)));
        sights.push((ran, stages.iter().map(state).collect()));
    }
    drop(completers);
    executor.run_all();
    assert!(
        stages.iter().all(Stage::is_done),
        "a stage outlived all sources"
    );
    sights
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if cfg!(miri) { 2 } else { 500 },
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn observing_every_stage_changes_nothing(
        script in prop::collection::vec((prop::sample::select(STEPS), any::<Index>()), 0..60),
    ) {
        prop_assert_eq!(play(&script, false), play(&script, true));
    }
}
