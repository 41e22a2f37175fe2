//! Real limits, which the kernel enforces on a child process.

use std::error::Error;
use std::{env, fs, io, thread};

use executor_core::{RejectReason, Rejected};
use executor_testkit::watchdog;
use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, Uid, getrlimit, getuid, setrlimit};

/// Tells a child which limit it is for.
const LIMIT_VARIABLE: &str = "EXECUTOR_TEST_LIMIT";

/// So large that the address space can have room for the heap, and none for another stack.
pub(crate) const STACK_SIZE: usize = 128 * 1024 * 1024;

const NOBODY: u32 = 65_534;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Threads,
    AddressSpace,
}

/// Runs the calling test again under each limit, in a child process, which calls `test`.
pub(crate) fn under_each_limit(test: fn(Limit)) {
    for limit in [Limit::Threads, Limit::AddressSpace] {
        match env::var(LIMIT_VARIABLE) {
            Err(_) => run_child(limit),
            Ok(chosen) if chosen == format!("{limit:?}") => watchdog(move || {
                leave_root();
                test(limit);
            }),
            Ok(_) => {}
        }
    }
}

fn run_child(limit: Limit) {
    let output = executor_testkit::this_program()
        .args(["--exact", thread::current().name().unwrap()])
        .env(LIMIT_VARIABLE, format!("{limit:?}"))
        .output()
        .unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(
        output.status.success() && stdout.contains(" 1 passed"),
        "under a limit on {limit:?}: {}\n{stdout}{stderr}",
        output.status
    );
}

/// The limit on threads does not bind root. This holds for the caller and the threads it starts.
fn leave_root() {
    if getuid().is_root() {
        // It fails in a user namespace with no other user, whose root is bound after all.
        _ = rustix::thread::set_thread_uid(Uid::from_raw(NOBODY));
    }
}

impl Limit {
    /// Runs `body` while no further thread can be started.
    pub(crate) fn during<R>(self, body: impl FnOnce() -> R) -> R {
        let (resource, current) = match self {
            Self::Threads => (Resource::Nproc, Some(1)),
            Self::AddressSpace => (Resource::As, Some((mapped_bytes() + STACK_SIZE / 4) as u64)),
        };
        let before = getrlimit(resource);
        setrlimit(resource, Rlimit { current, ..before }).unwrap();
        let probe = thread::Builder::new().stack_size(STACK_SIZE).spawn(|| ());
        assert!(probe.is_err(), "the kernel ignores the limit on {self:?}");
        let result = body();
        setrlimit(resource, before).unwrap();
        result
    }
}

fn mapped_bytes() -> usize {
    let statm = fs::read_to_string("/proc/self/statm").unwrap();
    let pages: usize = statm.split(' ').next().unwrap().parse().unwrap();
    pages * rustix::param::page_size()
}

/// `pthread_create` gives `EAGAIN` for both limits.
#[track_caller]
pub(crate) fn assert_blames_the_system(rejected: &Rejected) {
    assert_eq!(rejected.reason(), RejectReason::SpawnFailed, "{rejected}");
    let cause: &io::Error = rejected.source().unwrap().downcast_ref().unwrap();
    assert_eq!(Errno::from_io_error(cause), Some(Errno::AGAIN));
    assert!(rejected.to_string().contains(&cause.to_string()));
}
