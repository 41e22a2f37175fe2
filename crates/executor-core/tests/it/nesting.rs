//! Tasks that run inside each other.

use crate::support::{Count, OneWorker};
use executor_core::runtime::nesting;
use executor_core::{DirectExecutor, ExecutorExt, FutureTask, Task, TaskError, interrupt};
use std::cell::Cell;
use std::hint::black_box;
use std::thread;

const KIB: usize = 1 << 10;

fn on_stack_of<T: Send + 'static>(size: usize, call: impl FnOnce() -> T + Send + 'static) -> T {
    let thread = thread::Builder::new().stack_size(size).spawn(call);
    thread.unwrap().join().unwrap()
}

/// Runs `body` above a frame of `BYTES`.
#[inline(never)]
fn with_frame<const BYTES: usize, T>(body: impl FnOnce() -> T) -> T {
    let frame = std::mem::MaybeUninit::<[u8; BYTES]>::uninit();
    black_box(&frame);
    let result = body();
    black_box(&frame);
    result
}

/// Runs `last` inside `depth` tasks, each with a frame of `BYTES`.
fn nested<const BYTES: usize, T: Send + 'static>(depth: u32, last: fn() -> T) -> T {
    if depth == 0 {
        return last();
    }
    let next = move || with_frame::<BYTES, T>(|| nested::<BYTES, T>(depth - 1, last));
    DirectExecutor.submit(next).unwrap().join().unwrap()
}

#[test]
fn one_worker_finishes_a_chain_of_a_hundred_thousand_joins() {
    let length = on_stack_of(64 * KIB, || {
        let worker = OneWorker::new();
        let first = worker.submit(|| 0);
        let last = (0..100_000).fold(first, |it, _| worker.submit(|| it.join().unwrap() + 1));
        worker.enter(|| last.join().unwrap())
    });
    assert_eq!(length, 100_000);
}

#[test]
fn frames_that_nearly_fill_the_stack_can_nest() {
    let small = on_stack_of(128 * KIB, || nested::<{ 90 * KIB }, _>(100, || 1));
    let large = on_stack_of(2048 * KIB, || nested::<{ 1900 * KIB }, _>(8, || 2));
    assert_eq!((small, large), (1, 2));
}

#[test]
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn a_fresh_stack_has_as_much_room_as_the_threads_own() {
    let hungry = || with_frame::<{ 30_000 * KIB }, _>(|| 1);
    assert_eq!(
        on_stack_of(32_000 * KIB, move || nested::<KIB, _>(200, hungry)),
        1
    );
}

#[test]
fn a_deep_task_has_the_same_thread_and_its_own_panic_and_interrupt() {
    thread_local!(static LOCAL: Cell<u32> = const { Cell::new(0) });
    LOCAL.set(7);
    let (id, local, panicked, interrupted) = nested::<KIB, _>(3_000, || {
        let panicked = DirectExecutor.submit(|| panic!("deep")).unwrap().join();
        let (send, own) = std::sync::mpsc::channel::<executor_core::runtime::RawTask>();
        let interrupts_itself =
            move || own.recv().unwrap().interrupt() && interrupt::is_requested();
        let (mut task, handle) = FutureTask::new(interrupts_itself).split();
        send.send(task.interrupter()).unwrap();
        task.run();
        let interrupted = (handle.join().unwrap(), interrupt::is_requested());
        (thread::current().id(), LOCAL.get(), panicked, interrupted)
    });
    assert_eq!((id, local), (thread::current().id(), 7));
    assert!(matches!(panicked, Err::<(), _>(TaskError::Panicked(_))));
    assert_eq!(interrupted, (true, false));
}

#[test]
fn a_long_chain_of_callbacks_ends_whether_it_is_run_or_cancelled() {
    for end in [|task: Task| _ = task.run(), drop] {
        let calls = Count::new();
        let first = (0..20_000).fold(Task::new(|| ()), |next, _| {
            let ((task, handle), count) = (FutureTask::new(|| ()).split(), calls.task());
            handle.on_complete(move |_| {
                count();
                end(next);
            });
            task
        });
        on_stack_of(64 * KIB, move || end(first));
        assert_eq!(calls.get(), 20_000);
    }
}

#[test]
fn a_cancel_can_set_off_a_long_chain_of_cancels() {
    let (last, handle) = FutureTask::new(|| ()).split();
    let first = (0..20_000).fold(last, |next, _| FutureTask::new(|| next.run()).split().0);
    on_stack_of(64 * KIB, || drop(first));
    assert!(handle.is_cancelled());
}

#[test]
fn the_limit_counts_tasks_and_ends_with_them() {
    assert!(!nested::<0, _>(
        nesting::MAX_DEPTH - 1,
        nesting::is_at_limit
    ));
    assert!(nested::<0, _>(nesting::MAX_DEPTH, nesting::is_at_limit));
    assert!(!nested::<{ 100 * KIB }, _>(3, nesting::is_at_limit));
    assert!(!nesting::is_at_limit());
}

#[test]
fn a_panic_crosses_fresh_stacks_and_leaves_no_depth_behind() {
    fn descend(depth: u32) {
        assert_ne!(depth, 0);
        nesting::run(|| with_frame::<{ 8 * KIB }, _>(|| descend(depth - 1)));
    }
    assert!(std::panic::catch_unwind(|| descend(400)).is_err());
    assert!(!nesting::is_at_limit());
}
