//! The little that these tests need of `executor-testkit`, which is built on this crate.

use executor_core::runtime::worker::{self, CurrentWorker, Help};
use executor_core::runtime::{Joiner, Latch, RawTask, RunRef};
use executor_core::{FutureTask, RunOutcome, Task, TaskHandle};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::task::Wake;
use std::thread;
use std::time::Duration;

/// How long something may take before a test calls it a hang.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);
/// The timeout of a wait that is meant to time out.
pub(crate) const BRIEFLY: Duration = Duration::from_millis(5);

/// Counts calls, drops or wake-ups.
#[derive(Debug, Default)]
pub(crate) struct Count(AtomicUsize);

impl Count {
    pub(crate) fn new() -> Arc<Self> {
        Arc::default()
    }

    pub(crate) fn get(&self) -> usize {
        self.0.load(SeqCst)
    }

    pub(crate) fn add(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    pub(crate) fn task(self: &Arc<Self>) -> impl FnOnce() + Send + use<> {
        let count = Arc::clone(self);
        move || count.wake()
    }

    pub(crate) fn drop_token(self: &Arc<Self>) -> OnDrop {
        OnDrop::new(self.task())
    }
}

impl Wake for Count {
    fn wake(self: Arc<Self>) {
        self.add();
    }
}

pub(crate) struct OnDrop(Option<Box<dyn FnOnce() + Send>>);

impl OnDrop {
    pub(crate) fn new(action: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(action)))
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

/// A call on another thread.
pub(crate) struct Call<T>(mpsc::Receiver<T>);

impl<T: Send + 'static> Call<T> {
    pub(crate) fn start(call: impl FnOnce() -> T + Send + 'static) -> Self {
        let (deliver, result) = mpsc::channel();
        thread::spawn(move || _ = deliver.send(call()));
        Self(result)
    }

    #[track_caller]
    pub(crate) fn join(self) -> T {
        self.0
            .recv_timeout(PATIENCE)
            .expect("the call hangs or has panicked")
    }
}

/// A task that has started on another thread, and waits to be resumed.
pub(crate) struct Paused {
    resume: mpsc::Sender<()>,
    run: Call<RunOutcome>,
}

impl Paused {
    /// Returns once `body` has called the `pause` that it is given.
    pub(crate) fn start<T: Send + 'static>(
        body: impl FnOnce(&dyn Fn()) -> T + Send + 'static,
    ) -> (Self, TaskHandle<T>) {
        let ((announce, paused), (resume, resumed)) = (mpsc::channel(), mpsc::channel());
        let pause = move || {
            announce.send(()).unwrap();
            resumed.recv().unwrap();
        };
        let (task, handle) = FutureTask::new(move || body(&pause)).split();
        let run = Call::start(|| task.run());
        paused.recv_timeout(PATIENCE).unwrap();
        (Self { resume, run }, handle)
    }

    pub(crate) fn resume(&self) {
        _ = self.resume.send(());
    }

    /// Lets the body go on, and waits for its end. A failed assertion in it is `Panicked`.
    #[track_caller]
    pub(crate) fn finish(self) -> RunOutcome {
        self.resume();
        self.run.join()
    }
}

/// An executor's only worker, which runs a task when that is joined.
pub(crate) struct OneWorker {
    pub(crate) id: u32,
    queue: RefCell<Vec<Option<RunRef>>>,
    stop: Latch,
}

impl OneWorker {
    pub(crate) fn new() -> Rc<Self> {
        Rc::new(Self {
            id: executor_core::sync::unique_id(),
            queue: RefCell::default(),
            stop: Latch::new(),
        })
    }

    pub(crate) fn submit<T: Send + 'static>(
        &self,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> TaskHandle<T> {
        let (run_ref, handle) = FutureTask::new(f).into_run_ref();
        let mut queue = self.queue.borrow_mut();
        run_ref.raw().set_position(queue.len() as u32);
        queue.push(Some(run_ref));
        handle
    }

    pub(crate) fn enter<R>(self: &Rc<Self>, body: impl FnOnce() -> R) -> R {
        worker::enter(Rc::<Self>::clone(self), body)
    }
}

impl CurrentWorker for OneWorker {
    fn executor(&self) -> u32 {
        self.id
    }

    fn stop(&self) -> &Latch {
        &self.stop
    }

    fn help(&self, _: &RawTask) -> Help {
        Help::Unable
    }

    fn help_join(&self, joiner: Joiner<'_>) -> Help {
        let run_ref = self.queue.borrow_mut()[joiner.raw().position() as usize].take();
        run_ref.unwrap().run_for(joiner);
        Help::Ran
    }

    fn run_nested(&self, task: Task) {
        task.run();
    }
}
