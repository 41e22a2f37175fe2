//! Loom's atomics, with three repairs and one more bound.
//!
//! - Loom skips some interleavings in which one thread loads while another loads and then swaps.
//!   So each load first writes to a twin atomic, which makes loads conflict as writes do.
//! - Loom does not order a store after another thread's update that came first, so the store can
//!   be lost. So a store is a swap.
//! - Two threads that spin on one word would yield to each other for ever. So they sleep until the
//!   word is written: see [`await_change`].
//! - Loom tries every stale value at every load, which multiplies the executions by far more than
//!   preemptions do. So an execution gets a few stale loads, and after those it sees the latest.

use crate::sync::Ordering;
use loom::sync::atomic as modelled;
use std::cell::Cell;
use std::ptr;
use std::sync::{Arc, Mutex};

// All threads of a model run on one real thread, so this belongs to the whole execution.
thread_local! {
    /// None in a user's own `loom::model`, which is about their atomics and not ours.
    static STALE_LOADS_LEFT: Cell<usize> = const { Cell::new(0) };
}

/// Starts an execution in which `stale_loads` loads may return a value that has been overwritten.
pub(super) fn restart(stale_loads: usize) {
    STALE_LOADS_LEFT.set(stale_loads);
}

/// A thread that sleeps until a word is written.
#[derive(Debug, Default)]
struct Spinner {
    is_woken: loom::sync::Mutex<bool>,
    changed: loom::sync::Condvar,
}

impl Spinner {
    fn sleep(&self) {
        let mut is_woken = self.is_woken.lock().unwrap();
        while !*is_woken {
            is_woken = self.changed.wait(is_woken).unwrap();
        }
    }

    fn wake(&self) {
        *self.is_woken.lock().unwrap() = true;
        self.changed.notify_one();
    }
}

macro_rules! atomic {
    ($name:ident, $value:ty, $($update:ident => $result:expr),*) => {
        /// The standard atomic of the same name.
        #[derive(Debug, Default)]
        pub struct $name {
            value: modelled::$name,
            twin: modelled::AtomicUsize,
            // Loom switches threads only before an operation, so these two change along with it.
            latest: Mutex<$value>,
            spinners: Mutex<Vec<Arc<Spinner>>>,
        }

        #[allow(missing_docs, reason = "the methods are the standard library's")]
        impl $name {
            pub fn new(value: $value) -> Self {
                Self {
                    value: modelled::$name::new(value),
                    twin: Default::default(),
                    latest: Mutex::new(value),
                    spinners: Default::default(),
                }
            }

            /// A swap that changes nothing, since a swap is never stale.
            fn load_latest(&self, order: Ordering) -> $value {
                let any = <$value>::default();
                let (Ok(value) | Err(value)) = self.value.compare_exchange(any, any, order, order);
                value
            }

            fn wrote(&self, value: $value) {
                *self.latest.lock().unwrap() = value;
                let spinners = std::mem::take(&mut *self.spinners.lock().unwrap());
                spinners.iter().for_each(|spinner| spinner.wake());
            }

            pub fn load(&self, order: Ordering) -> $value {
                if STALE_LOADS_LEFT.get() == 0 {
                    return self.load_latest(order);
                }
                self.twin.fetch_add(0, Ordering::Relaxed);
                let value = self.value.load(order);
                let is_stale = value != *self.latest.lock().unwrap();
                STALE_LOADS_LEFT.set(STALE_LOADS_LEFT.get().saturating_sub(is_stale.into()));
                value
            }

            pub fn store(&self, value: $value, order: Ordering) {
                self.swap(value, order);
            }

            pub fn swap(&self, value: $value, order: Ordering) -> $value {
                let before = self.value.swap(value, order);
                self.wrote(value);
                before
            }

            pub fn compare_exchange(
                &self,
                current: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                (self.value.compare_exchange(current, new, success, failure))
                    .inspect(|_| self.wrote(new))
            }

            pub fn fetch_update(
                &self,
                success: Ordering,
                failure: Ordering,
                mut change: impl FnMut($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                let mut seen = self.load(failure);
                while let Some(new) = change(seen) {
                    match self.compare_exchange(seen, new, success, failure) {
                        Ok(before) => return Ok(before),
                        Err(actual) => seen = actual,
                    }
                }
                Err(seen)
            }

            $(pub fn $update(&self, value: $value, order: Ordering) -> $value {
                let before = self.value.$update(value, order);
                self.wrote($result(before, value));
                before
            })*
        }
    };
}

macro_rules! atomic_integers {
    ($($name:ident: $value:ty),*) => {$(
        atomic!(
            $name,
            $value,
            fetch_add => <$value>::wrapping_add,
            fetch_sub => <$value>::wrapping_sub,
            fetch_or => std::ops::BitOr::bitor,
            fetch_and => std::ops::BitAnd::bitand,
            fetch_max => Ord::max
        );
    )*};
}

atomic!(AtomicBool, bool,);
atomic_integers!(AtomicU32: u32, AtomicU64: u64, AtomicUsize: usize);

/// The standard atomic of the same name.
#[derive(Debug)]
pub struct AtomicPtr<T>(AtomicUsize, std::sync::atomic::AtomicPtr<T>);

impl<T> Default for AtomicPtr<T> {
    fn default() -> Self {
        Self(Default::default(), Default::default())
    }
}

#[allow(missing_docs, reason = "the methods are the standard library's")]
impl<T> AtomicPtr<T> {
    pub fn load(&self, order: Ordering) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0.load(order))
    }

    pub fn store(&self, pointer: *mut T, order: Ordering) {
        self.0.store(pointer.expose_provenance(), order);
        self.1.store(pointer, Ordering::Relaxed);
    }

    /// Only for reading: loom does not see a write through it.
    pub fn get_mut(&mut self) -> &mut *mut T {
        self.1.get_mut()
    }
}

/// Sleeps until `word` is written, if its bit `locked` is set.
pub(crate) fn await_change(word: &AtomicU64, locked: u64) {
    // Loom switches threads only before an operation, so no write falls between these two steps.
    if word.load_latest(Ordering::Relaxed) & locked != 0 {
        let spinner = Arc::<Spinner>::default();
        word.spinners.lock().unwrap().push(Arc::clone(&spinner));
        spinner.sleep();
    }
}
