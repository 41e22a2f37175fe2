//! The deques of an ordinary build.

use super::entry::Source;
use crossbeam_deque::Steal;

pub(crate) use crossbeam_deque::{Injector, Stealer, Worker as Deque};

macro_rules! source {
    ($($queue:ident),*) => {$(
        impl<T> Source<T> for $queue<T> {
            #[inline]
            fn take_oldest(&self) -> Option<T> {
                loop {
                    match self.steal() {
                        Steal::Success(item) => return Some(item),
                        Steal::Empty => return None,
                        Steal::Retry => std::hint::spin_loop(),
                    }
                }
            }

            #[inline]
            fn is_empty(&self) -> bool {
                $queue::is_empty(self)
            }

            fn len(&self) -> usize {
                $queue::len(self)
            }
        }
    )*};
}

source!(Injector, Stealer);
