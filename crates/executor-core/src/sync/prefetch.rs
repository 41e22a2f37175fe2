//! Asking the CPU for memory that will be needed soon.
#![allow(unsafe_code)]

const LINE: usize = 64;

/// Starts to fetch `value` into the cache, without reading it or waiting for it.
///
/// An atomic operation waits for the misses before it, so misses that are each followed by one
/// add up. Asked for early, they overlap. It does nothing except on x86-64.
#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value));
}

/// The same for what lies two cache lines after `value`, for one who is going through an array.
#[inline]
pub fn prefetch_after<T>(value: &T) {
    prefetch_bytes(
        std::ptr::from_ref(value).wrapping_byte_add(2 * LINE).cast(),
        1,
    );
}

/// The same for `length` bytes at any address, valid or not.
#[inline]
pub(crate) fn prefetch_bytes(start: *const (), length: usize) {
    for offset in (0..length).step_by(LINE) {
        let _line = start.cast::<i8>().wrapping_add(offset);
        #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
        // SAFETY: the target has SSE, and a prefetch accesses no memory.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_line, std::arch::x86_64::_MM_HINT_T0);
        }
    }
}
