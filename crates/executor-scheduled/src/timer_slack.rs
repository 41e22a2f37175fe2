//! Linux's *timer slack*: how late the kernel may end a thread's sleep.
#![allow(unsafe_code)]

/// Linux lets a timed sleep run 50 µs over, so that it can serve several with one interrupt.
/// That would be half of a timer's lateness, so the calling thread asks for 10.
#[cfg(all(target_os = "linux", not(miri)))]
pub(crate) fn tighten() {
    use std::cell::Cell;
    use std::ffi::{c_int, c_ulong};

    const PR_SET_TIMERSLACK: c_int = 29;
    const SLACK_NANOS: c_ulong = 10_000;
    const UNUSED: c_ulong = 0;

    unsafe extern "C" {
        fn prctl(option: c_int, ...) -> c_int;
    }

    executor_core::per_thread! {
        static IS_TIGHT: Cell<bool> = Cell::new(false);
    }

    if !IS_TIGHT.with(|is_tight| is_tight.replace(true)) {
        // SAFETY: this option takes a number, and touches no memory. If it fails, nothing changes.
        unsafe { prctl(PR_SET_TIMERSLACK, SLACK_NANOS, UNUSED, UNUSED, UNUSED) };
    }
}

#[cfg(not(all(target_os = "linux", not(miri))))]
pub(crate) fn tighten() {}
