//! Plain tasks: with and without handles, with children, and asleep.

use std::hint::black_box;
use std::thread;
use std::time::Duration;

use executor_core::{CancelOnDrop, Executor, ExecutorExt, FutureTask, Task, TaskHandle, interrupt};

use super::{Door, Driver, accepted, await_exit, settle};
use crate::conditions::Condition;
use crate::dice::Dice;
use crate::ledger::{Event, Id, Lease, Output, Token, dropping_as, note};

impl Driver<'_> {
    /// Tasks without handles, as fast as they are taken.
    pub(super) fn execute_some(&mut self) {
        let door = &self.site.door;
        for _ in 0..self.dice.size(1024) {
            let token = Token::new(Lease::Firm, &mut self.dice);
            let id = token.id();
            let task = match self.dice.one_in(16) {
                // Too large to be stored in place.
                true => {
                    let ballast = [id.number; 32];
                    Task::new(move || _ = token.run_task(|| _ = black_box(ballast)))
                }
                false => Task::new(|| _ = token.run_task(|| ())),
            };
            let answer = (door.execute_task(task.with_priority(self.dice.roll(0..=3) as i16)))
                .or_else(|rejected| {
                    thread::yield_now();
                    door.try_execute_task(rejected.into_task())
                });
            if accepted(id, answer).is_none() || id.has(Event::Discarded) {
                return thread::yield_now();
            }
        }
    }

    pub(super) fn submit_some(&mut self) {
        for _ in 0..self.dice.size(256) {
            let token = Token::new(Lease::Firm, &mut self.dice);
            let (id, dawdles) = (token.id(), self.dice.one_in(256));
            let body = move || token.run_task(|| _ = dawdles.then(thread::yield_now));
            let answer = match self.dice.one_in(4) {
                true => self.site.door.try_submit(body),
                false => self.site.door.submit(body),
            };
            if !self.keep(id, answer) {
                return self.settle_pending();
            }
        }
    }

    /// Tasks that submit to their own executor, and wait for what they have submitted.
    pub(super) fn start_families(&mut self) {
        for _ in 0..self.dice.size(16) {
            let token = Token::new(Lease::Firm, &mut self.dice);
            let (id, door, dice) = (token.id(), self.site.door.clone(), self.dice.fork());
            let answer = self.site.door.submit(|| parent(token, door, dice, 2));
            if !self.keep(id, answer) {
                return self.settle_pending();
            }
        }
    }

    /// A task that ends only when it is interrupted, so that a lost interrupt is a hang.
    pub(super) fn interrupt_a_sleeper(&mut self) {
        let nap = self.endless_nap();
        let token = Token::new(Lease::Firm, &mut self.dice);
        let id = token.id();
        let sleeper = FutureTask::new(move || token.run_task(|| _ = interrupt::sleep(nap)));
        let (task, handle) = sleeper.split();
        let answer = self.site.door.try_execute_task(task.with_name("sleeper"));
        if accepted(id, answer).is_some() {
            for _ in (0..self.dice.size(4)).take_while(|_| !id.has(Event::Began)) {
                thread::yield_now();
            }
            id.interrupt_with(|| handle.cancel_and_interrupt());
            id.saw(handle.join());
        }
    }

    /// Tasks whose handles cancel them when dropped. Some end in no other way.
    pub(super) fn cancel_by_dropping(&mut self) {
        let mut guards = Vec::new();
        for _ in 0..self.dice.size(64) {
            let token = Token::new(Lease::Firm, &mut self.dice);
            let (id, nap) = (token.id(), self.dice.one_in(16).then(|| self.endless_nap()));
            let body = move || token.run_task(|| _ = nap.map(interrupt::sleep));
            match accepted(id, self.site.door.try_submit(body)) {
                Some(handle) => guards.push((id, handle.cancel_on_drop())),
                None => break,
            }
        }
        let drop_guard = |(id, guard): (Id, CancelOnDrop<TaskHandle<Output>>)| {
            let exited = guard.exited();
            note(id.number, Event::InterruptSent);
            dropping_as(Event::DroppedByCancel, || drop(guard));
            (id, exited)
        };
        let exits: Vec<_> = guards.into_iter().map(drop_guard).collect();
        (exits.iter()).for_each(|(id, exited)| await_exit(*id, exited));
    }

    /// For ever, unless no thread can be had: then a submitter may run the task, and nobody would
    /// be left to interrupt it.
    fn endless_nap(&mut self) -> Duration {
        match Condition::SpawnsFail.holds() || Condition::LosesThreads.holds() {
            true => self.dice.moment(),
            false => Duration::MAX,
        }
    }
}

fn parent(token: Token, door: Door, mut dice: Dice, generations: u32) -> Output {
    token.run_task(|| {
        let mut children = Vec::new();
        for _ in 0..dice.roll(0..=2 * generations as usize) {
            let token = Token::new(Lease::Firm, &mut dice);
            let (id, door_inside, dice) = (token.id(), door.clone(), dice.fork());
            let answer = door.submit(move || parent(token, door_inside, dice, generations - 1));
            children.extend(accepted(id, answer).map(|handle| (id, handle)));
        }
        for (id, handle) in children {
            settle(id, handle, &mut dice);
        }
    })
}
