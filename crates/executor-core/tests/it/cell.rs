//! What a task's cell offers to executors, and what it keeps.

use crate::support::{Call, Count, OneWorker, PATIENCE};
use executor_core::runtime::worker::{self, Role};
use executor_core::runtime::{
    CancelListener, CancelRegistration, ErasedBorrow, PanicReporter, RawTask, before_result,
    forward_interrupt, without_queue_notice,
};
use executor_core::sync::unique_id;
use executor_core::{FutureTask, RunOutcome, Task, TaskError, TaskState, interrupt};
use std::cell::RefCell;
use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Waker};
use std::time::Duration;

#[test]
fn a_cell_counts_nine_million_references() {
    let (task, handle) = FutureTask::new(|| 42).split();
    let references: Vec<_> = (0..9_000_000).map(|_| handle.canceller()).collect();
    task.run();
    drop(references);
    assert_eq!(handle.join().unwrap(), 42);
}

#[test]
fn a_pending_task_keeps_no_waker_of_those_who_have_left() {
    let (_task, mut handle) = FutureTask::new(|| ()).split();
    let count = Count::new();
    let waker = || Waker::from(Arc::clone(&count));
    for _ in 0..3 {
        drop(handle.raw().subscribe(waker()));
        assert!(
            Pin::new(&mut handle)
                .poll(&mut Context::from_waker(&waker()))
                .is_pending()
        );
        assert_eq!(Arc::strong_count(&count), 2);
    }
    drop(handle);
    assert_eq!((Arc::strong_count(&count), count.get()), (1, 0));
}

#[test]
fn a_subscriber_is_woken_by_the_end_also_if_that_came_first() {
    let ((task, handle), count) = (FutureTask::new(|| ()).split(), Count::new());
    let _early = handle.raw().subscribe(Arc::clone(&count).into());
    task.run();
    assert_eq!(count.get(), 1);
    let _late = handle.raw().subscribe(Arc::clone(&count).into());
    assert_eq!(count.get(), 2);
}

#[test]
fn only_the_named_task_announces_its_result_and_before_anybody_can_see_it() {
    let (inner, _inner_handle) = FutureTask::new(|| ()).split();
    let count = Count::new();
    let ran = count.task();
    let (task, handle) = FutureTask::new(|| (inner.run(), ran())).split();
    let seen = RefCell::new(Vec::new());
    let note = || seen.borrow_mut().push((handle.state(), count.get()));
    before_result(task.wrap(|task| task.run()), &note, |task| task.run());
    assert_eq!(seen.into_inner(), [(TaskState::Running, 1)]);
}

impl CancelListener for Count {
    fn cancelled(&self, task: &RawTask) {
        assert!(task.is_cancelled());
        self.add();
    }
}

#[test]
fn an_executor_hears_of_a_cancel_only_if_it_asked_and_the_task_is_queued() {
    let (count, id) = (Count::new(), unique_id());
    let registration = CancelRegistration::new(id, Arc::<Count>::downgrade(&count));
    let queued = |asks| {
        let (task, handle) = FutureTask::new(|| ()).split();
        handle.raw().set_executor_id(id);
        if asks {
            handle.raw().report_cancel();
        }
        (task, handle)
    };
    let (_task, unasked) = queued(false);
    assert!(unasked.cancel());
    drop(queued(true));
    assert_eq!(count.get(), 0);
    let (_task, handle) = queued(true);
    assert!(handle.cancel() && !handle.cancel());
    assert_eq!(count.get(), 1);
    drop(registration);
    let (_task, handle) = queued(true);
    assert!(handle.cancel());
    assert_eq!(count.get(), 1);
}

#[test]
fn a_queue_notice_wakes_once_and_only_for_a_task_that_announces() {
    let ((task, handle), count) = (FutureTask::new(|| ()).split(), Count::new());
    handle.raw().wake_when_queued(Arc::clone(&count).into());
    drop(task.queue_notice());
    handle.raw().announce_queueing();
    let task = without_queue_notice(task, |task| (drop(task.queue_notice()), task).1);
    let notice = task.queue_notice();
    assert_eq!(count.get(), 0);
    drop((notice, task.queue_notice()));
    assert_eq!(count.get(), 1);
}

#[test]
fn a_task_that_its_joiner_runs_ends_as_any_other() {
    let (worker, drops) = (OneWorker::new(), Count::new());
    worker.enter(|| {
        let token = drops.drop_token();
        drop(worker.submit(|| token).join().unwrap());
        assert_eq!(drops.get(), 1);

        let panicked = worker.submit::<()>(|| panic!("boom")).join();
        assert!(matches!(panicked, Err(TaskError::Panicked(_))));

        let listens = worker.submit(|| interrupt::sleep(Duration::from_millis(1)));
        assert_eq!(listens.join().unwrap(), Ok(()));

        let (send, own) = mpsc::channel::<executor_core::Canceller>();
        let cancels_itself = worker.submit(move || own.recv().unwrap().cancel());
        send.send(cancels_itself.canceller()).unwrap();
        assert!(matches!(cancels_itself.join(), Err(TaskError::Cancelled)));
    });
}

#[test]
fn an_interrupt_is_forwarded_while_a_child_runs_inside_its_parent() {
    let ((announce, started), (resume, resumed)) = (mpsc::channel(), mpsc::channel());
    let child = Task::new(move || {
        announce.send(()).unwrap();
        resumed.recv().unwrap()
    });
    let (parent, handle) = FutureTask::new(|| {
        let count = Count::default();
        forward_interrupt(&|| count.add(), || child.run());
        let during_the_child = count.get();
        (
            during_the_child,
            forward_interrupt(&|| count.add(), || count.get()),
        )
    })
    .split();
    let parent = Call::start(|| parent.run());
    started.recv_timeout(PATIENCE).unwrap();
    assert!(handle.raw().interrupt());
    resume.send(()).unwrap();
    parent.join();
    assert_eq!(handle.join().unwrap(), (1, 2));
}

#[test]
#[allow(unsafe_code)]
fn a_task_that_outlives_its_erased_borrow_is_cancelled_and_empty() {
    let (drops, borrowed) = (Count::new(), String::from("text"));
    let (token, text) = (drops.drop_token(), &borrowed);
    // SAFETY: the guard is dropped before `borrowed`.
    let (task, guard, mut join_ref) = unsafe { ErasedBorrow::new(move || (token, text.len())) };
    drop(guard);
    assert_eq!(drops.get(), 1);
    assert_eq!(task.run(), RunOutcome::Skipped);
    assert!(matches!(join_ref.join(), Err(TaskError::Cancelled)));
}

#[test]
fn a_thread_is_a_worker_or_inside_or_outside() {
    let (one, other) = (OneWorker::new(), unique_id());
    let roles = || [one.id, other].map(worker::role_in);
    one.enter(|| {
        assert_eq!(roles(), [Role::Worker, Role::Outside]);
        let reporter = PanicReporter::new(other, "other".into(), vec![]);
        assert_eq!(reporter.enter(roles), [Role::Worker, Role::Inside]);
    });
    assert_eq!(roles(), [Role::Outside; 2]);
    assert_eq!(worker::role_in(0), Role::Outside);
}
