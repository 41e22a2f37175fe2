//! The executor behind the owner and its handles.
//!
//! A task is accepted by taking a seat in the control word, in the same step that checks the run
//! state. So a shutdown either refuses a task or waits for its thread.
//!
//! Seats are the supply of a [`Waiters`]. Whoever frees one passes a fence before it notifies, as
//! that protocol requires, and a shutdown wakes everybody.

use super::ThreadPerTaskHandle;
use executor_core::runtime::{
    Control, ControlWord, ExecutorContext, Help, Host, Job, Latch, RawTask, Termination,
    ThreadOptions, Threads, Wait, Waiters, WakeOrder, contain, worker,
};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{Arc, AtomicU64, AtomicUsize, fence};
use executor_core::{
    Executor, ExecutorService, RejectReason, Rejected, RunOutcome, RunState, Stats, Task,
    Terminated, WaitError, WhenFull,
};
use std::rc::Rc;
use std::time::Duration;

pub(super) struct Spawner {
    pub(super) max_threads: usize,
    when_full: WhenFull,
    control: Control,
    pub(super) context: Arc<ExecutorContext>,
    threads: Arc<Threads>,
    seats: Waiters,
    counts: Counts,
    /// Interrupts every running task.
    stop: Latch,
    termination: Termination,
}

/// Shared by all threads, which costs nothing beside starting one.
#[derive(Default)]
struct Counts {
    active: AtomicUsize,
    largest_size: AtomicUsize,
    submitted: AtomicU64,
    completed: AtomicU64,
    rejected: AtomicU64,
}

impl Spawner {
    pub(super) fn new(
        context: Arc<ExecutorContext>,
        threads: ThreadOptions,
        max_threads: usize,
        when_full: WhenFull,
    ) -> Arc<Self> {
        Arc::new(Self {
            max_threads,
            when_full,
            control: Control::default(),
            threads: Threads::new(Arc::clone(&context), threads),
            context,
            seats: Waiters::new(WakeOrder::OldestFirst),
            counts: Counts::default(),
            stop: Latch::new(),
            termination: Termination::default(),
        })
    }

    pub(super) fn name(&self) -> &str {
        self.context.name()
    }

    pub(super) fn thread_count(&self) -> usize {
        self.control.load().workers()
    }

    fn execute(self: &Arc<Self>, mut task: Task, when_full: WhenFull) -> Result<(), Rejected> {
        self.context.adopt(&mut task);
        let seat = match (self.take_seat(), when_full.patience()) {
            (Some(answer), _) => answer,
            (None, None) => Err(RejectReason::Saturated),
            (None, _) if worker::works_for(self.context.id()) => {
                worker::with_host(|thread| thread.run_nested(task));
                return Ok(());
            }
            (None, Some(timeout)) => self.await_seat(timeout),
        };
        match seat {
            Ok(seat) => self.start_thread(seat, task),
            Err(reason) => Err(self.reject(task, reason)),
        }
    }

    fn is_full(&self, now: ControlWord) -> bool {
        now.state() == RunState::Running
            && now.workers() >= self.max_threads.min(Control::MAX_WORKERS)
    }

    /// `None` if the executor is full.
    fn take_seat(&self) -> Option<Result<ControlWord, RejectReason>> {
        let is_running = |now: ControlWord| now.state() == RunState::Running;
        match (self.control).begin_start(|now| is_running(now) && !self.is_full(now)) {
            Some(seat) => Some(Ok(seat)),
            None if is_running(self.control.load()) => None,
            None => Some(Err(RejectReason::Shutdown)),
        }
    }

    fn await_seat(&self, timeout: Duration) -> Result<ControlWord, RejectReason> {
        let (mut wait, has_seat) = (Wait::interruptible(timeout), || {
            !self.is_full(self.control.load())
        });
        match (self.seats).wait_for(&mut wait, || self.take_seat(), has_seat) {
            Ok(answer) => answer,
            Err(WaitError::Interrupted) => Err(RejectReason::Interrupted),
            Err(_) => Err(RejectReason::Saturated),
        }
    }

    fn start_thread(self: &Arc<Self>, seat: ControlWord, task: Task) -> Result<(), Rejected> {
        // Counted first, so that no task is seen to complete before it was submitted.
        self.counts.submitted.fetch_add(1, Relaxed);
        let spawner = Arc::clone(self);
        if let Err((errand, cause)) = self.threads.spawn(Errand { spawner, task }) {
            self.counts.submitted.fetch_sub(1, Relaxed);
            self.control.cancel_start();
            self.after_seat_freed();
            tracing::warn!(pool = self.name(), %cause, "could not start a thread");
            return Err((self.reject(errand.task, RejectReason::SpawnFailed)).with_cause(cause));
        }
        self.counts.largest_size.fetch_max(seat.workers(), Relaxed);
        self.control.confirm_start();
        // The thread may have come and gone already.
        self.try_terminate();
        Ok(())
    }

