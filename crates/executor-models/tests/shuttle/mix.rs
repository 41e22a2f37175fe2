//! What clients do to any executor.

use crate::ledger::{Due, Entry, Ledger};
use crate::{any, coin, one_of};
use executor_core::prelude::*;
use executor_core::sync::checker::thread::spawn;
use executor_core::sync::{block_on, yield_now};
use executor_core::{FutureTask, ManualClock, SerialExecutor, TaskError, TaskHandle, interrupt};
use std::time::Duration;

const CLIENTS: usize = 3;
const MOVES: usize = 4;

pub(crate) trait Service: ExecutorService + Clone + 'static {}
impl<E: ExecutorService + Clone + 'static> Service for E {}

/// Something that a client does.
pub(crate) type Move<E> = fn(&Client<E>);

#[derive(Clone)]
pub(crate) struct Client<E> {
    pub(crate) executor: E,
    pub(crate) ledger: Ledger,
    /// For a scheduler.
    pub(crate) clock: ManualClock,
    /// Whether the run ends with `shutdown_now`, which cancels some kinds of task.
    pub(crate) will_stop: bool,
}

/// Has clients make random moves, half of them from `special`, and then audits every task.
///
/// In half of the runs nobody shuts down until the clients are done, because a shutdown wakes
/// every worker and would hide a lost wake-up.
pub(crate) fn mix<E: Service, const N: usize>(executor: E, special: [Move<E>; N]) {
    mix_on(ManualClock::new(), executor, special);
}

pub(crate) fn mix_on<E: Service, const N: usize>(
    clock: ManualClock,
    executor: E,
    special: [Move<E>; N],
) {
    let ledger = Ledger::default();
    let client = Client {
        executor,
        ledger,
        clock,
        will_stop: coin(),
    };
    let mut threads = Vec::from_iter((0..CLIENTS).map(|_| {
        let client = client.clone();
        spawn(move || (0..MOVES).for_each(|_| one_of([one_of(special), Client::any_move])(&client)))
    }));
    if coin() {
        (0..any(0..=100)).for_each(|_| yield_now());
    } else {
        threads.drain(..).for_each(|thread| thread.join().unwrap());
    }
    match client.will_stop {
        false => client.executor.shutdown(),
        // Running what is handed back makes it subject to the same audit.
        true => (client.executor.shutdown_now().into_iter()).for_each(|task| _ = task.run()),
    }
    threads.drain(..).for_each(|thread| thread.join().unwrap());
    client.executor.await_termination(Duration::MAX).unwrap();
    client.ledger.audit();
}

impl<E: Service> Client<E> {
    fn any_move(&self) {
        one_of([
            Self::execute,
            Self::submit_and_join,
            Self::submit_and_await,
            Self::submit_and_cancel,
            Self::submit_and_interrupt,
            Self::submit_a_parent,
            Self::scope,
            Self::serial,
        ])(self);
    }

    pub(crate) fn execute(&self) {
        let (entry, body) = self.ledger.task();
        let answer = self.executor.execute(body);
        entry.expect(answer.map_or(Due::Never, |()| Due::Once));
    }

    fn submit(&self) -> Option<(Entry, TaskHandle<()>)> {
        let (entry, body) = self.ledger.task();
        let handle = self.executor.submit(body).ok();
        entry.expect(handle.as_ref().map_or(Due::Never, |_| Due::Once));
        Some((entry, handle?))
    }

    fn submit_and_join(&self) {
        if let Some((_, handle)) = self.submit() {
            handle.join().unwrap();
        }
    }

    fn submit_and_await(&self) {
        if let Some((_, handle)) = self.submit() {
            block_on(handle).unwrap();
        }
    }

    fn submit_and_cancel(&self) {
        let Some((entry, handle)) = self.submit() else {
            return;
        };
        let was_in_time = handle.cancel();
        assert_eq!(
            matches!(handle.join(), Err(TaskError::Cancelled)),
            was_in_time
        );
        if was_in_time {
            entry.expect(Due::AtMostOnce);
        }
    }

    /// Another thread interrupts, since the task may be run on this one.
    fn submit_and_interrupt(&self) {
        let (_, body) = self.ledger.task();
        let sleeper = || {
            interrupt::sleep(Duration::MAX).unwrap_err();
            body();
        };
        let (task, handle) = FutureTask::new(sleeper).split();
        let interrupter = spawn(move || handle.cancel_and_interrupt());
        _ = self.executor.execute_task(task);
        interrupter.join().unwrap();
    }

    /// A task that waits for a task in its own executor.
    fn submit_a_parent(&self) {
        let client = self.clone();
        if let Ok(parent) = self.executor.submit(move || client.submit_and_join()) {
            parent.join().unwrap();
        }
    }

    fn scope(&self) {
        let accepted = if self.will_stop {
            Due::AtMostOnce
        } else {
            Due::Once
        };
        self.executor.scope(|scope| {
            for (entry, body) in [(); 2].map(|()| self.ledger.task()) {
                entry.expect(scope.submit(body).map_or(Due::Never, |_| accepted));
            }
        });
    }

    /// The second may be cancelled by `shutdown_now`, but never comes first.
    fn serial(&self) {
        let serial = SerialExecutor::new(self.executor.clone());
        let Ok(first) = serial.submit(self.ledger.task().1) else {
            return;
        };
        if let Ok(second) = serial.submit(move || assert!(first.is_done())) {
            assert!(second.join().is_ok() || self.will_stop);
        }
    }
}
