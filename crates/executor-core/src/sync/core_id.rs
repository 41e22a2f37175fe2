//! Which core this thread is on.
#![allow(unsafe_code)]

/// The number of the core that runs this thread, on Linux. It can change at any time, so it is
/// only a hint.
#[cfg(not(any(executor_loom, executor_shuttle)))]
#[inline]
pub(crate) fn current_core() -> Option<u32> {
    // A level must play the same way each time.
    #[cfg(target_os = "linux")]
    if !super::MODELLED {
        // SAFETY: the call has no arguments and no preconditions.
        return u32::try_from(unsafe { libc::sched_getcpu() }).ok();
    }
    None
}

#[cfg(any(executor_loom, executor_shuttle))]
pub use modelled::*;

#[cfg(any(executor_loom, executor_shuttle))]
mod modelled {
    use std::cell::Cell;

    crate::per_thread! {
        static CORE: Cell<Option<u32>> = Cell::new(None);
    }

    /// Says which core this thread of a model is on. Until then that is not known.
    pub fn set_core(core: u32) {
        CORE.with(|it| it.set(Some(core)));
    }

    pub(crate) fn current_core() -> Option<u32> {
        CORE.try_with(Cell::get).ok().flatten()
    }
}
