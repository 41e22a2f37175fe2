//! Scopes, `invoke_all`, `invoke_any`, maps and the completion service.

use executor_core::{CompletionService, ExecutorExt, MapError, ScopeError, TaskError};

use super::{Driver, accepted, assert_has_cause};
use crate::conditions::tasks_may_vanish;
use crate::ledger::{Event, Id, Lease, Output, Token, dropping_as};

impl Driver<'_> {
    pub(super) fn run_a_scope(&mut self) {
        // On the heap and freed at once, so that AddressSanitizer sees a task that outlives its scope.
        let mut slots = vec![None; self.dice.size(128)];
        let ids = match self.dice.roll(0..=3) {
            0 => self.fail_fast(&mut slots),
            1 => self.cut_short(&mut slots),
            _ => self.see_through(&mut slots),
        };
        for (id, slot) in ids.into_iter().zip(slots) {
            assert_is_over(id);
            let expected = id.has(Event::Began).then_some(id.number);
            id.assert(slot == expected, "its write to a borrow is missing");
        }
    }

    /// A scope that must run every task that it accepts.
    fn see_through(&mut self, slots: &mut [Option<u32>]) -> Vec<Id> {
        let (dice, mut ids) = (&mut self.dice, Vec::new());
        self.site.door.scope(|scope| {
            let mut handles = Vec::new();
            for slot in slots {
                let token = Token::new(Lease::UntilStop, dice);
                let id = token.id();
                ids.push(id);
                let answer = dropping_as(Event::Refused, || scope.submit(filling(slot, token)));
                match accepted(id, answer) {
                    Some(handle) => handles.push((id, handle)),
                    None => break,
                }
            }
            for (id, handle) in handles {
                id.assert(!id.has(Event::Refused), "it was accepted and dropped");
                match dice.roll(0..=7) {
                    0 => id.cancel_with(|| handle.cancel()),
                    1..=3 => id.saw(handle.join()),
                    _ => {}
                }
            }
        });
        ids
    }

    /// A scope that is cancelled, or runs out of time.
    fn cut_short(&mut self, slots: &mut [Option<u32>]) -> Vec<Id> {
        let (tokens, ids) = self.loose_tokens(slots.len());
        let (timeout, cancels) = (self.dice.moment(), self.dice.flip());
        self.site.door.scope_timeout(timeout, |scope| {
            for (slot, token) in slots.iter_mut().zip(tokens) {
                _ = scope.submit(filling(slot, token));
            }
            if cancels {
                scope.cancel_all();
            }
        });
        ids
    }

    /// A scope in which a task may fail, and whose tasks are submitted by another of its tasks.
    fn fail_fast(&mut self, slots: &mut [Option<u32>]) -> Vec<Id> {
        let (tokens, ids) = self.loose_tokens(slots.len());
        let failing = ids.get(self.dice.roll(0..=2 * ids.len()));
        let failing = failing.map(|id| id.number);
        let outcome = self.site.door.try_scope(|scope| {
            scope.submit(move || {
                for (slot, token) in slots.iter_mut().zip(tokens) {
                    let fails = failing == Some(token.id().number);
                    let fill = filling(slot, token);
                    let body = move || Some(fill()).filter(|_| !fails).ok_or(());
                    scope.submit(body).map_err(drop)?;
                }
                Ok(())
            })?;
            Ok(())
        });
        match outcome {
            Ok(()) => {
                assert!(failing.is_none(), "a scope overlooked a failure");
                (ids.iter()).for_each(|id| id.assert(id.has(Event::Returned), "it was left out"));
            }
            Err(ScopeError::Task(TaskError::Cancelled)) => assert_may_vanish(),
            Err(_) => {}
        }
        ids
    }

    pub(super) fn run_a_batch(&mut self) {
        let count = self.dice.size(128);
        let (tokens, ids) = self.loose_tokens(count);
        match self.dice.roll(0..=4) {
            0 => self.invoke_all(tokens, &ids),
            1 => self.invoke_any(tokens, &ids),
            2 => self.map(tokens, &ids),
            3 => self.map_until_a_failure(tokens, &ids),
            _ => self.complete(tokens),
        }
    }

    fn invoke_all(&self, tokens: Vec<Token>, ids: &[Id]) {
        match (self.site.door).invoke_all(tokens.into_iter().map(|token| || token.run())) {
            Ok(results) => {
                assert_eq!(results.len(), ids.len(), "the results of invoke_all");
                (ids.iter().zip(results)).for_each(|(&id, result)| saw_uncancelled(id, result));
            }
            Err(rejected) => assert_has_cause(rejected.reason()),
        }
        ids.iter().copied().for_each(assert_is_over);
    }

    fn invoke_any(&mut self, tokens: Vec<Token>, ids: &[Id]) {
        let winner = self.dice.pick(ids);
        let entrant = |token: Token| {
            move || (Some(token.run()).filter(|it| it.task() == winner.number)).ok_or(())
        };
        if let Ok(output) = self.site.door.invoke_any(tokens.into_iter().map(entrant)) {
            winner.saw(Ok(output));
        }
    }

    fn map(&mut self, tokens: Vec<Token>, ids: &[Id]) {
        let results = (self.site.door).map_ordered(tokens, self.dice.size(64), Token::run);
        // Sometimes the map is dropped with tasks in flight.
        let taken = ids.iter().take(self.dice.roll(0..=4 * ids.len()));
        for (&id, result) in taken.zip(results) {
            match result {
                Ok(output) => id.saw(Ok(output)),
                Err(MapError::Task(error)) => saw_uncancelled(id, Err(error)),
                Err(_) => return,
            }
        }
    }

    fn map_until_a_failure(&mut self, tokens: Vec<Token>, ids: &[Id]) {
        let failing = ids.get(self.dice.roll(0..=2 * ids.len()));
        let failing = failing.map(|id| id.number);
        let item = move |token: Token| match token.run() {
            output if Some(output.task()) == failing => Err(output.task()),
            output => Ok(output),
        };
        let results = (self.site.door).map_ordered(tokens, self.dice.size(64), item);
        let mut results = results.fail_fast();
        for &id in ids {
            match results.next().expect("a map ended early, with no error") {
                Ok(output) => {
                    id.saw(Ok(output));
                    continue;
                }
                Err(ScopeError::Failed(task)) => assert_eq!(Some(task), failing),
                Err(ScopeError::Task(TaskError::Panicked(_))) => {
                    assert!(ids.iter().any(|id| id.has(Event::Panicked)));
                }
                Err(ScopeError::Task(TaskError::Cancelled)) => assert_may_vanish(),
                Err(ScopeError::Rejected(rejected)) => assert_has_cause(rejected.reason()),
                Err(error) => panic!("a map failed for no cause: {error}"),
            }
            break;
        }
        assert!(results.next().is_none(), "a map went on after its end");
    }

    fn complete(&self, tokens: Vec<Token>) {
        let service = CompletionService::new(&self.site.door);
        let submit = |token: Token| accepted(token.id(), service.submit(|| token.run()));
        let submitted = tokens.into_iter().map_while(submit).count();
        let mut arrived = 0;
        for result in service.results() {
            arrived += 1;
            if let Err(TaskError::Cancelled) = result {
                assert_may_vanish();
            }
        }
        assert_eq!(arrived, submitted, "the results of a completion service");
    }

    fn loose_tokens(&mut self, count: usize) -> (Vec<Token>, Vec<Id>) {
        let token = |_| Token::new(Lease::Loose, &mut self.dice);
        let tokens: Vec<_> = (0..count).map(token).collect();
        let ids = tokens.iter().map(Token::id).collect();
        (tokens, ids)
    }
}

fn filling(slot: &mut Option<u32>, token: Token) -> impl FnOnce() -> Output {
    move || {
        *slot = Some(token.id().number);
        token.run()
    }
}

fn assert_is_over(id: Id) {
    let is_over =
        id.has(Event::CaptureDropped) && id.has(Event::Returned) == id.has(Event::ResultDropped);
    id.assert(is_over, "its capture or its result outlived its scope");
}

fn saw_uncancelled(id: Id, result: Result<Output, TaskError>) {
    if let Err(TaskError::Cancelled) = result {
        assert_may_vanish();
    }
    id.saw(result);
}

#[track_caller]
fn assert_may_vanish() {
    assert!(tasks_may_vanish(), "a task of a batch was lost");
}