    fn run_task(&self, task: Task) {
        if self.context.run(task) != RunOutcome::Skipped {
            self.counts.completed.fetch_add(1, Relaxed);
        }
    }

    fn leave_seat(&self) {
        self.control.begin_leaving(|_| true);
        self.control.finish_leaving();
        self.after_seat_freed();
    }

    fn after_seat_freed(&self) {
        fence(SeqCst);
        self.seats.notify(|| true);
        self.try_terminate();
    }

    fn shut_down(&self, state: RunState) {
        if self.control.advance(state) {
            tracing::debug!(pool = self.name(), "executor {state}");
        }
        self.seats.notify_all();
        if state == RunState::Stop {
            self.stop.set();
        }
        self.try_terminate();
    }

    /// Called after every change of the control word that might be the last.
    fn try_terminate(&self) {
        // Of two threads that each take one of the last steps, at least one must see both.
        fence(SeqCst);
        if self.control.begin_tidying(|| true) {
            self.termination.finish(&self.control, &self.context, || {
                tracing::debug!(pool = self.name(), "executor terminated");
            });
        }
    }

    #[cold]
    fn reject(&self, task: Task, reason: RejectReason) -> Rejected {
        self.counts.rejected.fetch_add(1, Relaxed);
        let state = self.control.load().state();
        Rejected::new(task, reason).with_executor(self.name(), state, self.stats())
    }

    fn stats(&self) -> Stats {
        let mut stats = Stats::default();
        stats.pool_size = self.thread_count();
        stats.active = self.counts.active.load(Relaxed);
        stats.largest_pool_size = self.counts.largest_size.load(Relaxed).max(stats.pool_size);
        stats.completed = self.counts.completed.load(Relaxed);
        stats.submitted = self.counts.submitted.load(Relaxed);
        stats.rejected = self.counts.rejected.load(Relaxed);
        stats.panicked = self.context.panicked();
        stats
    }
}

/// What a new thread is handed.
struct Errand {
    spawner: Arc<Spawner>,
    task: Task,
}

impl Job for Errand {
    fn run(self) {
        let Self { spawner, task } = self;
        worker::serve_as(Rc::new(TaskThread(Arc::clone(&spawner))), || {
            (spawner.context).call_hooks(|hooks| hooks.on_thread_start());
            spawner.counts.active.fetch_add(1, Relaxed);
            spawner.run_task(task);
            spawner.counts.active.fetch_sub(1, Relaxed);
            (spawner.context).call_hooks(|hooks| hooks.on_thread_stop());
        });
        spawner.leave_seat();
    }

    fn abandon(self) {
        let Self { spawner, task } = self;
        tracing::error!(
            pool = spawner.name(),
            "a thread ended without running its task"
        );
        contain(|| drop(task));
        spawner.leave_seat();
    }
}

/// One of the threads, as its task sees it.
struct TaskThread(Arc<Spawner>);

impl Host for TaskThread {
    fn executor(&self) -> u32 {
        self.0.context.id()
    }

    fn stop(&self) -> &Latch {
        &self.0.stop
    }

    /// Every accepted task has a thread of its own.
    fn help(&self, _task: &RawTask) -> Help {
        Help::Unable
    }

    fn run_nested(&self, task: Task) {
        self.0.counts.submitted.fetch_add(1, Relaxed);
        self.0.context.enter(|| self.0.run_task(task));
    }
}

impl Executor for ThreadPerTaskHandle {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute(task, self.0.when_full)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute(task, WhenFull::Abort)
    }
}

impl ExecutorService for ThreadPerTaskHandle {
    fn shutdown(&self) {
        self.0.shut_down(RunState::Shutdown);
    }

    /// Nothing is ever queued, so this returns no task.
    fn shutdown_now(&self) -> Vec<Task> {
        self.0.shut_down(RunState::Stop);
        Vec::new()
    }

    fn run_state(&self) -> RunState {
        self.0.control.load().state()
    }

    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        (self.0.termination).wait(&self.0.control, &self.0.threads, timeout)
    }

    fn terminated(&self) -> Terminated {
        self.0.termination.future()
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}
