//! How stages run. Nothing in here knows the type of a value.
//!
//! The JDK makes two objects for each stage. Here a stage consumes the future of the one before,
//! so as a rule nobody can observe that one any more. Such stages share one *chain*: a queue of
//! steps, of which only the last has a visible outcome. A new chain begins where a future has been
//! cloned, where several inputs meet, and after a stage that has already ended.
//!
//! ```text
//!  source                   chain
//!  ------              +--------------------------------+
//!  a completer         |                                |     futures
//!  a task       --> promise --> step, step, step --> outcome --+
//!  other chains        |                                |     dependents (other chains, wakers)
//!                      +--------------------------------+
//! ```
//!
//! The modules are listed from the bottom up. Read [`graph`] first.

mod value; // A value of any type.

mod exception; // A failure.

mod in_context;
mod outcome; // One or the other.

mod slot; // Where a task keeps its outcome.

mod dependents; // A list from which any entry can be removed.

mod graph; // The types that point to each other, and the rules for them.

mod chain; // Ending a chain, and dropping what nobody can read.

mod attach; // Reading a chain, or subscribing to it.

mod promise; // Feeding a chain, step by step.

mod fan_in; // Many inputs.

mod trampoline; // Doing all that follows from a change without recursion.

mod raw_future; // Adding to a chain, and waiting for it.

mod help; // What a worker does while it joins.

mod step; // Calling a closure, here or on an executor.

mod supply; // A task that is its own future.

pub(crate) use exception::{Exception, catch};
pub(crate) use graph::{Chain, Effects, Promise, Propagation, RawFuture, Returned, Until};
pub(crate) use outcome::{Cloner, Outcome, cloner_from};
pub(crate) use step::{Action, Wants, inline, on_executor, unrun_cause};
pub(crate) use supply::supply;
pub(crate) use trampoline::with_trampoline;
