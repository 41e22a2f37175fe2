//! A closure of up to three words, stored without allocation.
#![expect(unsafe_code)]

use std::mem::MaybeUninit;

type Storage = MaybeUninit<[usize; 3]>;

/// Leaks its closure if it is dropped without being run.
pub struct InlineTask {
    call: unsafe fn(*const Storage),
    storage: Storage,
}

impl InlineTask {
    pub fn new<F: FnOnce() + Send + 'static>(task: F) -> Self {
        const {
            assert!(size_of::<F>() <= size_of::<Storage>());
            assert!(align_of::<F>() <= align_of::<Storage>());
        }
        let mut storage = Storage::uninit();
        // SAFETY: `F` fits, as asserted above.
        unsafe { storage.as_mut_ptr().cast::<F>().write(task) };
        // SAFETY: only `run` calls this, once, with the storage written above.
        let call = |storage: *const Storage| unsafe { storage.cast::<F>().read()() };
        Self { call, storage }
    }

    pub fn run(self) {
        // SAFETY: `call` was made for this storage, and `self` is consumed.
        unsafe { (self.call)(&self.storage) }
    }
}
