//! Loom's own atomics treat `SeqCst` as `AcqRel`, and would fail correct answers. These are plain
//! values, with a switch before each use.

use std::fmt::Debug;
use std::sync::Mutex;

use crate::execution::{Object, Switch};

/// A value that threads read and change without a lock.
pub struct Atomic<T> {
    object: Object,
    switch: Switch,
    value: Mutex<T>,
}

impl<T: Copy + Eq + Debug> Atomic<T> {
    /// Creates one with this value.
    #[track_caller]
    pub fn new(value: T) -> Self {
        Self {
            object: Object::new("atomic"),
            switch: Switch::default(),
            value: Mutex::new(value),
        }
    }

    /// Reads the value.
    #[track_caller]
    pub fn load(&self) -> T {
        let value = self.replace(|it| it);
        self.object.log(format!("reads {} from {{}}", show(value)));
        value
    }

    /// Writes the value.
    #[track_caller]
    pub fn store(&self, value: T) {
        self.replace(|_| value);
        self.object.log(format!("writes {} to {{}}", show(value)));
    }

    /// Writes the value, and returns the one before.
    #[track_caller]
    pub fn swap(&self, value: T) -> T {
        self.change(|_| value)
    }

    /// Writes `new` if the value is `current`. Either way, returns the value that it found.
    #[track_caller]
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        let found = self.replace(|it| if it == current { new } else { it });
        let (from, to) = (show(current), show(new));
        if found == current {
            self.object.log(format!("swaps {{}} from {from} to {to}"));
            Ok(found)
        } else {
            let text = format!("fails to swap {{}} from {from}: it is {}", show(found));
            self.object.log(text);
            Err(found)
        }
    }

    /// Repeats `compare_exchange` with what `decide` makes of the value, until it succeeds or that is `None`.
    #[track_caller]
    pub fn fetch_update(&self, mut decide: impl FnMut(T) -> Option<T>) -> Result<T, T> {
        let mut current = self.load();
        while let Some(new) = decide(current) {
            match self.compare_exchange(current, new) {
                Ok(old) => return Ok(old),
                Err(found) => current = found,
            }
        }
        Err(current)
    }

    #[track_caller]
    fn change(&self, change: impl Fn(T) -> T) -> T {
        let old = self.replace(&change);
        let (from, to) = (show(old), show(change(old)));
        self.object.log(format!("changes {{}} from {from} to {to}"));
        old
    }

    fn replace(&self, change: impl FnOnce(T) -> T) -> T {
        self.switch.pass();
        let mut value = self.value.lock().unwrap();
        let old = *value;
        *value = change(old);
        old
    }
}

impl<T: Copy + Eq + Debug + Default> Default for Atomic<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// A long number is likely to be several fields, which hexadecimal keeps apart.
fn show(value: impl Debug) -> String {
    match format!("{value:?}") {
        short if short.len() <= 5 => short,
        _ => format!("{value:#x?}"),
    }
}

/// An atomic `bool`.
pub type AtomicBool = Atomic<bool>;

macro_rules! integers {
    ($($name:ident: $integer:ty),+) => {$(
        #[doc = concat!("An atomic `", stringify!($integer), "`.")]
        pub type $name = Atomic<$integer>;

        impl $name {
            /// Adds, wrapping round, and returns the value before.
            #[track_caller]
            pub fn fetch_add(&self, amount: $integer) -> $integer {
                self.change(|it| it.wrapping_add(amount))
            }

            /// Subtracts, wrapping round, and returns the value before.
            #[track_caller]
            pub fn fetch_sub(&self, amount: $integer) -> $integer {
                self.change(|it| it.wrapping_sub(amount))
            }

            /// Sets these bits, and returns the value before.
            #[track_caller]
            pub fn fetch_or(&self, bits: $integer) -> $integer {
                self.change(|it| it | bits)
            }
        }
    )+};
}

integers!(AtomicU8: u8, AtomicU32: u32, AtomicU64: u64, AtomicUsize: usize, AtomicIsize: isize);
