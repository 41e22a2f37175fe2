//! How stages run. Nothing in here knows the type of a value.
//!
//! The JDK makes two objects for each stage. Here a stage consumes the future of the one before,
//! so as a rule nobody can observe that one any more. Such stages share one [`chain`]: a queue of
//! steps, of which only the last has a visible outcome. A new chain begins where a future has been
//! cloned, where several inputs meet, and after a stage that has already ended.
//!
//! ```text
//!  source                  chain
//!  ------             +--------------------------------+
//!  a completer        |                                |     handles (futures)
//!  a task       --> inlet --> step, step, step --> outcome --+
//!  other chains       |                                |     dependents (other chains, wakers)
//!                     +--------------------------------+
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | [`chain`] | The state, and the rules for changing it |
//! | [`inlet`] | Feeding a chain, step by step |
//! | [`handle`] | Adding to a chain, waiting for it and reading it |
//! | [`agenda`] | Doing all that follows from a change without recursion |
//! | [`step`] | Calling a closure, here or on an executor |
//! | [`group`] | Many inputs |
//! | [`source`], [`dependents`] | The links up and down |
//! | [`help`] | What a worker does before it blocks |
//! | [`outcome`], [`value`], [`fault`] | What flows |

mod agenda;
mod chain;
mod dependents;
mod fault;
mod group;
mod handle;
mod help;
mod inlet;
mod outcome;
mod source;
mod step;
mod value;

pub(crate) use agenda::settle;
pub(crate) use chain::{Chain, Reach};
pub(crate) use fault::{Fault, catch};
pub(crate) use group::{Rule, gather};
pub(crate) use handle::Handle;
pub(crate) use inlet::Inlet;
pub(crate) use outcome::{Cloner, Outcome, cloner_from};
pub(crate) use source::Source;
pub(crate) use step::{Action, Flow, Wants, drop_refused, here, on_executor, supply, unrun_cause};
