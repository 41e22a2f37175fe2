//! Interrupts and unblockers.

use crate::support::{BRIEFLY, Call, Count, PATIENCE, Paused};
use executor_core::RunOutcome::{Completed, Panicked};
use executor_core::runtime::RawTask;
use executor_core::{ExecutorExt, FutureTask, Interrupted, Task, WaitError, interrupt};
use executor_core::{ManualExecutor, SerialExecutor};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

#[test]
fn outside_a_task_there_is_no_interrupt() {
    let start = Instant::now();
    assert_eq!(
        (interrupt::check(), interrupt::sleep(BRIEFLY)),
        (Ok(()), Ok(()))
    );
    assert!(start.elapsed() >= BRIEFLY);
    assert_eq!(interrupt::with_unblocker(|| unreachable!(), || 7), 7);
}

#[test]
fn a_plain_cancel_does_not_interrupt() {
    let (task, handle) = Paused::start(|pause| {
        pause();
        assert_eq!(interrupt::sleep(Duration::ZERO), Ok(()));
    });
    handle.cancel();
    assert_eq!(task.finish(), Completed);
}

#[test]
fn an_interrupt_stays_set_and_ends_every_later_wait() {
    let (task, handle) = Paused::start(|pause| {
        pause();
        let (_unrun, other) = FutureTask::new(|| ()).split();
        assert_eq!(interrupt::check(), Err(Interrupted));
        assert_eq!(interrupt::sleep(Duration::ZERO), Err(Interrupted));
        assert_eq!(other.wait(), Err(Interrupted));
        assert_eq!(other.wait_timeout(PATIENCE), Err(WaitError::Interrupted));
        assert!(interrupt::is_requested());
    });
    handle.cancel_and_interrupt();
    assert_eq!(task.finish(), Completed);
}

#[test]
fn an_interrupt_that_races_the_start_of_a_wait_ends_it() {
    for round in 0..if cfg!(miri) { 4 } else { 100 } {
        let (task, handle) = Paused::start(move |pause| {
            let (_unrun, other) = FutureTask::new(|| ()).split();
            pause();
            match round % 2 {
                0 => interrupt::sleep(Duration::MAX).unwrap_err(),
                _ => other.wait().unwrap_err(),
            }
        });
        task.resume();
        _ = handle.wait_timeout(Duration::from_micros(round * 5));
        handle.cancel_and_interrupt();
        assert_eq!(task.finish(), Completed);
    }
}

#[test]
fn an_interrupt_reaches_neither_a_task_run_inside_nor_the_threads_next() {
    let (send, receive) = mpsc::channel::<executor_core::Canceller>();
    let (task, handle) = FutureTask::new(move || {
        receive.recv().unwrap().cancel_and_interrupt();
        assert_eq!(Task::new(|| interrupt::check().unwrap()).run(), Completed);
        assert!(interrupt::is_requested());
    })
    .split();
    send.send(handle.canceller()).unwrap();
    let around = |task: Task| (task.run(), interrupt::check().unwrap_err()).0;
    assert_eq!(task.wrap(around).run(), Completed);
    assert!(!interrupt::is_requested());
    assert_eq!(Task::new(|| interrupt::check().unwrap()).run(), Completed);
}

#[test]
fn nested_unblockers_are_each_called_once_though_one_panics() {
    let calls = Count::new();
    let (outer, inner) = (calls.task(), calls.task());
    let (task, handle) = Paused::start(|pause| {
        let faulty = || {
            inner();
            panic!();
        };
        interrupt::with_unblocker(outer, || interrupt::with_unblocker(faulty, pause));
    });
    assert_eq!(calls.get(), 0);
    handle.cancel_and_interrupt();
    handle.cancel_and_interrupt();
    assert_eq!((calls.get(), task.finish(), calls.get()), (2, Completed, 2));
}

