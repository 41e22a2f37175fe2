//! Calls into `tracing`, whose subscriber is user code and may panic.
//!
//! In a program that has set no subscriber, `tracing` passes the events on to the `log` crate.

use super::panic::{Panic, defuse};
use crate::context;
use std::panic::{AssertUnwindSafe, catch_unwind};
use tracing::Span;

/// Logs an event: `log_event!(warn, ..)` is `tracing::warn!(..)`, except that it never unwinds.
///
/// A subscriber's panic is reported as a hook's is, so do not log under a lock.
#[macro_export]
#[doc(hidden)]
macro_rules! __executor_log_event {
    ($level:ident, $($event:tt)+) => {{
        $crate::runtime::contain_subscriber(|| ::tracing::$level!($($event)+));
    }};
}
pub use __executor_log_event as log_event;

/// Runs code that calls the subscriber. Returns `None` if that panics.
#[inline]
pub fn contain_subscriber<R>(call: impl FnOnce() -> R) -> Option<R> {
    let report = |payload| {
        // An `on_panic` hook may do something that logs, and the subscriber may panic every time.
        if context::get(|it| &it.is_reporting_subscriber) {
            return drop(defuse(payload));
        }
        let _reporting = context::replace(|it| &it.is_reporting_subscriber, true);
        drop(Panic::caught(payload, None));
    };
    catch_unwind(AssertUnwindSafe(call)).map_err(report).ok()
}

/// A span whose every use, its drop included, contains the subscriber's panic.
#[derive(Debug)]
pub struct ContainedSpan(Span);

impl ContainedSpan {
    /// Wraps `span`.
    pub fn new(span: Span) -> Self {
        Self(span)
    }

    /// The calling thread's span, if it is in one.
    pub fn current() -> Option<Self> {
        let span = contain_subscriber(Span::current)?;
        (!span.is_none()).then(|| Self(span))
    }

    /// A clone of the span, or no span if the subscriber panics.
    pub fn span(&self) -> Span {
        contain_subscriber(|| self.0.clone()).unwrap_or_else(Span::none)
    }

    /// Runs `body`, which must not unwind, inside the span.
    pub fn in_scope<R>(&self, body: impl FnOnce() -> R) -> R {
        let entered = contain_subscriber(|| self.0.enter());
        let result = body();
        contain_subscriber(|| drop(entered));
        result
    }
}

impl Clone for ContainedSpan {
    fn clone(&self) -> Self {
        Self(self.span())
    }
}

impl Drop for ContainedSpan {
    fn drop(&mut self) {
        contain_subscriber(|| drop(std::mem::replace(&mut self.0, Span::none())));
    }
}
