//! Virtual threads that yield, sleep and await one another.

use executor_forkjoin::{fork, yield_now};
use executor_scheduled::{ScheduledExecutorExt, SchedulerHandle};

use super::Driver;
use crate::dice::Dice;
use crate::ledger::{Lease, Output, Token};

impl Driver<'_> {
    pub(super) fn spawn_virtual_threads(&mut self) {
        for _ in 0..self.dice.size(128) {
            let token = Token::new(Lease::UntilStop, &mut self.dice);
            let (id, timer) = (token.id(), self.site.timer.clone());
            let answer = (self.fork_join_pool()).spawn(live(token, timer, self.dice.fork()));
            if !self.keep(id, answer) {
                return self.settle_pending();
            }
        }
    }
}

async fn live(token: Token, timer: SchedulerHandle, mut dice: Dice) -> Output {
    token.begin();
    for _ in 0..dice.roll(0..=4) {
        match dice.roll(0..=7) {
            // A wake-up from a thread that is not the pool's.
            0 => timer.sleep(dice.moment()).await.expect("the timer is open"),
            1..=3 => {
                let child = Token::new(Lease::UntilStop, &mut dice);
                let id = child.id();
                id.saw(fork(|| child.run_task(|| ())).await);
            }
            _ => yield_now().await,
        }
    }
    token.finish()
}
