//! Lets a public queue be a thin name for a shared implementation.

use super::BlockingQueue;
use std::fmt;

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
            take_out_of_turn(matches: &dyn Fn(&$item) -> bool) -> Option<$item>;
            remove_if(matches: &mut dyn FnMut(&$item) -> bool) -> Vec<$item>;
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
    (@methods $field:tt; $($name:ident($($argument:ident: $of:ty)?) -> $output:ty;)*) => {$(
        #[inline]
        fn $name(&self $(, $argument: $of)?) -> $output {
            self.$field.$name($($argument)?)
        }
    )*};
}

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
