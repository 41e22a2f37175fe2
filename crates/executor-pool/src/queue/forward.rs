//! Queues that pass their calls on: `Arc`, `Box`, and the public names of shared implementations.

use super::{BlockingQueue, Counts, Lookup, OfferError, Signals, TakeError};
use executor_core::ConfigError;
use executor_core::runtime::Wait;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// Implements `BlockingQueue` and `Debug` for a newtype by passing every call to its field.
///
/// The `@storage` form gives only the methods that neither add nor wait.
#[macro_export]
#[doc(hidden)]
macro_rules! forward_queue {
    (impl[T: Send] BlockingQueue<T> for $queue:ident<T>) => {
        impl<T: Send> $crate::queue::BlockingQueue<T> for $queue<T> {
            $crate::forward_queue!(@storage T, 0);
            $crate::forward_queue! { @methods 0;
                offer(item: T) -> Result<(), $crate::queue::OfferError<T>>;
                offer_from(place: &mut Option<T>) -> ();
                poll_into(place: &mut Option<T>, look_ahead: Option<fn(&T)>) -> ();
            }
        }

        impl<T: Send> ::std::fmt::Debug for $queue<T> {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                $crate::queue::forward::describe(stringify!($queue), self, f)
            }
        }
    };
    (@storage $item:ty, $field:tt) => {
        $crate::forward_queue! { @methods $field;
            poll() -> Option<$item>;
            remove_if(matches: &mut dyn FnMut(&$item) -> bool) -> Vec<$item>;
            remove_by_lookup(lookup: $crate::queue::Lookup<'_, $item>) -> Option<$item>;
            inspect_oldest(look: &mut dyn FnMut(&$item)) -> ();
            contains_by_lookup(lookup: $crate::queue::Lookup<'_, $item>) -> bool;
            rough_counts() -> $crate::queue::Counts;
            assured_capacity() -> usize;
            len() -> usize;
            is_empty() -> bool;
            is_full() -> bool;
            accepted() -> u64;
            capacity() -> usize;
            set_capacity(capacity: usize) -> Result<(), $crate::ConfigError>;
            close() -> ();
            is_closed() -> bool;
            signals() -> &$crate::queue::Signals;
        }
    };
    (@methods $field:tt; $($name:ident($($argument:ident: $of:ty),*) -> $output:ty;)*) => {$(
        #[inline]
        fn $name(&self $(, $argument: $of)*) -> $output {
            self.$field.$name($($argument),*)
        }
    )*};
}

macro_rules! forward_to_target {
    ($($name:ident($($argument:ident: $of:ty),*) -> $output:ty;)*) => {$(
        #[inline]
        fn $name(&self $(, $argument: $of)*) -> $output {
            (**self).$name($($argument),*)
        }
    )*};
}

macro_rules! queue_behind_pointer {
    ($pointer:ident $(, $($more:tt)*)?) => {
        impl<T, Q: BlockingQueue<T> + ?Sized> BlockingQueue<T> for $pointer<Q> {
            forward_to_target! {
                offer(item: T) -> Result<(), OfferError<T>>;
                poll() -> Option<T>;
                remove_if(matches: &mut dyn FnMut(&T) -> bool) -> Vec<T>;
                len() -> usize;
                accepted() -> u64;
                capacity() -> usize;
                set_capacity(capacity: usize) -> Result<(), ConfigError>;
                close() -> ();
                is_closed() -> bool;
                signals() -> &Signals;
                is_empty() -> bool;
                is_full() -> bool;
                remaining_capacity() -> usize;
                drain() -> Vec<T>;
                put(item: T) -> Result<(), OfferError<T>>;
                offer_timeout(item: T, timeout: Duration) -> Result<(), OfferError<T>>;
                take() -> Result<T, TakeError>;
                poll_timeout(timeout: Duration) -> Result<T, TakeError>;
                offer_from(place: &mut Option<T>) -> ();
                poll_into(place: &mut Option<T>, look_ahead: Option<fn(&T)>) -> ();
                remove_by_lookup(lookup: Lookup<'_, T>) -> Option<T>;
                inspect_oldest(look: &mut dyn FnMut(&T)) -> ();
                contains_by_lookup(lookup: Lookup<'_, T>) -> bool;
                rough_counts() -> Counts;
                take_within(wait: &mut Wait<'_>) -> Result<T, TakeError>;
                owed() -> u64;
                alarm_for(task: &executor_core::runtime::RawTask) -> Option<executor_core::runtime::Moment>;
                $($($more)*)?
            }
        }
    };
}

queue_behind_pointer!(Arc);
queue_behind_pointer!(Box, assured_capacity() -> usize;);

pub(super) fn describe<T>(
    name: &str,
    queue: &impl BlockingQueue<T>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    f.debug_struct(name)
        .field("len", &queue.len())
        .field("capacity", &queue.capacity())
        .field("closed", &queue.is_closed())
        .finish()
}
