//! The queues of an ordinary build.

use super::entry::Source;
use crossbeam_deque::Steal;
use executor_core::sync::TwoLockQueue;

pub(crate) use crossbeam_deque::{Stealer, Worker as Deque};

/// Not crossbeam's, whose consumers yield in a loop until a preempted producer is back.
pub(crate) type Injector<T> = TwoLockQueue<T>;

impl<T> Source<T> for Stealer<T> {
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
        self.is_empty()
    }

    fn len(&self) -> usize {
        self.len()
    }
}

impl<T> Source<T> for Injector<T> {
    #[inline]
    fn take_oldest(&self) -> Option<T> {
        self.pop()
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.is_empty()
    }

    fn len(&self) -> usize {
        self.len()
    }
}
