//! Creating a scope, calling its body, and leaving it.
#![allow(unsafe_code)]

use super::borrows::Borrows;
use super::error::ScopeError;
use super::fail_fast::TryScope;
use super::plain::Scope;
use crate::compose::batch::Batch;
use crate::service::executor::Executor;
use crate::sync::{Arc, Mutex};
use std::convert::Infallible;
use std::marker::PhantomData;

pub(crate) fn scope<'env, R>(
    executor: &dyn Executor,
    batch: Batch,
    body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
) -> R {
    enter::<Infallible, _>(executor, batch, |scope| {
        let value = body(scope.as_scope());
        // There is no error to return, and returning normally would claim that the tasks had run.
        if let Err(error) = scope.as_scope().await_tasks() {
            panic!("a scope's tasks could not run: {error}");
        }
        value
    })
}

pub(crate) fn try_scope<'env, R, E: 'env>(
    executor: &dyn Executor,
    batch: Batch,
    body: impl for<'scope> FnOnce(&'scope TryScope<'scope, 'env, E>) -> Result<R, ScopeError<E>>,
) -> Result<R, ScopeError<E>> {
    enter(executor, batch, |scope| scope.finish(body(scope)))
}

/// Calls `body` with a new scope, and returns only when nothing borrows from the caller any more.
fn enter<'env, E: 'env, R>(
    executor: &dyn Executor,
    batch: Batch,
    body: impl for<'scope> FnOnce(&'scope TryScope<'scope, 'env, E>) -> R,
) -> R {
    struct EndBorrows<'a, 'scope>(&'a Borrows<'scope>);

    impl Drop for EndBorrows<'_, '_> {
        fn drop(&mut self) {
            self.0.end();
        }
    }

    // SAFETY: `body` is generic over `'scope`, and `Borrows` is invariant in it. So whatever
    // outlives `'scope` is the scope itself or outlives `'env`, and both last until we return. The
    // guard is never handed out, so it cannot be leaked: it calls `end` however the body ends.
    let borrows = unsafe { Borrows::new(Arc::clone(&batch.group)) };
    let scope = TryScope {
        scope: Scope {
            executor,
            batch,
            borrows,
            _invariant: PhantomData,
        },
        first_failure: Mutex::default(),
    };
    // Declared after the scope, which tasks may borrow, so that it is dropped before it.
    let _end = EndBorrows(&scope.scope.borrows);
    scope.scope.batch.cancel_on_interrupt(|| body(&scope))
}
