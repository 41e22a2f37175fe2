//! What the compiler must allow and refuse.

use executor_pool::queue::{
    ArrayBlockingQueue, BlockingQueue, DelayQueue, LinkedBlockingDeque, LinkedBlockingQueue,
    OfferError, PriorityBlockingQueue, SynchronousQueue, TakeError,
};
use executor_pool::{Builder, PoolHandle, RejectionPolicy, SubmitAsync, ThreadPoolExecutor};
use static_assertions::{assert_impl_all, assert_not_impl_any, assert_obj_safe};
use std::cell::Cell;
use std::error::Error;
use std::marker::PhantomPinned;
use std::ops::Deref;
use std::rc::Rc;

macro_rules! assert_shared_only_for_send_items {
    ($($queue:ident),*) => {$(
        assert_impl_all!($queue<Cell<u8>>: Send, Sync);
        assert_not_impl_any!($queue<Rc<u8>>: Send, Sync);
    )*};
}

assert_shared_only_for_send_items!(
    ArrayBlockingQueue,
    LinkedBlockingQueue,
    LinkedBlockingDeque,
    SynchronousQueue,
    PriorityBlockingQueue,
    DelayQueue
);

assert_obj_safe!(BlockingQueue<u8>);
assert_impl_all!(ThreadPoolExecutor: Send, Sync);
assert_not_impl_any!(ThreadPoolExecutor: Clone, Deref);
assert_impl_all!(PoolHandle: Send, Sync, Clone, Unpin);
assert_impl_all!(Builder: Send);
assert_impl_all!(RejectionPolicy: Send, Sync, Clone);
assert_impl_all!(SubmitAsync<(Cell<u8>, PhantomPinned)>: Send, Unpin);
assert_impl_all!(OfferError<u8>: Error, Send, Sync);
assert_impl_all!(TakeError: Error, Send, Sync);
