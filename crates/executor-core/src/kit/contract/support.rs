//! What the clauses order their steps with. Every wait gives up after [`PATIENCE`] and panics.

use crate::{Canceller, FutureTask, Hooks, Panic, RunOutcome, TaskInfo};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// How long something may take before it counts as a hang.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

/// Panics without the cost of a message and a backtrace.
pub(super) fn throw(payload: impl Any + Send) {
    resume_unwind(Box::new(payload));
}

/// Polls until `condition` holds, for what no gate can announce.
#[track_caller]
pub(super) fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        let waited = start.elapsed();
        assert!(waited < PATIENCE, "gave up waiting until {what}");
        thread::sleep((waited / 4).min(Duration::from_millis(5)));
    }
}

/// A count that can be waited for. Clones share it.
#[derive(Clone, Default)]
pub(super) struct Counter(Arc<(Mutex<usize>, Condvar)>);

impl Counter {
    pub(super) fn new() -> Self {
        Self::default()
    }

    pub(super) fn increment(&self) {
        *self.0.0.lock().unwrap() += 1;
        self.0.1.notify_all();
    }

    pub(super) fn get(&self) -> usize {
        *self.0.0.lock().unwrap()
    }

    pub(super) fn task(&self) -> impl FnOnce() + Send + use<> {
        let counter = self.clone();
        move || counter.increment()
    }

    pub(super) fn drop_token(&self) -> OnDrop {
        OnDrop::new(self.task())
    }

    #[track_caller]
    pub(super) fn await_at_least(&self, count: usize) {
        let (now, changed) = &*self.0;
        let waited = changed.wait_timeout_while(now.lock().unwrap(), PATIENCE, |now| *now < count);
        let now = *waited.unwrap().0;
        assert!(now >= count, "gave up waiting for {count}, at {now}");
    }
}

/// A place where threads wait until it is opened. An interrupt does not get a task through.
#[derive(Clone, Default)]
pub(super) struct Gate {
    arrivals: Counter,
    openings: Counter,
}

impl Gate {
    pub(super) fn new() -> Self {
        Self::default()
    }

    pub(super) fn task(&self) -> impl FnOnce() + Send + use<> {
        let gate = self.clone();
        move || {
            gate.arrivals.increment();
            gate.openings.await_at_least(1);
        }
    }

    pub(super) fn open(&self) {
        self.openings.increment();
    }

    #[track_caller]
    pub(super) fn await_arrivals(&self, count: usize) {
        self.arrivals.await_at_least(count);
    }
}

/// A value whose destructor calls a closure.
pub(super) struct OnDrop(Option<Box<dyn FnOnce() + Send>>);

impl OnDrop {
    pub(super) fn new(action: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(action)))
    }

    pub(super) fn captured(self) -> impl FnOnce() + Send {
        move || drop(self)
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|action| action());
    }
}

/// A call on a thread of its own. It runs as a task, so it can be interrupted.
pub(super) struct Background<T> {
    thread: thread::JoinHandle<()>,
    /// The kernel's description of the thread, on Linux.
    status: Option<PathBuf>,
    canceller: Canceller,
    result: mpsc::Receiver<thread::Result<T>>,
}

impl<T: Send + 'static> Background<T> {
    /// Starts `call`, and returns once it is running.
    pub(super) fn start(call: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((announce, started), (deliver, result)) = (mpsc::channel(), mpsc::channel());
        let (task, handle) = FutureTask::new(move || {
            _ = announce.send(Path::new("/proc/thread-self/status").canonicalize().ok());
            _ = deliver.send(catch_unwind(AssertUnwindSafe(call)));
        })
        .split();
        Self {
            thread: thread::spawn(|| _ = task.run()),
            status: started.recv().expect("the task announces itself"),
            canceller: handle.canceller(),
            result,
        }
    }

    /// Starts `call`, and returns once it has blocked, as far as the system tells.
    #[track_caller]
    pub(super) fn blocked(call: impl FnOnce() -> T + Send + 'static) -> Self {
        let this = Self::start(call);
        let is_asleep =
            |status| fs::read_to_string(status).is_ok_and(|it| it.contains("State:\tS"));
        eventually("the call blocks", || {
            this.is_finished() || this.status.as_ref().is_none_or(is_asleep)
        });
        assert!(!this.is_finished(), "the call did not block");
        this
    }

    pub(super) fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub(super) fn interrupt(&self) {
        self.canceller.cancel_and_interrupt();
    }

    #[track_caller]
    pub(super) fn join(self) -> T {
        let result = self.result.recv_timeout(PATIENCE).expect("the call hangs");
        result.unwrap_or_else(|payload| resume_unwind(payload))
    }
}

