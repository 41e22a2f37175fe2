//! A task runs once or is dropped, and never unwinds.

use crate::support::{Count, OnDrop};
use executor_core::{FutureTask, RunOutcome, Task, TaskError};
use std::panic::panic_any;
use std::sync::Arc;

/// A closure around `contents` keeps them intact and aligned, and is dropped once, run or not.
fn assert_carries<T: Copy + PartialEq + Send + 'static>(contents: T, is_intact: fn(&T) -> bool) {
    let runs = Count::new();
    let task = || {
        let count = runs.task();
        Task::new(move || {
            assert!(is_intact(&contents) && (&raw const contents).is_aligned());
            count();
        })
    };
    let [run, dropped] = *Box::new([task(), task()]);
    assert_eq!(run.run(), RunOutcome::Completed);
    drop(dropped);
    assert_eq!((runs.get(), Arc::strong_count(&runs)), (1, 1));
}

#[test]
fn closures_of_every_size_and_alignment_are_carried_whole() {
    #[derive(Clone, Copy, PartialEq)]
    #[repr(align(64))]
    struct Aligned(u8);

    assert_carries((), |()| true);
    assert_carries([7_u8; 16], |it| *it == [7; 16]);
    assert_carries([7_u8; 17], |it| *it == [7; 17]);
    assert_carries([7_u64; 500], |it| *it == [7; 500]);
    assert_carries(u128::MAX, |it| *it == u128::MAX);
    assert_carries(Aligned(7), |it| it.0 == 7);
}

#[test]
fn a_panic_in_the_body_its_captures_or_its_payload_does_not_unwind() {
    let bomb = || OnDrop::new(|| panic!());
    let (run, dropped) = (bomb(), bomb());
    assert_eq!(Task::new(|| panic!()).run(), RunOutcome::Panicked);
    assert_eq!(Task::new(|| drop(run)).run(), RunOutcome::Panicked);
    assert_eq!(
        Task::new(move || panic_any(bomb())).run(),
        RunOutcome::Panicked
    );
    drop(Task::new(|| drop(dropped)));
}

#[test]
fn labels_default_to_nothing_and_the_last_one_given_holds() {
    let task = Task::new(|| ());
    assert_eq!(
        (task.name(), task.priority(), task.is_cancelled()),
        (None, 0, false)
    );
    let task = task
        .with_name("old")
        .with_priority(-3)
        .with_name(String::from("new"));
    assert_eq!(
        (task.info().name(), task.info().priority()),
        (Some("new"), -3)
    );
    assert!(format!("{task:?}").contains("new"));
}

#[test]
fn wrappers_keep_the_labels_and_the_link_to_the_handle() {
    let (task, handle) = FutureTask::new(|| ()).split();
    let task = task
        .with_name("inner")
        .with_priority(4)
        .wrap(Task::run)
        .wrap(Task::run);
    assert_eq!(
        (task.name(), task.priority(), task.is_cancelled()),
        (Some("inner"), 4, false)
    );
    handle.cancel();
    assert!(task.is_cancelled() && task.info().is_cancelled());
    assert_eq!(task.run(), RunOutcome::Skipped);
}

#[test]
fn a_wrapper_that_does_not_run_its_task_cancels_the_handle() {
    let ways: [fn(Task); 4] = [
        drop,
        |task| drop(task.wrap(Task::run)),
        |task| {
            assert_eq!(
                task.wrap(|_| RunOutcome::Skipped).run(),
                RunOutcome::Skipped
            )
        },
        |task| assert_eq!(task.wrap(|_| panic!()).run(), RunOutcome::Panicked),
    ];
    for lose in ways {
        let (task, handle) = FutureTask::new(|| ()).split();
        lose(task);
        assert!(handle.is_cancelled());
        assert!(matches!(handle.join(), Err(TaskError::Cancelled)));
    }
}

#[test]
fn a_future_task_that_is_never_split_drops_its_captures() {
    let drops = Count::new();
    let token = drops.drop_token();
    drop(FutureTask::new(|| drop(token)));
    assert_eq!(drops.get(), 1);
}
