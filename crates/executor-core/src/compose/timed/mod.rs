//! Handing tasks from a timer to an executor, without ever holding up the timer's thread.

mod backlog;
mod gated;
mod queued;
mod rate_limit;
mod rate_limiter;
mod refusal;

pub use backlog::Backlog;
pub use rate_limit::{RateLimit, RateLimitedExecutor};
pub use refusal::{drop_refused, take_refusal};
