//! The pool that is used when no other is named.

use crate::builder::Builder;
use crate::executor::ForkJoinHandle;
use crate::invoke::IfInterrupted;
use crate::permits::{MAX_THREADS, check_parallelism};
use crate::worker::{Worker, current};
use executor_core::runtime::{available_cpus, contain_subscriber, log_event};
use executor_core::sync::OnceLock;
use executor_core::{WhenFull, per_process};
use std::env;
use std::io::{self, Write};

const PARALLELISM_VARIABLE: &str = "EXECUTOR_COMMON_PARALLELISM";

per_process! {
    static COMMON: OnceLock<Common> = OnceLock::new();
}

/// Owns the common pool. Only a model drops a static: at the end of each execution, whose threads
/// must all end.
struct Common(ForkJoinHandle);

impl Drop for Common {
    fn drop(&mut self) {
        self.0.pool().shutdown();
    }
}

/// The pool of the whole process, which [`join`](crate::join()) and [`fork`](crate::fork()) use
/// outside any other.
///
/// It is made on first use. Its parallelism is the number of CPUs available to that caller, or the
/// value of the environment variable `EXECUTOR_COMMON_PARALLELISM`. A bad value is ignored with a warning: to
/// `tracing`, or to standard error if nothing listens there. When it is full, a submitter
/// waits for room.
///
/// It cannot be shut down. `shutdown`, `shutdown_now` and `close` do nothing, and `terminated` is
/// never ready. As in Java, `await_termination` waits for quiescence and then reports a timeout. The
/// process does not wait for its tasks before it exits;
/// [`await_quiescence`](ForkJoinHandle::await_quiescence) does.
///
/// ```
/// use executor_forkjoin::{common_pool, prelude::*};
///
/// common_pool().close();
/// assert_eq!(common_pool().submit(|| 6 * 7)?.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "commonPool")]
pub fn common_pool() -> &'static ForkJoinHandle {
    COMMON.get().map_or_else(start, |common| &common.0)
}

/// Makes the pool, unless another thread is first.
#[cold]
fn start() -> &'static ForkJoinHandle {
    let mut made = None;
    let Common(pool) = COMMON.get_or_init(|| {
        let (parallelism, _) = made.insert(parallelism());
        let builder = Builder::default().name("common");
        let builder = builder.when_full(WhenFull::Block);
        Common(builder.parallelism(*parallelism).build_common())
    });
    // Only now, since a subscriber may itself use the common pool.
    if let Some((parallelism, complaint)) = made {
        let capacity = pool.queue_capacity();
        log_event!(
            debug,
            pool = "common",
            parallelism,
            capacity,
            "pool created"
        );
        complaint.inspect(|complaint| warn(complaint));
    }
    pool
}

/// The parallelism, and a complaint if the variable has a bad value.
fn parallelism() -> (usize, Option<String>) {
    let default = available_cpus().min(MAX_THREADS);
    let Some(value) = env::var_os(PARALLELISM_VARIABLE) else {
        return (default, None);
    };
    let number = value.to_str().and_then(|text| text.trim().parse().ok());
    if let Some(number) = number.filter(|&number| check_parallelism(number).is_ok()) {
        return (number, None);
    }
    let complaint = format!(
        "{PARALLELISM_VARIABLE} is {value:?}; it must be a number from 1 to {MAX_THREADS}, \
         so the common pool uses {default}"
    );
    (default, Some(complaint))
}

fn warn(complaint: &str) {
    log_event!(warn, pool = "common", "{complaint}");
    if contain_subscriber(|| tracing::enabled!(tracing::Level::WARN)) != Some(true) {
        _ = writeln!(io::stderr(), "warning: {complaint}");
    }
}

/// Runs `f` on a worker: this thread if it is one, and otherwise in the common pool.
#[inline]
pub(crate) fn on_current_pool<R: Send>(f: impl FnOnce(&Worker) -> R + Send) -> R {
    current::with_worker(|worker| match worker {
        Some(worker) => f(worker),
        None => on_common_pool(f),
    })
}

#[cold]
#[inline(never)]
fn on_common_pool<R: Send>(f: impl FnOnce(&Worker) -> R + Send) -> R {
    let on_worker = || current::with_worker(|worker| f(worker.expect("tasks run on workers")));
    (common_pool().pool().invoke(on_worker, IfInterrupted::Wait))
        .expect("the common pool is never shut down")
}
