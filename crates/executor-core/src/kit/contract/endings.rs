//! Every task ends exactly one way, and no handle hangs on a task that can no longer run.

use super::rig::{Clause, Rig, clauses, has_queue, is_bounded};
use super::support::{Background, Counter, OnDrop};
use crate::prelude::*;
use crate::{RejectReason, RunOutcome, TaskError};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub(super) const CLAUSES: &[Clause] = clauses![
    every_accepted_task_runs_once_and_is_counted,
    a_task_that_is_refused_after_a_shutdown_comes_back_whole,
    a_full_executor_hands_the_task_back_or_has_the_caller_wait if is_bounded,
    shutdown_now_hands_back_the_backlog_and_dropping_it_cancels_the_handles if has_queue,
    a_cancelled_task_is_freed_at_once_and_never_runs if has_queue,
    tasks_that_race_a_shutdown_each_end_one_way,
    the_destructor_of_a_cancelled_or_drained_task_may_submit if has_queue,
];

fn every_accepted_task_runs_once_and_is_counted(rig: Rig) {
    let runs = Counter::new();
    let handles: Vec<_> = (0..10).map(|_| rig.insist(runs.task())).collect();
    rig.close();
    assert!(handles.into_iter().all(|handle| handle.join().is_ok()));
    assert_eq!(runs.get(), 10);
    let stats = rig.stats();
    assert_eq!((stats.submitted, stats.completed), (10, 10));
    assert_eq!((stats.queued, stats.active, stats.pool_size), (0, 0, 0));
}

fn a_task_that_is_refused_after_a_shutdown_comes_back_whole(rig: Rig) {
    let runs = Counter::new();
    rig.shutdown();
    for answer in [rig.execute(runs.task()), rig.try_execute(runs.task())] {
        let refused = answer.unwrap_err();
        assert_eq!(refused.reason(), RejectReason::Shutdown);
        assert_eq!(refused.into_task().run(), RunOutcome::Completed);
    }
    assert_eq!((runs.get(), rig.stats().rejected), (2, 2));
}

fn a_full_executor_hands_the_task_back_or_has_the_caller_wait(rig: Rig) {
    let (gate, runs) = (rig.occupy(), Counter::new());
    let queued = rig.fill(&runs).len();
    let refused = rig.try_execute(runs.task()).unwrap_err();
    assert_eq!(refused.reason(), RejectReason::Saturated);
    assert_eq!(rig.stats().queued, queued);

    let (executor, task) = (rig.share(), refused.into_task());
    let offer = move || executor.execute_task(task);
    if rig.shape.waits {
        let submitter = Background::blocked(offer);
        gate.open();
        submitter.join().unwrap();
    } else {
        offer().unwrap_err().into_task().run();
        gate.open();
    }
    rig.close();
    assert_eq!(runs.get(), queued + 1);
}

fn shutdown_now_hands_back_the_backlog_and_dropping_it_cancels_the_handles(rig: Rig) {
    let (gate, runs) = (rig.occupy(), Counter::new());
    let handles = rig.fill(&runs);
    let mut backlog = rig.shutdown_now();
    assert_eq!(backlog.len(), handles.len());
    assert!(
        handles
            .iter()
            .zip(&backlog)
            .all(|(handle, task)| handle.belongs_to(task))
    );
    assert!(rig.shutdown_now().is_empty());

    backlog.remove(0).run();
    drop(backlog);
    let mut results = handles.into_iter().map(|handle| handle.join());
    assert!(results.next().unwrap().is_ok());
    assert!(results.all(|result| matches!(result, Err(TaskError::Cancelled))));
    gate.open();
    rig.close();
    assert_eq!(runs.get(), 1);
}

fn a_cancelled_task_is_freed_at_once_and_never_runs(rig: Rig) {
    let (gate, runs, drops) = (rig.occupy(), Counter::new(), Counter::new());
    let (run, token) = (runs.task(), drops.drop_token());
    let handle = rig.submit(move || (run(), drop(token))).unwrap();
    assert!(handle.cancel());
    assert_eq!(drops.get(), 1);
    assert!(matches!(handle.join(), Err(TaskError::Cancelled)));
    gate.open();
    rig.close();
    assert_eq!(runs.get(), 0);
}

fn tasks_that_race_a_shutdown_each_end_one_way(rig: Rig) {
    const SUBMITTERS: usize = 3;
    const EACH: usize = 10;
    let ends = Arc::new([const { AtomicU8::new(0) }; SUBMITTERS * EACH]);
    let offers = Counter::new();
    let start = |first: usize| {
        let (executor, ends, offers) = (rig.share(), ends.clone(), offers.clone());
        Background::start(move || {
            for index in first..first + EACH {
                let ends = ends.clone();
                let answer = executor.execute(move || _ = ends[index].fetch_add(1, Relaxed));
                if let Err(refused) = answer {
                    refused.into_task().run();
                }
                offers.increment();
            }
        })
    };
    let submitters: Vec<_> = (0..SUBMITTERS).map(|n| start(n * EACH)).collect();
    offers.await_at_least((SUBMITTERS - 1) * EACH + 1);
    rig.shutdown_now()
        .into_iter()
        .for_each(|task| _ = task.run());
    submitters.into_iter().for_each(Background::join);
    rig.close();
    assert!(ends.iter().all(|ends| ends.load(Relaxed) == 1), "{ends:?}");
}

fn the_destructor_of_a_cancelled_or_drained_task_may_submit(rig: Rig) {
    let (gate, (tell, answers)) = (rig.occupy(), std::sync::mpsc::channel());
    let submits_when_dropped = || {
        let (handle, tell) = (rig.handle.clone(), tell.clone());
        let submit = move || tell.send(handle.try_execute(|| ()).map_err(|it| it.reason()));
        OnDrop::new(move || submit().unwrap()).captured()
    };
    rig.execute(submits_when_dropped()).unwrap();
    assert!(rig.submit(submits_when_dropped()).unwrap().cancel());
    drop(rig.shutdown_now());
    assert!(answers.try_iter().eq([Ok(()), Err(RejectReason::Shutdown)]));
    gate.open();
}