/// Polls futures by hand, with a waker that counts.
#[derive(Default)]
pub(super) struct Probe(Arc<Wakes>);

#[derive(Default)]
struct Wakes {
    count: Counter,
    panics: bool,
}

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.count.increment();
        if self.panics {
            throw("waker");
        }
    }
}

impl Probe {
    pub(super) fn new() -> Self {
        Self::default()
    }

    pub(super) fn panicking() -> Self {
        let count = Counter::new();
        Self(Arc::new(Wakes {
            count,
            panics: true,
        }))
    }

    pub(super) fn waker(&self) -> Waker {
        Arc::clone(&self.0).into()
    }

    pub(super) fn wakers_held(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }

    pub(super) fn wakes(&self) -> &Counter {
        &self.0.count
    }

    pub(super) fn poll<F: Future + Unpin>(&self, future: &mut F) -> Poll<F::Output> {
        Pin::new(future).poll(&mut Context::from_waker(&self.waker()))
    }
}

/// Runs `future` on this thread. It is polled again only when woken, so a lost wake-up panics.
#[track_caller]
pub(super) fn block_on(mut future: impl Future + Unpin) {
    let (probe, mut wakes) = (Probe::new(), 0);
    while probe.poll(&mut future).is_pending() {
        wakes += 1;
        probe.wakes().await_at_least(wakes);
    }
}

/// Hooks that record their calls.
#[derive(Default)]
pub(super) struct Recorder {
    calls: Mutex<Vec<Call>>,
    panics: AtomicBool,
    /// Holds the workers in `after_task`.
    after_task: Mutex<Option<Gate>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Call {
    ThreadStart,
    Before,
    After,
    Panic(String),
    ThreadStop,
    Terminated,
}

impl Recorder {
    pub(super) fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    pub(super) fn count(&self, call: &Call) -> usize {
        self.calls().iter().filter(|seen| *seen == call).count()
    }

    /// The messages that `on_panic` was given, oldest first.
    pub(super) fn panics(&self) -> Vec<String> {
        let message = |call| match call {
            Call::Panic(message) => Some(message),
            _ => None,
        };
        self.calls().into_iter().filter_map(message).collect()
    }

    /// Has every hook but `on_panic` panic.
    pub(super) fn panic_from_now_on(&self) {
        self.panics.store(true, Relaxed);
    }

    pub(super) fn hold_after_task(&self) -> Gate {
        self.after_task.lock().unwrap().insert(Gate::new()).clone()
    }

    fn record(&self, call: Call) {
        self.calls.lock().unwrap().push(call);
        if self.panics.load(Relaxed) {
            throw("hook");
        }
    }
}

impl Hooks for Recorder {
    fn before_task(&self, _: &TaskInfo) {
        self.record(Call::Before);
    }

    fn after_task(&self, _: &TaskInfo, _: RunOutcome) {
        let pass = self.after_task.lock().unwrap().as_ref().map(Gate::task);
        pass.into_iter().for_each(|pass| pass());
        self.record(Call::After);
    }

    fn on_panic(&self, panic: &Panic) {
        let message = panic.message().unwrap_or_default().to_owned();
        self.calls.lock().unwrap().push(Call::Panic(message));
    }

    fn on_thread_start(&self) {
        self.record(Call::ThreadStart);
    }

    fn on_thread_stop(&self) {
        self.record(Call::ThreadStop);
    }

    fn on_terminated(&self) {
        self.record(Call::Terminated);
    }
}
