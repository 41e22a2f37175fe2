//! The executor behind the owner and its handles.
//!
//! A task is accepted by counting a worker in the control word, in the same step that checks the
//! run state. So a shutdown either refuses a task or waits for its thread.

use super::ThreadPerTaskHandle;
use executor_core::kit::{Lifecycle, Load, RoomWatch};
use executor_core::runtime::{
    Control, ControlWord, Help, Host, Job, Latch, RawTask, Wait, Waiters, WakeOrder, WorkerMetrics,
    worker,
};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, AtomicU64, fence};
use executor_core::{
    Executor, ExecutorService, RejectReason, Rejected, RunState, Stats, Task, WaitError, WhenFull,
};
use std::rc::Rc;
use std::task::Waker;
use std::time::Duration;

pub(super) struct Spawner {
    pub(super) lifecycle: Lifecycle,
    pub(super) max_threads: usize,
    when_full: WhenFull,
    /// The submitters that wait for a thread to end.
    room: Waiters,
    submitted: AtomicU64,
}

impl Spawner {
    pub(super) fn new(lifecycle: Lifecycle, max_threads: usize, when_full: WhenFull) -> Arc<Self> {
        Arc::new(Self {
            lifecycle,
            max_threads,
            when_full,
            room: Waiters::new(WakeOrder::OldestFirst),
            submitted: AtomicU64::new(0),
        })
    }

    fn execute(self: &Arc<Self>, task: Task, when_full: WhenFull) -> Result<(), Rejected> {
        let task = self.lifecycle.prepare(task);
        let counted = match (self.count_worker(), when_full.max_wait()) {
            (Some(answer), _) => answer,
            (None, None) => Err(RejectReason::Saturated),
            (None, _) if worker::works_for(self.lifecycle.context().id()) => {
                worker::with_host(|thread| thread.run_nested(task));
                return Ok(());
            }
            (None, Some(timeout)) => self.await_room(timeout),
        };
        match counted {
            Ok(counted) => self.start_thread(counted, task),
            Err(reason) => Err(self.reject(task, reason)),
        }
    }

    fn is_full(&self, now: ControlWord) -> bool {
        now.state() == RunState::Running
            && now.workers() >= self.max_threads.min(Control::MAX_WORKERS)
    }

    fn has_room(&self) -> bool {
        !self.is_full(self.lifecycle.control().load())
    }

    /// `None` if the executor is full.
    fn count_worker(&self) -> Option<Result<ControlWord, RejectReason>> {
        let control = self.lifecycle.control();
        let is_running = |now: ControlWord| now.state() == RunState::Running;
        match control.begin_start(|now| is_running(now) && !self.is_full(now)) {
            Some(counted) => Some(Ok(counted)),
            None if is_running(control.load()) => None,
            None => Some(Err(RejectReason::Shutdown)),
        }
    }

    fn await_room(&self, timeout: Duration) -> Result<ControlWord, RejectReason> {
        let mut wait = Wait::interruptible(timeout);
        match (self.room).wait_for(&mut wait, || self.count_worker(), || self.has_room()) {
            Ok(answer) => answer,
            Err(WaitError::Interrupted) => Err(RejectReason::Interrupted),
            Err(_) => Err(RejectReason::Saturated),
        }
    }

    fn start_thread(self: &Arc<Self>, counted: ControlWord, task: Task) -> Result<(), Rejected> {
        // Counted first, so that no task is seen to complete before it was submitted.
        self.submitted.fetch_add(1, Relaxed);
        let spawner = Arc::clone(self);
        let started = (self.lifecycle).start_thread(counted, NewThread { spawner, task }, || true);
        started.map_err(|(unstarted, cause)| {
            self.submitted.fetch_sub(1, Relaxed);
            self.lifecycle.control().cancel_start();
            self.notify_room();
            self.lifecycle.try_terminate(|| true);
            (self.reject(unstarted.task, RejectReason::SpawnFailed)).with_cause(cause)
        })
    }

    fn notify_room(&self) {
        fence(SeqCst);
        self.room.notify(|| true);
    }

    fn after_shutdown(&self) {
        self.room.notify_all();
        self.lifecycle.try_terminate(|| true);
    }

    fn reject(&self, task: Task, reason: RejectReason) -> Rejected {
        (self.lifecycle).reject(task, reason, Load::new(self.lifecycle.pool_size(), 0))
    }
}

/// What a new thread is handed.
struct NewThread {
    spawner: Arc<Spawner>,
    task: Task,
}

impl Job for NewThread {
    fn run(self) {
        let Self { spawner, task } = self;
        let lifecycle = &spawner.lifecycle;
        let thread = Rc::new(TaskThread {
            spawner: Arc::clone(&spawner),
            metrics: lifecycle.metrics().open(),
        });
        worker::serve_as(thread.clone(), || {
            lifecycle.worker_started();
            thread.run_task(task);
        });
        lifecycle.metrics().close(&thread.metrics);
        lifecycle.control().begin_leaving(|_| true);
        spawner.notify_room();
        lifecycle.worker_stopped(|| true);
    }

    fn abandon(self) {
        self.spawner.lifecycle.worker_lost(|| drop(self.task));
        self.spawner.notify_room();
        self.spawner.lifecycle.try_terminate(|| true);
    }
}

/// One of the threads, as its task sees it.
struct TaskThread {
    spawner: Arc<Spawner>,
    metrics: Arc<WorkerMetrics>,
}

impl TaskThread {
    fn run_task(&self, task: Task) {
        self.metrics.start();
        let outcome = self.spawner.lifecycle.context().run(task);
        self.metrics.finish(outcome);
    }
}

impl Host for TaskThread {
    fn executor(&self) -> u32 {
        self.spawner.lifecycle.context().id()
    }

    fn stop(&self) -> &Latch {
        self.spawner.lifecycle.stop_latch()
    }

    /// Every accepted task has a thread of its own.
    fn help(&self, _task: &RawTask) -> Help {
        Help::Unable
    }

    fn run_nested(&self, task: Task) {
        self.spawner.submitted.fetch_add(1, Relaxed);
        (self.spawner.lifecycle.context()).enter(|| self.run_task(task));
    }
}

impl Executor for ThreadPerTaskHandle {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute(task, self.0.when_full)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute(task, WhenFull::Abort)
    }

    fn capture_context(&self, task: Task) -> Task {
        self.0.lifecycle.capture_context(task)
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        Some(RoomWatch::in_line(
            &self.0,
            |it| &it.room,
            Spawner::has_room,
            waker,
        ))
    }
}

impl ExecutorService for ThreadPerTaskHandle {
    executor_core::lifecycle_methods!(|this| this.0.lifecycle);

    fn shutdown(&self) {
        self.0.lifecycle.shutdown();
        self.0.after_shutdown();
    }

    /// Nothing is ever queued, so this returns no task.
    fn shutdown_now(&self) -> Vec<Task> {
        self.0.lifecycle.stop();
        self.0.lifecycle.interrupt_all();
        self.0.after_shutdown();
        Vec::new()
    }

    fn stats(&self) -> Stats {
        let mut stats = self.0.lifecycle.stats();
        stats.largest_pool_size = stats.largest_pool_size.max(stats.pool_size);
        stats.submitted = self.0.submitted.load(Relaxed);
        stats
    }
}
