//! Any number of tasks that borrow.
#![allow(unsafe_code)]

use crate::broadcast::BroadcastContext;
use crate::error::accepted;
use crate::global::{self, with_current_pool};
use executor_forkjoin::fixed::{self, FixedPool};
use std::ptr;

/// Writes a scope type and its functions. The two kinds differ only in their order and names.
macro_rules! scope_kind {
    (
        $(#[$type_doc:meta])* $Scope:ident, is_fifo: $is_fifo:literal, $spawn:ident;
        $(#[$scope_doc:meta])* $scope:ident;
        $(#[$in_place_doc:meta])* $in_place_scope:ident;
    ) => {
        $(#[$type_doc])*
        #[derive(Debug)]
        #[repr(transparent)]
        pub struct $Scope<'scope>(fixed::Scope<'scope>);

        impl<'scope> $Scope<'scope> {
            /// Queues `body`, which is lent the scope so that it can queue more.
            pub fn $spawn<BODY>(&self, body: BODY)
            where
                BODY: FnOnce(&$Scope<'scope>) + Send + 'scope,
            {
                self.0.spawn(|inner| body(Self::wrap(inner)));
            }

            /// Queues a call of `body` for each of the pool's threads.
            pub fn spawn_broadcast<BODY>(&self, body: BODY)
            where
                BODY: Fn(&$Scope<'scope>, BroadcastContext<'_>) + Send + Sync + 'scope,
            {
                self.0.spawn_broadcast(move |inner, index| {
                    let context = BroadcastContext::new(index, inner.thread_count());
                    body(Self::wrap(inner), context);
                });
            }

            /// Calls `op` on this thread, with a scope whose tasks go to `pool`.
            pub(crate) fn run<R>(pool: FixedPool<'_>, op: impl FnOnce(&Self) -> R) -> R {
                accepted(pool.scope($is_fifo, |inner| op(Self::wrap(inner))))
            }

            fn wrap<'a>(inner: &'a fixed::Scope<'scope>) -> &'a Self {
                // SAFETY: `Self` is a transparent wrapper, and both lifetimes stay the same.
                unsafe { &*ptr::from_ref(inner).cast() }
            }
        }

        $(#[$scope_doc])*
        pub fn $scope<'scope, OP, R>(op: OP) -> R
        where
            OP: FnOnce(&$Scope<'scope>) -> R + Send,
            R: Send,
        {
            match fixed::is_worker() {
                true => $in_place_scope(op),
                false => global::install(|| $in_place_scope(op)),
            }
        }

        $(#[$in_place_doc])*
        pub fn $in_place_scope<'scope, OP, R>(op: OP) -> R
        where
            OP: FnOnce(&$Scope<'scope>) -> R,
        {
            with_current_pool(|pool| $Scope::run(pool, op))
        }
    };
}

scope_kind! {
    /// Queues tasks that may borrow for `'scope`. A thread runs its own newest first.
    Scope, is_fifo: false, spawn;

    /// Runs `op` in the pool, and returns when every task that was spawned into its scope has ended.
    ///
    /// Meanwhile the caller runs only those tasks and their parts, so it may hold a lock.
    ///
    /// ```
    /// let mut rows = [[3, 1, 2], [9, 8, 7]];
    /// rayon_core::scope(|scope| {
    ///     for row in &mut rows {
    ///         scope.spawn(|_| row.sort());
    ///     }
    /// });
    /// assert_eq!(rows, [[1, 2, 3], [7, 8, 9]]);
    /// ```
    ///
    /// A task cannot borrow what ends before the scope does:
    ///
    /// ```compile_fail,E0373
    /// rayon_core::scope(|scope| {
    ///     let short_lived = 1;
    ///     scope.spawn(|_| println!("{short_lived}"));
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// Every task runs even if `op` or another task panics. The first panic then resumes here.
    scope;

    /// Like [`scope()`], but `op` runs on the calling thread, in or outside the pool.
    in_place_scope;
}

scope_kind! {
    /// Queues tasks that may borrow for `'scope`. A thread runs its own oldest first.
    ScopeFifo, is_fifo: true, spawn_fifo;

    /// Like [`scope()`], but the tasks that one thread spawns start oldest first.
    scope_fifo;

    /// Like [`scope_fifo`], but `op` runs on the calling thread, in or outside the pool.
    in_place_scope_fifo;
}
