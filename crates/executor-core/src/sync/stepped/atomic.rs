//! The standard atomics, with each operation reported to the scheduler.
#![allow(missing_docs, reason = "the methods are the standard library's")]

use super::scheduler::{Action, Awaited, address_of, current, perform};
use std::sync::atomic as real;
use std::sync::atomic::Ordering::{self, SeqCst};

macro_rules! atomic {
    ($name:ident, $value:ty, $($update:ident),*) => {
        #[derive(Debug, Default)]
        pub struct $name(real::$name);

        impl $name {
            pub const fn new(value: $value) -> Self {
                Self(real::$name::new(value))
            }

            #[track_caller]
            pub fn load(&self, _: Ordering) -> $value {
                perform(self, || {
                    let value = self.0.load(SeqCst);
                    (value, Action::Read(value as u64))
                })
            }

            #[track_caller]
            pub fn store(&self, value: $value, order: Ordering) {
                self.swap(value, order);
            }

            #[track_caller]
            pub fn compare_exchange(
                &self,
                expected: $value,
                new: $value,
                _: Ordering,
                _: Ordering,
            ) -> Result<$value, $value> {
                perform(self, || match self.0.compare_exchange(expected, new, SeqCst, SeqCst) {
                    Ok(before) => (Ok(before), Action::Write(before as u64, new as u64)),
                    Err(actual) => (Err(actual), Action::FailedSwap(actual as u64)),
                })
            }

            #[track_caller]
            pub fn fetch_update(
                &self,
                _: Ordering,
                _: Ordering,
                mut change: impl FnMut($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                let mut seen = self.load(SeqCst);
                while let Some(next) = change(seen) {
                    match self.compare_exchange(seen, next, SeqCst, SeqCst) {
                        Ok(_) => return Ok(seen),
                        Err(actual) => seen = actual,
                    }
                }
                Err(seen)
            }

            $(#[track_caller]
            pub fn $update(&self, value: $value, _: Ordering) -> $value {
                perform(self, || {
                    let before = self.0.$update(value, SeqCst);
                    (before, Action::Write(before as u64, self.0.load(SeqCst) as u64))
                })
            })*
        }
    };
}

macro_rules! integer {
    ($name:ident, $value:ty) => {
        atomic!(
            $name, $value, swap, fetch_add, fetch_sub, fetch_and, fetch_or, fetch_xor, fetch_max,
            fetch_min
        );
    };
}

integer!(AtomicU32, u32);
integer!(AtomicU64, u64);
integer!(AtomicUsize, usize);
atomic!(AtomicBool, bool, swap, fetch_and, fetch_or);

#[derive(Debug)]
pub struct AtomicPtr<T>(real::AtomicPtr<T>);

impl<T> Default for AtomicPtr<T> {
    fn default() -> Self {
        Self(real::AtomicPtr::default())
    }
}

impl<T> AtomicPtr<T> {
    #[track_caller]
    pub fn load(&self, _: Ordering) -> *mut T {
        perform(self, || {
            let pointer = self.0.load(SeqCst);
            (pointer, Action::Read(pointer.addr() as u64))
        })
    }

    #[track_caller]
    pub fn store(&self, pointer: *mut T, _: Ordering) {
        perform(self, || {
            let before = self.0.swap(pointer, SeqCst);
            (
                (),
                Action::Write(before.addr() as u64, pointer.addr() as u64),
            )
        });
    }

    pub fn get_mut(&mut self) -> &mut *mut T {
        self.0.get_mut()
    }
}

/// Waits until the bit `locked` of `word` is clear.
pub(crate) fn await_change(word: &AtomicU64, locked: u64) {
    while word.0.load(SeqCst) & locked != 0 {
        current().block(address_of(word), Awaited::Lock);
    }
}
