//! A bounded pool of threads, written on the kit. Its test checks it against the contract.

use executor_core::kit::{CommonSettings, Lifecycle, Load, Owner, TaskId, TaskSource, Worker};
use executor_core::prelude::*;
use executor_core::{RejectReason, Rejected, RunState, Stats, Task, Terminated, WaitError};
use std::sync::{Arc, Condvar, Mutex};
use std::{collections::VecDeque, error::Error, time::Duration};

const THREADS: usize = 2;
const CAPACITY: usize = 3;

struct Pool {
    lifecycle: Lifecycle,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Task>,
    /// Tasks that are queued or running. A bound on these makes an idle worker count as room.
    unfinished: usize,
    submitted: u64,
}

impl TaskSource for Pool {
    fn lifecycle(&self) -> &Lifecycle {
        &self.lifecycle
    }
    fn poll(&self) -> Option<Task> {
        self.state.lock().unwrap().queue.pop_front()
    }
    fn take(&self) -> Option<Task> {
        let mut state = self.state.lock().unwrap();
        while state.queue.is_empty() && self.lifecycle.run_state() == RunState::Running {
            state = self.changed.wait(state).unwrap();
        }
        state.queue.pop_front()
    }
    fn remove(&self, id: TaskId) -> Option<Task> {
        let queue = &mut self.state.lock().unwrap().queue;
        queue.remove(queue.iter().position(|it| TaskId::of(it) == Some(id))?)
    }
    fn is_empty(&self) -> bool {
        self.state.lock().unwrap().queue.is_empty()
    }
    fn task_ended(&self) {
        self.state.lock().unwrap().unfinished -= 1;
    }
}

#[derive(Clone)]
struct Handle(Arc<Pool>);

impl Executor for Handle {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.try_execute_task(task)
    }
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        let (pool, task) = (&self.0, self.0.lifecycle.prepare(task));
        let _notice = pool.lifecycle.queue_notice(&task);
        let mut state = pool.state.lock().unwrap();
        let reason = match pool.lifecycle.run_state() {
            RunState::Running if state.unfinished < THREADS + CAPACITY => {
                state.queue.push_back(task);
                state.unfinished += 1;
                state.submitted += 1;
                drop(state);
                pool.changed.notify_one();
                Worker::start(pool, THREADS);
                return Ok(());
            }
            RunState::Running => RejectReason::Saturated,
            _ => RejectReason::Shutdown,
        };
        let load = Load::new(state.unfinished - state.queue.len(), state.queue.len());
        drop(state);
        Err(pool.lifecycle.reject(task, reason, load))
    }
}

impl ExecutorService for Handle {
    fn shutdown(&self) {
        self.0.lifecycle.shutdown();
        // Through the lock, so that no worker is between its check and its wait.
        drop(self.0.state.lock());
        self.0.changed.notify_all();
        self.0.lifecycle.try_terminate(|| self.0.is_empty());
    }
    fn shutdown_now(&self) -> Vec<Task> {
        self.0.lifecycle.stop();
        let unstarted = Vec::from_iter(self.0.state.lock().unwrap().queue.drain(..));
        self.0.state.lock().unwrap().unfinished -= unstarted.len();
        self.0.lifecycle.interrupt_all();
        self.shutdown();
        self.0.lifecycle.hand_back(unstarted)
    }
    fn run_state(&self) -> RunState {
        self.0.lifecycle.run_state()
    }
    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        self.0.lifecycle.await_termination(timeout)
    }
    fn terminated(&self) -> Terminated {
        self.0.lifecycle.terminated()
    }
    fn stats(&self) -> Stats {
        let (mut stats, state) = (self.0.lifecycle.stats(), self.0.state.lock().unwrap());
        stats.queued = state.queue.len();
        stats.submitted += state.submitted;
        stats
    }
}

fn fixed_pool(settings: CommonSettings) -> Result<Owner<Handle>, Box<dyn Error>> {
    let pool = Pool {
        lifecycle: Lifecycle::new("fixed", settings)?,
        state: Mutex::default(),
        changed: Condvar::new(),
    };
    Ok(Owner::new(Handle(Arc::new(pool)), |it| &it.0.lifecycle))
}

fn main() -> Result<(), Box<dyn Error>> {
    let pool = fixed_pool(CommonSettings::default().name("squares"))?;
    println!("{:?}", pool.invoke_all((1..=10).map(|n| move || n * n))?);
    Ok(())
}

#[test]
fn it_keeps_the_contract() {
    use executor_core::kit::contract::{Shape, check};
    check(Shape::with_queue(THREADS), |hooks| {
        let owner = fixed_pool(CommonSettings::default().hooks(hooks)).unwrap();
        let handle = owner.handle().clone();
        (owner, handle)
    });
}
