//! Forks, joins and parallel loops.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use executor_core::ExecutorExt;
use executor_forkjoin::{
    ForkJoinHandle, fork, fork_scope, join, managed_block, map_reduce, worker_index,
};

use super::{Driver, assert_has_cause, settle};
use crate::dice::Dice;
use crate::ledger::{Lease, Output, Token, saw_panic};

impl<'a> Driver<'a> {
    pub(super) fn fork_join_pool(&self) -> &'a ForkJoinHandle {
        self.subject.as_fork_join().expect("the workload fits")
    }

    pub(super) fn fork_a_tree(&mut self) {
        let token = Token::new(Lease::Firm, &mut self.dice);
        let (id, dice, depth) = (token.id(), self.dice.fork(), self.dice.roll(1..=7));
        let answer = self.site.door.submit(move || branch(token, dice, depth));
        if !self.keep(id, answer) || self.pending.len() > 16 {
            self.settle_pending();
        }
    }

    /// A task on each of the pool's threads.
    pub(super) fn broadcast(&mut self) {
        let pool = self.fork_join_pool();
        let call = |index| (Token::sound(Lease::Firm).run(), (index, worker_index())).1;
        match pool.broadcast(call) {
            Ok(answers) => {
                let expected = (0..pool.parallelism()).map(|index| (index, Some(index)));
                assert_eq!(answers, Vec::from_iter(expected), "a broadcast's answers");
            }
            Err(rejected) => assert_has_cause(rejected.reason()),
        }
    }

    /// Sums numbers in parallel, with a task for each.
    pub(super) fn divide_and_conquer(&mut self) {
        let (pool, mut dice) = (self.fork_join_pool(), self.dice.fork());
        let (count, style) = (dice.size(512), dice.roll(0..=2));
        let may_panic = dice.one_in(8);
        let compute = move || match style {
            0 => {
                let item = |item| (Token::sound(Lease::Firm).run(), item).1;
                map_reduce(0..count, item, |left, right| left + right).unwrap_or(0)
            }
            1 => sum_by_forks(count, &mut dice, may_panic),
            _ => sum_by_joins(0, count, dice, may_panic),
        };
        match catch_unwind(AssertUnwindSafe(|| pool.invoke(compute))) {
            Ok(Ok(sum)) => assert_eq!(sum, (0..count).sum(), "a parallel sum"),
            Ok(Err(rejected)) => assert_has_cause(rejected.reason()),
            Err(payload) => saw_panic(payload.downcast_ref::<String>().map(String::as_str)),
        }
    }
}

fn branch(token: Token, mut dice: Dice, depth: usize) -> Output {
    token.run_task(|| {
        if dice.one_in(128) {
            managed_block(thread::yield_now);
        }
        let child = |_| {
            let (token, dice) = (Token::new(Lease::UntilStop, &mut dice), dice.fork());
            (token.id(), fork(move || branch(token, dice, depth - 1)))
        };
        let children: Vec<_> = (0..if depth == 0 { 0 } else { 2 }).map(child).collect();
        for (id, handle) in children {
            settle(id, handle, &mut dice);
        }
    })
}

fn leaf(dice: &mut Dice, may_panic: bool) -> Token {
    match may_panic {
        true => Token::new(Lease::Firm, dice),
        false => Token::sound(Lease::Firm),
    }
}

fn sum_by_forks(count: usize, dice: &mut Dice, may_panic: bool) -> usize {
    let mut slots = vec![0; count];
    fork_scope(|scope| {
        for (item, slot) in slots.iter_mut().enumerate() {
            let token = leaf(dice, may_panic);
            scope.fork(move || *slot = (token.run(), item).1);
        }
    });
    slots.into_iter().sum()
}

fn sum_by_joins(first: usize, count: usize, mut dice: Dice, may_panic: bool) -> usize {
    if count == 1 {
        // Gives a thief its chance, even on one CPU.
        if dice.one_in(256) {
            thread::yield_now();
        }
        leaf(&mut dice, may_panic).run();
        return first;
    }
    let (front, other_dice) = (dice.roll(1..=count - 1), dice.fork());
    let (left, right) = join(
        || sum_by_joins(first, front, dice, may_panic),
        || sum_by_joins(first + front, count - front, other_dice, may_panic),
    );
    left + right
}
