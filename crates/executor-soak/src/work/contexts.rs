//! Tasks that must see their submitter's context, and nobody else's.

use executor_core::{ExecutorExt, Rejected, ScopedValue, TaskContext, TaskHandle};

use super::{Door, Driver, accepted, settle};
use crate::conditions::Condition;
use crate::dice::Dice;
use crate::ledger::{Id, Lease, Output, Token};
use crate::request::Request;

static BOUND: ScopedValue<u32> = ScopedValue::new();

impl Driver<'_> {
    pub(super) fn carry_contexts(&mut self) {
        for _ in 0..self.dice.size(64) {
            let value = (!self.dice.one_in(4)).then(|| self.dice.roll(0..=1 << 30) as u32);
            let mut call =
                || Request(value).during(|| submit(&self.site.door, value, &mut self.dice));
            let (id, answer) = match value {
                Some(value) => BOUND.scope(value, call),
                None => call(),
            };
            if !self.keep(id, answer) {
                return self.settle_pending();
            }
        }
    }
}

/// Submits a task that expects `value`, and may have a child that does too.
fn submit(
    door: &Door,
    value: Option<u32>,
    dice: &mut Dice,
) -> (Id, Result<TaskHandle<Output>, Rejected>) {
    let token = Token::new(Lease::Firm, dice);
    let (id, mut dice, door_inside) = (token.id(), dice.fork(), door.clone());
    let check = move || {
        id.assert(BOUND.get() == value, "it has the wrong scoped value");
        let is_right = !Condition::Propagates.holds() || Request::capture() == Request(value);
        id.assert(is_right, "it has the wrong context");
    };
    let body = move || {
        token.run_task(|| {
            check();
            if dice.one_in(4) {
                let (child, answer) = submit(&door_inside, value, &mut dice);
                if let Some(handle) = accepted(child, answer) {
                    settle(child, handle, &mut dice);
                }
                check();
            }
        })
    };
    (id, door.submit(body))
}
