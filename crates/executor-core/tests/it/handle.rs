//! Joining, awaiting and cancelling.

use crate::support::{BRIEFLY, Call, Count, OnDrop, Paused};
use executor_core::{FutureTask, RunOutcome, Task, TaskError, TaskHandle, TaskState, WaitError};
use std::pin::Pin;
use std::sync::{Arc, Barrier, mpsc};
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

fn poll<T>(handle: &mut TaskHandle<T>, wakes: &Arc<Count>) -> Poll<Result<T, TaskError>> {
    Pin::new(handle).poll(&mut Context::from_waker(&Waker::from(Arc::clone(wakes))))
}

fn status<T>(handle: &TaskHandle<T>) -> (TaskState, bool, bool) {
    (handle.state(), handle.is_done(), handle.is_cancelled())
}

#[test]
fn a_task_goes_from_pending_through_running_to_succeeded() {
    let (_unrun, pending) = FutureTask::new(|| ()).split();
    assert_eq!(status(&pending), (TaskState::Pending, false, false));
    let (task, handle) = Paused::start(|pause| (pause(), 7).1);
    assert_eq!(status(&handle), (TaskState::Running, false, false));
    assert_eq!(task.finish(), RunOutcome::Completed);
    assert!(!handle.cancel() && !handle.cancel_and_interrupt());
    assert_eq!(status(&handle), (TaskState::Succeeded, true, false));
    assert_eq!(handle.join().unwrap(), 7);
}

#[test]
fn a_panic_reaches_the_handle_with_its_message_name_and_payload() {
    let (task, handle) = FutureTask::<()>::new(|| std::panic::panic_any(7.to_string())).split();
    assert_eq!(task.with_name("backup").run(), RunOutcome::Panicked);
    assert!(!handle.cancel());
    assert_eq!(status(&handle), (TaskState::Panicked, true, false));
    let Err(TaskError::Panicked(panic)) = handle.join() else {
        panic!()
    };
    assert_eq!(
        (panic.message(), panic.task_name()),
        (Some("7"), Some("backup"))
    );
    assert_eq!(*panic.into_payload().downcast::<String>().unwrap(), "7");
}

#[test]
fn cancelling_a_pending_task_frees_its_captures_at_once() {
    let drops = Count::new();
    let token = drops.drop_token();
    let (task, handle) = FutureTask::new(|| drop(token)).split();
    assert!(handle.cancel() && !handle.cancel());
    assert_eq!(
        (drops.get(), status(&handle)),
        (1, (TaskState::Cancelled, true, true))
    );
    assert_eq!(task.run(), RunOutcome::Skipped);
}

#[test]
fn cancelling_a_running_task_ends_the_wait_at_once_and_drops_the_result_later() {
    let drops = Count::new();
    let token = drops.drop_token();
    let (task, handle) = Paused::start(|pause| (pause(), token));
    let canceller = handle.canceller();
    let joiner = Call::start(|| handle.join());
    assert!(canceller.clone().cancel() && !canceller.cancel());
    assert!(matches!(joiner.join(), Err(TaskError::Cancelled)));
    assert_eq!(drops.get(), 0);
    task.finish();
    assert_eq!(drops.get(), 1);
}

#[test]
fn a_detached_task_runs_and_its_result_is_dropped_even_if_a_canceller_remains() {
    for detaches_first in [true, false] {
        let drops = Count::new();
        let theirs = Arc::clone(&drops);
        let (task, handle) = FutureTask::new(move || theirs.drop_token()).split();
        let canceller = handle.canceller();
        let kept = (!detaches_first).then_some(handle);
        assert_eq!(task.run(), RunOutcome::Completed);
        drop(kept);
        assert_eq!((drops.get(), canceller.cancel()), (1, false));
    }
}

#[test]
fn a_captures_destructor_may_cancel_its_own_task() {
    let (send, receive) = mpsc::channel::<executor_core::Canceller>();
    let capture = OnDrop::new(move || _ = receive.recv().unwrap().cancel());
    let (_task, handle) = FutureTask::new(|| drop(capture)).split();
    send.send(handle.canceller()).unwrap();
    assert!(Call::start(move || handle.cancel()).join());
}

