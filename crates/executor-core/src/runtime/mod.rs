//! The parts from which this workspace's executors are built. Not a stable interface.

mod backlog_watch;
mod control;
mod latch;
mod ledger;
mod loan;
mod observer;
mod subscribers;
mod supervisor;
mod termination;
mod wait;
mod waiters;
pub mod worker;

pub use crate::clock::Moment;
pub use crate::error::contain;
pub use crate::future::{Body, Link, Receipt, Step, Ticket, allocate};
pub use crate::schedule::{Posting, Start, Timer, TimerQueue};
pub use crate::task::Runnable;
pub use crate::task::frame::TaskFrame;
pub use crate::threads::{Job, ThreadOptions, Threads, available_cpus};
pub use backlog_watch::BacklogWatch;
pub use control::{Control, ControlWord};
pub use latch::Latch;
pub use ledger::{Ledger, Tally};
pub use loan::Loan;
pub use observer::Observer;
pub use subscribers::{Subscribers, Subscription, waker_calling};
pub use supervisor::Supervisor;
pub use termination::Termination;
pub use wait::Wait;
pub use waiters::{Place, Waiters, WakeOrder};
pub use worker::{Help, Host};
