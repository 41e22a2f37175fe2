//! The pool behind [`ThreadPoolExecutor`](crate::ThreadPoolExecutor) and its handles.
//!
//! | JDK | File |
//! |---|---|
//! | The fields | [`state`], [`settings`], [`work_queue`] |
//! | `execute` | [`execute`] |
//! | `reject` and the policies | [`reject`] |
//! | `addWorker` | [`add_worker`] |
//! | `runWorker`, `processWorkerExit` | [`run_worker`] |
//! | `getTask` | [`get_task`] |
//! | `shutdown`, `shutdownNow`, `tryTerminate` | [`terminate`] |
//! | `setCorePoolSize` and the other setters | [`tune`] |
//! | `remove`, `purge` and the counts | [`backlog`] |
//! | The scheduler's `setRemoveOnCancelPolicy` | [`remove_on_cancel`] |
//! | None: there, a full queue refuses beside an idle worker | [`free_workers`] |
//!
//! There is no main lock. The control word decides who is a worker, and the queue decides which
//! tasks are accepted: a shutdown closes it, so a task is either in before that or refused.

mod add_worker;
mod backlog;
mod execute;
mod free_workers;
mod get_task;
mod internals;
mod reject;
mod remove_on_cancel;
mod run_worker;
mod settings;
mod state;
mod submit_async;
mod terminate;
mod tune;
mod work_queue;

pub use add_worker::Prestart;
pub use internals::PoolInternals;
pub use settings::Growth;
pub(crate) use state::{Options, Pool, Settings};
pub use state::{PoolHandle, RejectedExecutionHandler, RejectionPolicy};
pub use submit_async::SubmitAsync;
