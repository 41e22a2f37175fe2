//! Every error type of the workspace, as a user meets it: through `?`, anyhow and thiserror.

use executor_factories::queue::{OfferError, TakeError};
use executor_factories::scheduled::trigger::{Cron, CronError};
use executor_factories::{
    CompletableFuture, ConfigError, Failure, FutureTask, Interrupted, InvokeError, MapError, Panic,
    RejectReason, Rejected, ScopeError, StageError, Task, TaskError, WaitError,
};
use executor_factories::{ManualExecutor, SerialExecutor, prelude::*};
use executor_monitor::{FileError, Monitor};
use std::error::Error;
use std::io;

/// The text of the innermost error.
const CAUSE: &str = "out of tea";

#[derive(Debug, thiserror::Error)]
#[error("the job failed")]
struct JobError<E: Error + 'static>(#[from] E);

/// A user's error that has a source of its own.
#[derive(Debug, thiserror::Error)]
#[error("cannot brew")]
struct BrewError(#[source] io::Error);

fn brewing() -> BrewError {
    BrewError(io::Error::other(CAUSE))
}

fn through<E, F: From<E>>(error: E) -> F {
    (|| -> Result<(), F> { Ok(Err(error)?) })().unwrap_err()
}

/// Checks that `?` takes the error, and that a report has each message of its chain once.
#[track_caller]
fn check<E: Error + Send + Sync + 'static>(make: impl Fn() -> E) {
    assert!(through::<_, Box<dyn Error + Send + Sync>>(make()).is::<E>());
    let direct: anyhow::Error = through(make());
    assert!(direct.is::<E>());
    for error in [direct, through::<_, JobError<E>>(make()).into()] {
        let report = format!("{error:#}");
        for message in error.chain().map(ToString::to_string) {
            assert_eq!(report.matches(&message).count(), 1, "{report}");
        }
    }
}

/// The same, and also into an `io::Error`.
#[track_caller]
fn check_io<E: Error + Send + Sync + 'static>(make: impl Fn() -> E)
where
    io::Error: From<E>,
{
    let error: io::Error = through(make());
    assert_ne!(error.kind(), io::ErrorKind::Interrupted);
    assert_eq!(error.to_string(), make().to_string());
    check(make);
}

fn panic() -> Panic {
    let (task, handle) = FutureTask::new(|| std::panic::resume_unwind(Box::new(CAUSE))).split();
    task.run();
    match handle.join() {
        Err(TaskError::Panicked(panic)) => panic,
        _ => unreachable!(),
    }
}

/// It has a source, which its own message repeats. An error that holds it must not.
fn rejected() -> Rejected {
    Rejected::new(Task::new(|| ()), RejectReason::SpawnFailed).with_cause(io::Error::other(CAUSE))
}

fn failed(error: impl Into<Box<dyn Error + Send + Sync>>) -> StageError {
    CompletableFuture::<()>::failed(error).join().unwrap_err()
}

#[test]
fn the_errors_of_tasks_and_waits() {
    check(panic);
    check_io(|| TaskError::Panicked(panic()));
    check_io(|| WaitError::Interrupted);
    check_io(|| Interrupted);
    check_io(|| ConfigError::new(CAUSE));
}

#[test]
fn refusals() {
    check_io(|| Rejected::new(Task::new(|| ()), RejectReason::Saturated));
    let full = SerialExecutor::bounded(ManualExecutor::new(), 1);
    full.execute(|| ()).unwrap();
    check_io(|| full.execute(|| ()).unwrap_err());
    let underneath = SerialExecutor::new(full);
    check_io(|| underneath.execute(|| ()).unwrap_err());
}

#[test]
fn the_errors_of_batches() {
    check_io(|| MapError::Rejected(rejected()));
    check(|| ScopeError::<BrewError>::Rejected(rejected()));
    check_io(|| InvokeError::<BrewError>::Rejected(rejected()));
    check(|| ScopeError::Failed(brewing()));
    check_io(|| InvokeError::AllFailed(vec![Failure::Returned(brewing())]));
    check(|| Failure::Returned(brewing()));
}

#[test]
fn the_errors_of_queues() {
    check_io(|| OfferError::Full(7));
    check_io(|| TakeError::TimedOut);
}

#[test]
fn the_errors_of_schedules_and_files() {
    check_io::<CronError>(|| Cron::new("61 * * * *", "UTC").unwrap_err());
    check_io::<CronError>(|| Cron::new("0 * * * *", "Nowhere/Land").unwrap_err());
    let monitor = Monitor::start().unwrap();
    check_io::<FileError>(|| monitor.watch("no/such/pools.toml").unwrap_err());
}

#[test]
fn the_errors_of_stages() {
    check_io(|| failed(brewing()));
    check_io(|| failed(anyhow::Error::from(brewing())));
    check_io(|| StageError::from(TaskError::Panicked(panic())));
    let report = format!("{:#}", anyhow::Error::from(failed(brewing())));
    assert_eq!(report, "a stage failed: cannot brew: out of tea");

    let kind = |error| io::Error::from(error).kind();
    assert_eq!(kind(StageError::Expired), io::ErrorKind::TimedOut);
    assert_eq!(kind(StageError::TimedOut), io::ErrorKind::TimedOut);
    assert_eq!(
        kind(failed(io::Error::from(io::ErrorKind::NotFound))),
        io::ErrorKind::NotFound
    );
    check_io(|| failed(io::Error::from(io::ErrorKind::Interrupted)));
}
