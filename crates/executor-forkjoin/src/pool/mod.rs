//! The state that a pool's threads and handles share.
//!
//! A thread needs two things to compute: one of the [permits](crate::permits), which limit how many
//! do so at once, and a [`WorkerLocal`], which holds its deques. The pool's own threads have both,
//! and so does a caller of `invoke`.
//!
//! | JDK | Here |
//! |---|---|
//! | `ctl`, `parallelism` | [`crate::permits`] |
//! | `WorkQueue` | [`workers`], and [`crate::queue`] |
//! | `externalSubmit`, `invoke` | [`crate::submit`], [`crate::invoke`] |
//! | `signalWork`, `createWorker` | [`signal`] |
//! | `runWorker`, `scan`, `awaitWork` | `worker::run` |
//! | `helpJoin`, `tryCompensate` | `worker::help`, and `worker::join` |
//! | `tryRemoveAndExec` | [`remove`] |
//! | `tryTerminate` | [`terminate`] |
//! | `isQuiescent` and the counts | [`counts`] |
//!
//! # What the hot paths share
//!
//! | Path | Writes | Reads besides |
//! |---|---|---|
//! | A `join` that pushes no job | nothing | its own deque's flag, which a steal writes |
//! | Pushing a job or a `fork` | its own deque | the permits, which change when a thread idles |
//! | A steal | the victim's deque, the permits | every deque that it passes |
//! | A submission from outside | the queue's tail and admissions | the departures, the permits |

mod counts;
mod registry;
mod remove;
mod signal;
mod state;
mod terminate;
mod workers;

pub(crate) use registry::Key;
pub(crate) use remove::position;
pub(crate) use state::{Config, Pool};
pub(crate) use workers::{WorkerLocal, WorkerShared};