#[test]
fn after_an_earlier_interrupt_the_unblocker_is_called_before_the_body() {
    let (task, handle) = Paused::start(|pause| {
        pause();
        let calls = Count::new();
        assert_eq!(interrupt::with_unblocker(calls.task(), || calls.get()), 1);
    });
    handle.cancel_and_interrupt();
    assert_eq!(task.finish(), Completed);
}

#[test]
fn an_unblocker_is_dropped_uncalled_once_its_body_has_returned_or_panicked() {
    let calls = Count::new();
    let (returns, panics) = (calls.task(), calls.task());
    let (task, handle) = Paused::start(|pause| {
        interrupt::with_unblocker(returns, || ());
        let unwinds = || interrupt::with_unblocker(panics, || panic!());
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(unwinds)).unwrap_err();
        pause();
    });
    assert_eq!(Arc::strong_count(&calls), 1);
    handle.cancel_and_interrupt();
    assert_eq!((task.finish(), calls.get()), (Completed, 0));
}

#[test]
fn the_task_does_not_go_on_while_its_unblocker_runs() {
    let ((entered, has_entered), (leave, may_leave)) = (mpsc::channel(), mpsc::channel());
    let (went_on, has_gone_on) = mpsc::channel();
    let (task, handle) = Paused::start(move |pause| {
        let slow = move || {
            entered.send(()).unwrap();
            may_leave.recv().unwrap()
        };
        interrupt::with_unblocker(slow, pause);
        went_on.send(()).unwrap();
    });
    let interrupter = Call::start(move || handle.cancel_and_interrupt());
    has_entered.recv_timeout(PATIENCE).unwrap();
    task.resume();
    assert!(has_gone_on.recv_timeout(10 * BRIEFLY).is_err());
    leave.send(()).unwrap();
    assert_eq!((interrupter.join(), task.finish()), (true, Completed));
}

#[test]
fn a_cancelled_task_that_panics_says_so_to_its_runner() {
    let (task, handle) = Paused::start(|pause| {
        pause();
        interrupt::check().unwrap();
    });
    handle.cancel_and_interrupt();
    assert_eq!(task.finish(), Panicked);
    assert!(handle.is_cancelled());
}

#[test]
fn an_interrupt_without_a_cancel_keeps_the_result() {
    let (send, own_raw) = mpsc::channel::<RawTask>();
    let (mut task, handle) = FutureTask::new(move || {
        let raw = own_raw.recv().unwrap();
        (raw.interrupt(), raw.interrupt(), interrupt::check())
    })
    .split();
    let raw = task.interrupter();
    assert!(!raw.interrupt(), "it has not started");
    send.send(raw).unwrap();
    task.run();
    assert_eq!(handle.join().unwrap(), (true, false, Err(Interrupted)));
}

#[test]
fn a_task_without_a_handle_can_be_interrupted_however_it_is_held() {
    let check = || assert!(interrupt::is_requested());
    let ballast = [0_u64; 16];
    let boxed = move || (check(), std::hint::black_box(ballast)).0;
    let wrapped = Task::new(check).wrap(Task::run).wrap(Task::run);
    for mut task in [Task::new(check), Task::new(boxed), wrapped] {
        assert!(task.interrupter().interrupt());
        assert_eq!(task.run(), Completed);
    }
}

#[test]
fn an_interrupt_of_a_serial_runner_reaches_its_task_and_not_the_next() {
    let underneath = Arc::new(ManualExecutor::new());
    let serial = SerialExecutor::new(Arc::clone(&underneath));
    let (send, runners_raw) = mpsc::channel::<RawTask>();
    let first = move || (runners_raw.recv().unwrap().interrupt(), interrupt::check());
    let first = serial.submit(first).unwrap();
    let second = serial.submit(interrupt::check).unwrap();

    let mut runner = underneath.drain().remove(0);
    send.send(runner.interrupter()).unwrap();
    runner.run();
    underneath.run_until_idle();
    assert_eq!(first.join().unwrap(), (true, Err(Interrupted)));
    assert_eq!(second.join().unwrap(), Ok(()));
}
