//! Keeping a waker, whose functions are user code and may panic.

use super::panic::contain;
use std::task::Waker;

/// A waker whose every use, its drop included, contains its panic.
#[derive(Debug)]
pub struct ContainedWaker(Option<Waker>);

impl ContainedWaker {
    /// Wraps `waker`.
    #[inline]
    pub fn new(waker: Waker) -> Self {
        Self(Some(waker))
    }

    /// Wraps a clone of `waker`. If cloning panics, the result wakes nobody, so `waker` is woken
    /// now: its future is polled again, and can try again.
    pub fn cloned(waker: &Waker) -> Self {
        let mut clone = None;
        contain(|| clone = Some(waker.clone()));
        if clone.is_none() {
            contain(|| waker.wake_by_ref());
        }
        Self(clone)
    }

    /// As [`Waker::wake`].
    #[inline]
    pub fn wake(mut self) {
        contain(|| self.0.take().into_iter().for_each(Waker::wake));
    }

    /// As [`Waker::wake_by_ref`].
    #[inline]
    pub fn wake_by_ref(&self) {
        contain(|| self.0.iter().for_each(Waker::wake_by_ref));
    }

    /// Whether this is a clone of `other`. Unlike [`Waker::will_wake`] it ignores the vtable,
    /// whose address may differ between clones.
    pub(crate) fn is_clone_of(&self, other: &Waker) -> bool {
        (self.0.as_ref()).is_some_and(|own| own.data() == other.data())
    }
}

impl From<Waker> for ContainedWaker {
    #[inline]
    fn from(waker: Waker) -> Self {
        Self::new(waker)
    }
}

impl Drop for ContainedWaker {
    #[inline]
    fn drop(&mut self) {
        contain(|| drop(self.0.take()));
    }
}
