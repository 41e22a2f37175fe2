//! An executor and scheduler for tests: one thread, simulated time, and an order that a seed picks.
//!
//! ```
//! use executor_deterministic::{interrupt, prelude::*};
//! use std::time::Duration;
//!
//! executor_deterministic::check(|executor| {
//!     let hour = Duration::from_secs(3600);
//!     let slow = executor.submit(move || interrupt::sleep(2 * hour)).unwrap();
//!     assert!(slow.wait_timeout(hour).is_err());
//!     slow.cancel_and_interrupt();
//!     assert_eq!(executor.elapsed(), hour);
//! });
//! ```
//!
//! [`check`] runs the test with a hundred seeds. A failure names its seed, and setting
//! `EXECUTOR_SEED` to that replays it. [`Simulation`] has the settings.
//!
//! The test and each task have a stack of their own. One of them runs at a time, until it ends or
//! comes to one of this library's waits. Then the seed picks the next among the tasks that are
//! queued, the timers that are due and the waits that are over. When there is none, the clock jumps
//! to the next deadline; when there is no deadline either, that is a deadlock.
//!
//! # Limits
//!
//! - The standard library's locks, channels and sleeps block the one thread. A task that holds a
//!   `Mutex` across a wait hangs the test if another task locks it, and so does a loop that spins.
//! - Other threads are not under the seed's control: see [`Simulation::wait_for_threads`].
//! - `Instant::now` is still real. [`Clock::system`] is simulated.
//! - Tasks change places only at waits and at [`yield_now`], so a race between two plain
//!   statements is not found.
//! - All tasks share the thread's locals. None may wait while a library such as `scoped-tls` has
//!   lent one a reference.
//! - A run that fails is abandoned. The values that its unfinished tasks hold are never dropped.

mod driver;
mod executor;
mod failure;
mod queue;
mod random;
mod simulation;
mod world;

pub use executor::{DeterministicExecutor, block_on, yield_now};
pub use failure::{FailureKind, SimulationFailure};
pub use simulation::{Simulation, check};

pub use executor_core::exports::*;
pub use executor_core::kit::CommonSettings;