#[test]
fn a_timed_wait_lasts_its_time_and_loses_nothing() {
    let ((task, handle), start) = (FutureTask::new(|| 7).split(), Instant::now());
    assert_eq!(handle.wait_timeout(BRIEFLY), Err(WaitError::TimedOut));
    assert!(start.elapsed() >= BRIEFLY);
    task.run();
    assert_eq!(
        (handle.wait_timeout(Duration::ZERO), handle.wait()),
        (Ok(()), Ok(()))
    );
    assert_eq!(handle.join().unwrap(), 7);
}

#[test]
fn every_waiter_wakes_however_the_task_ends() {
    let endings: [fn(Task, &TaskHandle<()>); 3] = [
        |task, _| _ = task.run(),
        |task, _| drop(task),
        |_task, handle| assert!(handle.cancel()),
    ];
    for end in endings {
        let (task, handle) = FutureTask::new(|| ()).split();
        let handle = Arc::new(handle);
        let waiters = [(); 4].map(|()| {
            let handle = Arc::clone(&handle);
            Call::start(move || handle.wait())
        });
        // One that gives up must take nobody else's wake-up with it.
        assert!(handle.wait_timeout(BRIEFLY).is_err());
        end(task, &handle);
        assert_eq!(waiters.map(Call::join), [Ok(()); 4]);
    }
}

#[test]
fn awaiting_keeps_and_wakes_only_the_latest_waker() {
    let (task, mut handle) = FutureTask::new(|| 7).split();
    let (stale, latest) = (Count::new(), Count::new());
    for wakes in [&stale, &latest, &latest] {
        assert!(poll(&mut handle, wakes).is_pending());
    }
    assert_eq!(Arc::strong_count(&stale), 1);
    task.run();
    assert_eq!((stale.get(), latest.get()), (0, 1));
    assert!(matches!(poll(&mut handle, &latest), Poll::Ready(Ok(7))));
}

#[test]
fn a_handle_that_was_polled_can_still_be_joined() {
    let (task, mut handle) = FutureTask::new(|| 7).split();
    assert!(poll(&mut handle, &Count::new()).is_pending());
    let joiner = Call::start(|| handle.join());
    task.run();
    assert_eq!(joiner.join().unwrap(), 7);
}

#[test]
fn a_callback_runs_on_the_thread_that_comes_second() {
    let (send, receive) = mpsc::channel();
    let callback = move |result: Result<(), _>| {
        send.send((result.is_ok(), thread::current().id())).unwrap();
    };
    let (task, handle) = FutureTask::new(|| ()).split();
    handle.on_complete(callback.clone());
    assert!(receive.try_recv().is_err());
    let runner = Call::start(|| (task.run(), thread::current().id()))
        .join()
        .1;
    assert_eq!(receive.try_recv(), Ok((true, runner)));

    let (_, cancelled) = FutureTask::new(|| ()).split();
    cancelled.on_complete(callback);
    assert_eq!(receive.try_recv(), Ok((false, thread::current().id())));
}

#[test]
fn a_callbacks_panic_reaches_neither_the_runner_nor_the_caller() {
    let [(early, first), (late, second)] = [(); 2].map(|()| FutureTask::new(|| ()).split());
    first.on_complete(|_| panic!());
    assert_eq!([early.run(), late.run()], [RunOutcome::Completed; 2]);
    second.on_complete(|_| panic!());
}

#[test]
fn a_run_a_cancel_and_a_join_that_race_agree_and_drop_the_value_once() {
    const TASKS: usize = if cfg!(miri) { 10 } else { 5000 };
    let (drops, start) = (Count::new(), Barrier::new(3));
    let split = |_| {
        let token = drops.drop_token();
        FutureTask::new(|| token).split()
    };
    let (tasks, handles): (Vec<_>, Vec<_>) = (0..TASKS).map(split).unzip();
    let cancellers: Vec<_> = handles.iter().map(TaskHandle::canceller).collect();
    thread::scope(|scope| {
        let runner = scope.spawn(|| {
            start.wait();
            Vec::from_iter(tasks.into_iter().map(Task::run))
        });
        let canceller = scope.spawn(|| {
            start.wait();
            Vec::from_iter(cancellers.iter().map(|it| it.cancel_and_interrupt()))
        });
        start.wait();
        let failed = Vec::from_iter(handles.into_iter().map(|it| it.join().is_err()));
        assert_eq!(canceller.join().unwrap(), failed);
        for (outcome, failed) in runner.join().unwrap().into_iter().zip(failed) {
            assert!(failed || outcome == RunOutcome::Completed);
        }
    });
    assert_eq!(drops.get(), TASKS);
}
