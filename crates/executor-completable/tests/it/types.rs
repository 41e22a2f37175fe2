//! The auto traits, checked by the compiler. Variance is checked by the `compile_fail` examples.

use crate::support::Manual;
use executor_completable::{CompletableFuture, Completer, DelayedExecutor, OnExecutor, StageError};
use static_assertions::{assert_impl_all, assert_not_impl_any};
use std::cell::Cell;
use std::error::Error;
use std::marker::PhantomPinned;
use std::rc::Rc;
use std::sync::MutexGuard;

type OnlySend = Cell<u32>;
type OnlySync = MutexGuard<'static, u32>;

assert_impl_all!(CompletableFuture<OnlySend>: Send, Sync, Clone);
assert_impl_all!(Completer<OnlySend>: Send, Sync);
assert_impl_all!(OnExecutor<OnlySend, Manual>: Send, Sync);

assert_not_impl_any!(CompletableFuture<OnlySync>: Send, Sync, Clone);
assert_not_impl_any!(CompletableFuture<Rc<u32>>: Send, Sync);
assert_not_impl_any!(Completer<OnlySync>: Send, Sync);
assert_not_impl_any!(Completer<u32>: Clone);

assert_impl_all!(CompletableFuture<PhantomPinned>: Unpin, Future);
assert_impl_all!(Completer<PhantomPinned>: Unpin);

assert_impl_all!(StageError: Error, Clone, Send, Sync);
assert_impl_all!(DelayedExecutor<Manual>: Clone, Send, Sync);
