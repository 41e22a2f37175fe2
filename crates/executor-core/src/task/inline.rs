//! A `Box<dyn Runnable>` that needs no allocation for values of up to four words.
//!
//! A box that is freed on another thread than the one that made it costs more than everything
//! else that a pool does for a task.
#![allow(unsafe_code)]

use super::info::RunOutcome;
use super::raw::RawTask;
use super::runnable::Runnable;
use crate::error::contain;
use crate::sync::Recycled;
use std::marker::PhantomData;
use std::mem::{self, MaybeUninit};

/// The cell lets the value have interior mutability, which `raw(&self)` could use.
type Storage = std::cell::UnsafeCell<MaybeUninit<[u64; 4]>>;

/// Invariant: `storage` holds a live value of the type that `vtable` was made for.
pub(super) struct Inline {
    vtable: &'static VTable,
    storage: Storage,
    /// The value is `Send`, and nothing more is known of it.
    _value: PhantomData<Box<dyn Send>>,
}

struct VTable {
    run: unsafe fn(*mut (), Option<&str>, Option<&RawTask>) -> RunOutcome,
    drop: unsafe fn(*mut ()),
    /// Absent for plain closures, which saves them a call on the way into a queue.
    raw: Option<unsafe fn(*const ()) -> Option<*const RawTask>>,
}

impl VTable {
    /// Each function requires a pointer to a live `R`; `run` and `drop` end its life.
    const fn of<R: Runnable>() -> Self {
        Self {
            // SAFETY: the caller gives up a live `R`.
            run: |value, name, flag| unsafe { value.cast::<R>().read() }.run_with_flag(name, flag),
            // SAFETY: as above.
            drop: |value| contain(|| unsafe { value.cast::<R>().drop_in_place() }),
            raw: match R::MAY_HAVE_RAW {
                true => Some(|value| {
                    // SAFETY: the caller lends a live `R`.
                    let value = unsafe { &*value.cast::<R>() };
                    value.raw().map(std::ptr::from_ref)
                }),
                false => None,
            },
        }
    }
}

/// What is left of a value that has run.
struct Spent;

impl Runnable for Spent {
    fn run(self, _: Option<&str>) -> RunOutcome {
        RunOutcome::Skipped
    }

    fn raw(&self) -> Option<&RawTask> {
        None
    }
}

const fn fits<R>() -> bool {
    size_of::<R>() <= size_of::<Storage>() && align_of::<R>() <= align_of::<Storage>()
}

impl Inline {
    #[inline]
    pub(super) fn new<R: Runnable>(value: R) -> Self {
        if fits::<R>() {
            Self::holding(value)
        } else {
            Self::holding(Recycled::new(value))
        }
    }

    #[inline]
    fn holding<R: Runnable>(value: R) -> Self {
        assert!(fits::<R>());
        let storage = Storage::new(MaybeUninit::uninit());
        // SAFETY: the storage is large enough and aligned for `R`, as just asserted.
        unsafe { storage.get().cast::<R>().write(value) };
        Self {
            vtable: &const { VTable::of::<R>() },
            storage,
            _value: PhantomData,
        }
    }

    /// Moves the value out, and leaves one that does nothing.
    pub(super) fn take(&mut self) -> Self {
        mem::replace(self, Self::holding(Spent))
    }

    /// Runs the value and leaves [`Spent`] in its place. Taking `self` instead would copy it, and
    /// reading a value that has just been written in narrower pieces stalls the CPU.
    #[inline]
    pub(super) fn run(&mut self, name: Option<&str>, flag: Option<&RawTask>) -> RunOutcome {
        let vtable = mem::replace(&mut self.vtable, &const { VTable::of::<Spent>() });
        // SAFETY: the value is live and is given up here. Any storage holds a `Spent`.
        unsafe { (vtable.run)(self.storage.get().cast(), name, flag) }
    }

    #[inline]
    pub(super) fn may_have_raw(&self) -> bool {
        self.vtable.raw.is_some()
    }

    #[inline]
    pub(super) fn raw(&self) -> Option<&RawTask> {
        // SAFETY: the invariant holds. The reference is borrowed from the value, so from `self`.
        unsafe { (self.vtable.raw?)(self.storage.get().cast()).map(|raw| &*raw) }
    }
}

impl Drop for Inline {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the invariant holds, and this is the last use.
        unsafe { (self.vtable.drop)(self.storage.get().cast()) }
    }
}
