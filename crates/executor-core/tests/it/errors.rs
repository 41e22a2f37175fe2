//! What the errors say, and what they hold.

use executor_core::{
    ConfigError, Failure, FutureTask, Interrupted, InvokeError, MapError, RejectReason, Rejected,
    RunState, ScopeError, Stats, Task, TaskError, WaitError, prelude::*,
};
use std::collections::BTreeSet;
use std::error::Error;
use std::io;

#[track_caller]
fn assert_mentions(error: impl Error, parts: &[&str]) {
    let text = error.to_string();
    assert!(
        parts.iter().all(|part| text.contains(part)),
        "{parts:?} in {text:?}"
    );
}

fn failure_of(body: fn()) -> TaskError {
    let (task, handle) = FutureTask::new(body).split();
    task.with_name("backup").run();
    handle.join().unwrap_err()
}

fn refusal(reason: RejectReason) -> Rejected {
    Rejected::new(Task::new(|| ()), reason)
}

#[test]
fn each_error_says_what_happened() {
    assert_mentions(TaskError::Cancelled, &["cancelled"]);
    assert_mentions(
        TaskError::WouldDeadlock,
        &["strict order", "another thread"],
    );
    assert_mentions(failure_of(|| panic!("disk full")), &["backup", "disk full"]);
    assert_mentions(
        failure_of(|| std::panic::panic_any(7)),
        &["backup", "not text"],
    );
    assert_mentions(WaitError::TimedOut, &["timed out"]);
    assert_mentions(WaitError::from(Interrupted), &["interrupted"]);
    assert_mentions(ConfigError::new("the size is 0"), &["the size is 0"]);
}

#[test]
fn an_invoke_error_passes_on_what_it_holds() {
    let failures = vec![
        Failure::Returned("no route"),
        Failure::Task(TaskError::Cancelled),
    ];
    assert_mentions(InvokeError::AllFailed(failures), &["2", "no route"]);
    assert_mentions(InvokeError::<u8>::Empty, &["no tasks"]);
    assert_mentions(InvokeError::<u8>::Wait(WaitError::TimedOut), &["timed out"]);
    assert_mentions(
        InvokeError::<u8>::Rejected(refusal(RejectReason::Shutdown)),
        &["shut down"],
    );
}

#[test]
fn each_reason_for_a_refusal_reads_differently() {
    use RejectReason::{Interrupted, Saturated, Shutdown, SpawnFailed, WouldDeadlock, ZeroPeriod};
    let reasons = [
        Saturated,
        Shutdown,
        SpawnFailed,
        Interrupted,
        WouldDeadlock,
        ZeroPeriod,
    ];
    assert_eq!(
        BTreeSet::from(reasons.map(|it| refusal(it).to_string())).len(),
        reasons.len()
    );
}

#[test]
fn a_refusal_names_the_executor_and_chains_to_the_cause() {
    let mut stats = Stats::default();
    stats.queued = 9;
    let rejected = refusal(RejectReason::SpawnFailed)
        .with_executor("io", RunState::Running, stats)
        .with_cause(io::Error::other("EAGAIN"));
    assert_eq!(rejected.source().unwrap().to_string(), "EAGAIN");
    assert_mentions(rejected, &["io", "running", "queued = 9"]);
}

#[test]
fn a_refusal_keeps_its_task_pending_until_it_is_dropped() {
    let (task, handle) = FutureTask::new(|| ()).split();
    let boxed: Box<dyn Error + Send + Sync> = Rejected::new(task, RejectReason::Saturated).into();
    assert!(!handle.is_done());
    drop(boxed);
    assert!(handle.is_cancelled());
}

#[test]
fn an_interrupt_is_an_io_error_that_the_standard_library_does_not_retry() {
    let error = io::Error::from(Interrupted);
    assert_ne!(error.kind(), io::ErrorKind::Interrupted);
    assert_eq!(error.downcast::<Interrupted>().unwrap(), Interrupted);
}

#[test]
fn a_scope_s_error_flattens_to_an_io_error_that_holds_the_original() {
    let flat = ScopeError::<io::Error>::flatten;
    assert_eq!(flat(ScopeError::TimedOut).kind(), io::ErrorKind::TimedOut);
    let refused = flat(refusal(RejectReason::Shutdown).into()).downcast::<Rejected>();
    assert_eq!(refused.unwrap().reason(), RejectReason::Shutdown);
    let cancelled = flat(TaskError::Cancelled.into()).downcast();
    assert!(matches!(cancelled, Ok(TaskError::Cancelled)));
    assert_eq!(
        io::Error::from(WaitError::Interrupted).kind(),
        io::ErrorKind::Other
    );
}

#[test]
fn an_error_that_holds_a_refusal_has_its_cause_as_the_source_and_not_in_the_message() {
    struct NoThreads;
    impl executor_core::Executor for NoThreads {
        fn execute_task(&self, task: Task) -> Result<(), Rejected> {
            Err(Rejected::new(task, RejectReason::SpawnFailed)
                .with_cause(io::Error::other("EAGAIN")))
        }
        fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.execute_task(task)
        }
    }
    let refused = || NoThreads.execute(|| ()).unwrap_err();
    let through_share = executor_core::Shares::new(NoThreads)
        .share(1)
        .execute(|| ());
    let errors: [Box<dyn Error>; 4] = [
        MapError::Rejected(through_share.unwrap_err()).into(),
        MapError::Rejected(refused()).into(),
        ScopeError::<u8>::Rejected(refused()).into(),
        InvokeError::<u8>::Rejected(refused()).into(),
    ];
    for error in errors {
        assert!(!error.to_string().contains("EAGAIN"), "{error}");
        let cause: &io::Error = error.source().unwrap().downcast_ref().unwrap();
        assert_eq!(cause.to_string(), "EAGAIN");
    }
}

#[test]
fn the_body_of_a_scope_can_pass_on_a_boxed_error_and_an_interrupt() {
    type Boxed = Box<dyn Error + Send + Sync>;
    let run = |first: Result<(), Boxed>| {
        executor_core::DirectExecutor.try_scope::<(), Boxed>(|_| {
            first?;
            Err(Interrupted)?
        })
    };
    assert_mentions(run(Err("no tea".into())).unwrap_err(), &["no tea"]);
    assert!(matches!(
        run(Ok(())),
        Err(ScopeError::Task(TaskError::Cancelled))
    ));
}
