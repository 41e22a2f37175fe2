//! `CompletableFuture` through its public API, on executors that the tests drive by hand.

mod by_hand;
mod combining;
mod depth;
mod executors;
mod fan_out;
mod graphs;
mod helping;
mod memory;
mod panics;
mod stages;
mod support;
mod timeouts;
mod types;
mod waiting;
