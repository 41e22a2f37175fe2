//! Replays scenarios that were recorded on the JDK, to compare the executors with it.
//!
//! ```
//! let scenario = "\
//! scenario full
//! pool core=1 max=1 queue=synchronous policy=abort keep-alive=long core-timeout=no
//! execute 1
//! = accepted | running size=1 active=1 largest=1 completed=0 | busy=1
//! execute 2
//! = rejected | running size=1 active=1 largest=1 completed=0 | busy=1 | rejected=2
//! ";
//! let mut replayed = Vec::new();
//! executor_lab::replay(scenario, &mut replayed)?;
//! assert_eq!(replayed, scenario.as_bytes());
//! # Ok::<(), executor_lab::Error>(())
//! ```
//!
//! The lab has no model of any executor and never reads a recorded observation. It makes the calls
//! that a user would make, and prints what it sees.
//!
//! | Module | Job |
//! |---|---|
//! | `replay` | Goes through a file line by line |
//! | `words`, `observation` | Read a step, and write what followed it |
//! | `family` | Turns steps into calls, with a module for each kind of scenario |
//! | `rig` | Holds tasks at gates, and knows when an executor's threads have settled |
//!
#![doc = include_str!("../FORMAT.md")]

mod family;
mod observation;
mod replay;
mod rig;
mod words;

pub use replay::{Error, replay};
