//! Chains and groups of `CompletableFuture`s.

use executor_completable::{CompletableFuture, StageError};

use super::{Driver, assert_has_cause};
use crate::conditions::tasks_may_vanish;
use crate::ledger::{Event, Id, Lease, Output, Token};

type Stage = CompletableFuture<Output>;

impl Driver<'_> {
    pub(super) fn chain_stages(&mut self) {
        let chains: Vec<_> = (0..self.dice.size(32)).map(|_| self.chain()).collect();
        for (stage, ids) in chains {
            let is_cut = self.dice.one_in(8);
            let outcome = match is_cut {
                true => self.cut(stage).join(),
                false => stage.join(),
            };
            match outcome {
                Ok(output) => {
                    (ids.iter())
                        .for_each(|id| id.assert(id.has(Event::Returned), "it was skipped"));
                    ids.last().expect("it has a stage").saw(Ok(output));
                }
                Err(StageError::Panicked(_)) if ids.iter().any(|id| id.has(Event::Panicked)) => {}
                Err(StageError::Rejected(reason)) => assert_has_cause(reason),
                Err(StageError::Cancelled) if is_cut || tasks_may_vanish() => {}
                Err(StageError::TimedOut) if is_cut => {}
                Err(error) => panic!("a chain failed for no cause: {error}"),
            }
        }
    }

    /// If the chain succeeds then all the tasks have run, and its value is the last one's.
    fn chain(&mut self) -> (Stage, Vec<Id>) {
        let (door, mut ids) = (&self.site.door, Vec::new());
        let length = self.dice.size(8);
        let mut dice = self.dice.fork();
        let mut next_token = || {
            let token = Token::new(Lease::Loose, &mut dice);
            ids.push(token.id());
            token
        };
        let supply = |door: &_, token: Token| Stage::supply_async(door, || token.run());
        let mut stage = supply(door, next_token());
        for _ in 1..length {
            let token = next_token();
            stage = match self.dice.roll(0..=5) {
                0 => stage.then_apply_async(door, |_| token.run()),
                1 => {
                    let door = door.clone();
                    stage.then_compose(move |_| Stage::supply_async(&door, || token.run()))
                }
                2 => stage.then_combine(supply(door, token), |_, second| second),
                3 => Stage::all_of_fail_fast([stage, supply(door, token)])
                    .then_apply(|mut outputs| outputs.remove(1)),
                _ => stage.then_apply(|_| token.run()),
            };
        }
        (stage, ids)
    }

    fn cut(&mut self, stage: Stage) -> Stage {
        let (timer, limit) = (&self.site.timer, self.dice.moment());
        match self.dice.roll(0..=3) {
            0 => return stage.or_timeout(timer, limit),
            1 => return stage.or_timeout_and_interrupt(timer, limit),
            2 => stage.cancel(),
            _ => stage.cancel_and_interrupt(),
        };
        stage
    }
}
