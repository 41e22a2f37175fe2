//! A scheduler that is written against `ScheduledTask`, with nothing that is hidden.

use crate::rig::*;
use std::sync::{Arc, Mutex};

/// Runs its tasks on the caller's thread, in simulated time. It never shuts down.
#[derive(Default)]
struct Simulator {
    clock: ManualClock,
    /// Each task with its deadline. Time starts at zero.
    pending: Mutex<Vec<(Duration, ScheduledTask)>>,
}

impl Simulator {
    /// Runs all that is due by `end`, and returns when each run was due.
    fn run_until(&self, end: Duration) -> Vec<Duration> {
        let mut times = Vec::new();
        while let Some((due, task)) = self.take_first(end) {
            if task.is_cancelled() {
                continue;
            }
            times.push(due);
            if let Some(again) = task.run() {
                let next = again.periodic().unwrap().next_due(due, due);
                self.pending.lock().unwrap().push((next, again));
            }
        }
        times
    }

    fn take_first(&self, end: Duration) -> Option<(Duration, ScheduledTask)> {
        let mut pending = self.pending.lock().unwrap();
        pending.sort_by_key(|&(due, _)| due);
        (pending.first()?.0 <= end).then(|| pending.remove(0))
    }
}

impl ScheduledExecutorService for Simulator {
    fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected> {
        let due = task.delay(&self.clock.clone().into());
        self.pending.lock().unwrap().push((due, task));
        Ok(())
    }
}

impl Executor for Simulator {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.schedule(NOW, || task.run()).map(drop)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}

impl ExecutorService for Simulator {
    fn shutdown(&self) {}

    fn shutdown_now(&self) -> Vec<Task> {
        let pending = std::mem::take(&mut *self.pending.lock().unwrap());
        pending
            .into_iter()
            .map(|(_, task)| task.into_task())
            .collect()
    }

    fn run_state(&self) -> RunState {
        RunState::Running
    }

    fn await_termination(&self, _: Duration) -> Result<(), WaitError> {
        Err(WaitError::TimedOut)
    }

    fn terminated(&self) -> Terminated {
        Terminated::new(std::future::pending())
    }
}

#[test]
fn it_gets_every_way_of_scheduling_even_as_a_trait_object() {
    let simulator = Arc::new(Simulator::default());
    let scheduler: Arc<dyn ScheduledExecutorService> = simulator.clone();
    let after = scheduler.schedule(ms(7), || "after").unwrap();
    let at = scheduler
        .schedule_at(simulator.clock.now() + ms(3), || "at")
        .unwrap();
    let sleep = scheduler.sleep(ms(9));
    scheduler
        .schedule_at_fixed_rate(ms(1), ms(5), || ())
        .unwrap();
    assert_eq!(after.delay(), ms(7));
    assert!(!after.reschedule(HOUR));

    assert_eq!(simulator.run_until(ms(12)), [1, 3, 6, 7, 9, 11].map(ms));
    assert_eq!(
        [outcome(after).unwrap(), outcome(at).unwrap()],
        ["after", "at"]
    );
    block_on(sleep).unwrap();
}

#[test]
fn it_is_told_of_a_cancel_a_panic_and_a_task_that_stops_itself() {
    let (simulator, every) = (Simulator::default(), Periodic::fixed_delay(ms(10)));
    simulator
        .schedule_at_fixed_rate(ms(1), ms(10), || ())
        .unwrap()
        .cancel();
    let failing = simulator.schedule_at_fixed_rate(ms(2), ms(10), || panic!("boom"));
    let stopping = simulator.schedule_periodic(ms(3), every, || Break("done"));
    assert_eq!(simulator.run_until(HOUR), [2, 3].map(ms));
    assert_eq!(failing.unwrap().state(), TaskState::Panicked);
    assert_eq!(outcome(stopping.unwrap()).unwrap(), "done");
}

#[test]
fn what_it_drops_or_hands_back_leaves_no_handle_hanging() {
    let (simulator, runs) = (Simulator::default(), Counter::new());
    let returned = simulator
        .schedule_at_fixed_rate(HOUR, HOUR, counting(&runs))
        .unwrap();
    simulator
        .shutdown_now()
        .into_iter()
        .for_each(|task| _ = task.run());
    let dropped = simulator.schedule(HOUR, runs.task()).unwrap();
    drop(simulator);
    assert!(returned.is_cancelled() && dropped.is_cancelled());
    assert_eq!(runs.get(), 1);
}
