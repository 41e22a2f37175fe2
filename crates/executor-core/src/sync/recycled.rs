//! A `Box` whose memory comes from the [`recycler`].
#![allow(unsafe_code)]

use super::recycler;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// Invariant: the pointer came from `obtain`, and leads to a live value that nobody else has.
#[derive(Debug)]
pub struct Recycled<T>(NonNull<Padded<T>>, PhantomData<T>);

/// At least one byte, even for a `T` of none.
union Padded<T> {
    _value: ManuallyDrop<T>,
    _byte: u8,
}

// SAFETY: it owns its value, as a `Box` does.
unsafe impl<T: Send> Send for Recycled<T> {}

impl<T> Recycled<T> {
    /// Moves `value` to the heap.
    #[inline]
    pub fn new(value: T) -> Self {
        let memory = recycler::obtain::<Padded<T>>();
        // SAFETY: the memory is ours, and is large enough and aligned for a `T`.
        unsafe { memory.cast().write(value) };
        Self(memory, PhantomData)
    }

    /// Moves the value back.
    #[inline]
    pub fn into_inner(self) -> T {
        // SAFETY: `self` is neither used again nor dropped.
        unsafe { ManuallyDrop::new(self).take() }
    }

    /// # Safety
    ///
    /// This is the last use.
    #[inline]
    unsafe fn take(&mut self) -> T {
        // SAFETY: the invariant holds until here.
        unsafe {
            let value = self.0.cast().read();
            recycler::give_back(self.0);
            value
        }
    }
}

impl<T> Deref for Recycled<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the invariant.
        unsafe { self.0.cast().as_ref() }
    }
}

impl<T> DerefMut for Recycled<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the invariant.
        unsafe { self.0.cast().as_mut() }
    }
}

impl<T> Drop for Recycled<T> {
    fn drop(&mut self) {
        // SAFETY: this is the last use.
        drop(unsafe { self.take() });
    }
}
