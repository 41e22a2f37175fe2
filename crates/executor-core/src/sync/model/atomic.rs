//! Loom's atomics, with two repairs.
//!
//! Loom skips some interleavings in which one thread loads while another loads and then swaps.
//! So each operation first writes to a twin atomic, which makes all of them conflict.
//!
//! Two threads that spin on one word would yield to each other for ever. So they sleep until the
//! word is written: see [`await_change`].

use super::Bell;
use crate::sync::{Backoff, Ordering};
use loom::sync::atomic as modelled;
use std::sync::{Arc, Mutex};

macro_rules! atomic {
    ($name:ident, $value:ty, $($update:ident),*) => {
        /// The standard atomic of the same name.
        #[derive(Debug, Default)]
        pub struct $name {
            value: modelled::$name,
            twin: modelled::AtomicUsize,
            spinners: Mutex<Vec<Arc<Bell>>>,
        }

        #[allow(missing_docs, reason = "the methods are the standard library's")]
        impl $name {
            pub fn new(value: $value) -> Self {
                Self {
                    value: modelled::$name::new(value),
                    twin: Default::default(),
                    spinners: Default::default(),
                }
            }

            fn read(&self) -> &modelled::$name {
                self.twin.fetch_add(0, Ordering::Relaxed);
                &self.value
            }

            fn write<R>(&self, write: impl FnOnce(&modelled::$name) -> R) -> R {
                let result = write(self.read());
                let spinners = std::mem::take(&mut *self.spinners.lock().unwrap());
                spinners.iter().for_each(|spinner| spinner.ring());
                result
            }

            pub fn load(&self, order: Ordering) -> $value {
                self.read().load(order)
            }

            pub fn store(&self, value: $value, order: Ordering) {
                self.write(|atomic| atomic.store(value, order));
            }

            pub fn compare_exchange(
                &self,
                current: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                self.write(|atomic| atomic.compare_exchange(current, new, success, failure))
            }

            $(pub fn $update(&self, value: $value, order: Ordering) -> $value {
                self.write(|atomic| atomic.$update(value, order))
            })*
        }
    };
}

atomic!(AtomicBool, bool, swap);
atomic!(
    AtomicU32, u32, swap, fetch_add, fetch_sub, fetch_or, fetch_and
);
atomic!(
    AtomicU64, u64, swap, fetch_add, fetch_sub, fetch_or, fetch_and
);
atomic!(AtomicUsize, usize, swap, fetch_add, fetch_sub, fetch_max);

/// Sleeps until `word` is written, if it is busy.
pub fn await_change(word: &AtomicU64, is_busy: fn(u64) -> bool, _: &mut Backoff) {
    // Loom switches threads only before an operation, so no write falls between these two steps.
    if is_busy(word.read().fetch_add(0, Ordering::Relaxed)) {
        let bell = Arc::new(Bell::for_this_thread());
        word.spinners.lock().unwrap().push(Arc::clone(&bell));
        bell.wait(None);
    }
}
