//! A place for an `Arc` that is filled after it has been shared.
#![allow(unsafe_code)]

use super::Ordering::{Acquire, Release};
use super::{Arc, AtomicPtr};
use std::marker::PhantomData;

/// Like `OnceLock<Arc<T>>`, but one word, and filled by a plain store.
///
/// Invariant: the pointer is null, or owns a reference that lasts until this is dropped.
#[derive(Debug)]
pub struct OnceArc<T>(AtomicPtr<T>, PhantomData<Arc<T>>);

impl<T> OnceArc<T> {
    /// An empty place.
    #[inline]
    #[expect(clippy::new_without_default, reason = "nothing would use it")]
    pub fn new() -> Self {
        Self(AtomicPtr::default(), PhantomData)
    }

    /// Meant to be called once. An earlier value would be leaked, so its borrows stay valid.
    #[inline]
    pub fn set(&self, value: Arc<T>) {
        self.0.store(Arc::into_raw(value).cast_mut(), Release);
    }

    /// The value, if it has been set.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: by the invariant, the value outlives this borrow.
        unsafe { self.0.load(Acquire).as_ref() }
    }
}

impl<T> Drop for OnceArc<T> {
    #[inline]
    fn drop(&mut self) {
        let value = *self.0.get_mut();
        if !value.is_null() {
            // SAFETY: the pointer came from `Arc::into_raw`, and its reference is ours.
            drop(unsafe { Arc::from_raw(value) });
        }
    }
}
