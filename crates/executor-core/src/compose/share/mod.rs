//! Dividing one executor among several queues, each with a limit on its running tasks.
//!
//! [`queues`] decides which task starts next, and [`scheduler`] gets the executor underneath to run
//! it. [`Shares`] is the general case. A [`SerialExecutor`] has a limit of one and a strict order.

mod builder;
mod limits;
mod queues;
mod scheduler;
mod serial;
mod settings;
mod shares;
mod state;
mod submit;
mod worker;

pub use builder::SharesBuilder;
pub use serial::{KeyedSerialExecutor, SerialExecutor};
pub use shares::{Share, Shares};
