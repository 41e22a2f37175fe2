//! An `Arc` whose memory comes from the [`recycler`].
#![allow(unsafe_code)]

use super::Ordering::{AcqRel, Acquire, Relaxed};
use super::recycler;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;

/// It has no weak references. The checker trusts it, as it does `Arc`. If the value's destructor
/// panics, its memory is leaked.
///
/// Invariant: the pointer came from `obtain`, leads to a live value, and is one of its `owners`.
#[derive(Debug)]
pub struct RecycledArc<T>(NonNull<Counted<T>>, PhantomData<Counted<T>>);

struct Counted<T> {
    owners: AtomicUsize,
    value: T,
}

// SAFETY: as with an `Arc`, any thread that has one may borrow the value, and may drop it.
unsafe impl<T: Send + Sync> Send for RecycledArc<T> {}
// SAFETY: as above, since a borrowed one can be cloned.
unsafe impl<T: Send + Sync> Sync for RecycledArc<T> {}

impl<T> RecycledArc<T> {
    /// Moves `value` to the heap, and gives it `N` owners without an atomic write.
    #[inline]
    pub fn share<const N: usize>(value: T) -> [Self; N] {
        const { assert!(N > 0) };
        let memory = recycler::obtain::<Counted<T>>();
        // SAFETY: the memory is ours, and both fields are written.
        unsafe {
            (&raw mut (*memory.as_ptr()).owners).write(AtomicUsize::new(N));
            (&raw mut (*memory.as_ptr()).value).write(value);
        }
        std::array::from_fn(|_| Self(memory, PhantomData))
    }

    /// The value's address, which tells it from all others while it lives.
    #[inline]
    pub fn as_ptr(this: &Self) -> *const T {
        &raw const **this
    }

    #[inline]
    fn counted(&self) -> &Counted<T> {
        // SAFETY: the invariant.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Deref for RecycledArc<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.counted().value
    }
}

impl<T> Clone for RecycledArc<T> {
    #[inline]
    fn clone(&self) -> Self {
        // An overflow would free the value early, and the upper half is the margin.
        if self.counted().owners.fetch_add(1, Relaxed) > usize::MAX / 2 {
            std::process::abort();
        }
        Self(self.0, PhantomData)
    }
}

impl<T> Drop for RecycledArc<T> {
    #[inline]
    fn drop(&mut self) {
        let owners = &self.counted().owners;
        // Nobody can copy the only owner, so it need not write.
        if owners.load(Acquire) == 1 || owners.fetch_sub(1, AcqRel) == 1 {
            // SAFETY: we were the last owner, and have seen all that the others did.
            unsafe {
                self.0.drop_in_place();
                recycler::give_back(self.0);
            }
        }
    }
}

#[cfg(all(test, not(executor_loom)))]
mod tests {
    use super::RecycledArc;
    use std::sync::Arc;
    use std::thread;

    #[test]
    fn the_last_owner_on_any_thread_drops_the_value_once() {
        let witness = Arc::new(());
        for _ in 0..100 {
            let [first, second] = RecycledArc::share(Arc::clone(&witness));
            let third = second.clone();
            drop(first);
            assert_eq!(Arc::strong_count(&third), 2);
            let elsewhere = thread::spawn(move || drop(second));
            drop(third);
            elsewhere.join().unwrap();
            assert_eq!(Arc::strong_count(&witness), 1);
        }
    }
}
