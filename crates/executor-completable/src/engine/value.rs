//! A `Box<dyn Any + Send>` that needs no allocation for values of up to three words.
#![allow(unsafe_code)]

use executor_core::runtime::contain;
use std::any::{TypeId, type_name};
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit, needs_drop};

/// The cell lets the value have interior mutability, which `get` lends out.
type Storage = UnsafeCell<MaybeUninit<[usize; 3]>>;

/// Invariant: `storage` holds a live value of the type that `kind` describes.
pub(crate) struct Value {
    kind: &'static Kind,
    storage: Storage,
    /// The value is `Send`, and nothing more is known of it.
    _value: PhantomData<Box<dyn Send>>,
}

struct Kind {
    /// A function, since Rust 1.85 has no constant `TypeId`.
    id: fn() -> TypeId,
    drop: Option<unsafe fn(*mut ())>,
}

impl Kind {
    const fn of<S: 'static>() -> Self {
        Self {
            id: TypeId::of::<S>,
            drop: match needs_drop::<S>() {
                // SAFETY: the caller gives up a live `S`.
                true => Some(|value| contain(|| unsafe { value.cast::<S>().drop_in_place() })),
                false => None,
            },
        }
    }
}

const fn fits<T>() -> bool {
    size_of::<T>() <= size_of::<Storage>() && align_of::<T>() <= align_of::<Storage>()
}

impl Value {
    #[inline]
    pub(crate) fn new<T: Send + 'static>(value: T) -> Self {
        match fits::<T>() {
            true => Self::holding(value),
            false => Self::holding(Box::new(value)),
        }
    }

    /// Panics unless the value is a `T`.
    #[inline]
    pub(crate) fn take<T: 'static>(self) -> T {
        match fits::<T>() {
            true => self.into_held(),
            false => *self.into_held::<Box<T>>(),
        }
    }

    /// Panics unless the value is a `T`.
    pub(crate) fn get<T: 'static>(&self) -> &T {
        // SAFETY: `held` points to a live value of the type asked for, which `self` owns.
        unsafe {
            match fits::<T>() {
                true => &*self.held::<T>(),
                false => &*self.held::<Box<T>>(),
            }
        }
    }

    #[inline]
    fn holding<S: Send + 'static>(held: S) -> Self {
        assert!(fits::<S>());
        let storage = Storage::new(MaybeUninit::uninit());
        // SAFETY: the storage is large enough and aligned for `S`, as just asserted.
        unsafe { storage.get().cast::<S>().write(held) };
        Self {
            kind: &const { Kind::of::<S>() },
            storage,
            _value: PhantomData,
        }
    }

    #[inline]
    fn held<S: 'static>(&self) -> *const S {
        // The constant usually has one address, which saves the call.
        let is_right = std::ptr::eq(self.kind, &const { Kind::of::<S>() })
            || (self.kind.id)() == TypeId::of::<S>();
        assert!(is_right, "the stage holds no {}", type_name::<S>());
        self.storage.get().cast()
    }

    #[inline]
    fn into_held<S: 'static>(self) -> S {
        let this = ManuallyDrop::new(self);
        // SAFETY: `held` points to a live `S`, and `this` is neither used again nor dropped.
        unsafe { this.held::<S>().read() }
    }
}

/// Never unwinds: a panic in the value's destructor is contained.
impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if let Some(drop) = self.kind.drop {
            // SAFETY: the invariant holds, and this is the last use.
            unsafe { drop(self.storage.get().cast()) }
        }
    }
}
