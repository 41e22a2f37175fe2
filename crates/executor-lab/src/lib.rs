//! Shows the executors at work step by step, and compares them with the JDK.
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
//! | `walk`, `words` | Go through a file line by line, and read a line |
//! | `session` | Takes one scenario a step at a time |
//! | `family` | Turns steps into calls, with a module for each kind of scenario |
//! | `rig` | Holds tasks at gates, and knows when an executor's threads have settled |
//! | `snapshot` | What can be seen of an executor then |
//! | `observation`, `display` | Write that for `diff`, and draw and explain it for people |
//! | `replay`, `show`, `play`, `timeline`, `generate`, `jdk` | The commands |
//!
#![doc = include_str!("../FORMAT.md")]

mod display;
mod family;
mod generate;
mod jdk;
mod observation;
mod play;
mod replay;
mod rig;
mod session;
mod show;
mod snapshot;
mod timeline;
mod walk;
mod words;

pub use generate::generate;
pub use jdk::Jdk;
pub use play::{Play, Reply};
pub use replay::replay;
pub use show::show;
pub use timeline::{scenario_timeline, timeline};
pub use walk::Error;
