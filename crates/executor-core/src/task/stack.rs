//! Continuing on a fresh stack, on the same thread.
//!
//! The thread stays the same, so its thread-locals and the locks that it holds do too.

pub(super) use platform::{on_fresh_stack, thread_stack_size};

/// Where the stack pointer is. Stacks grow downwards on all targets that can switch.
///
/// It reads the register, because under AddressSanitizer a local's address is not on the stack.
#[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn pointer() -> usize {
    let address;
    // SAFETY: it only copies a register.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {:r}, rsp", out(reg) address, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mov {:x}, sp", out(reg) address, options(nomem, nostack, preserves_flags));
    }
    address
}

#[cfg(not(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))))]
#[inline(always)]
pub(super) fn pointer() -> usize {
    let local = std::mem::MaybeUninit::<u8>::uninit();
    local.as_ptr().addr()
}

/// The targets that `corosensei` supports. `Cargo.toml` has the same list.
#[cfg(any(
    all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
    all(target_os = "linux", any(target_arch = "x86", target_arch = "riscv64")),
    all(windows, target_arch = "x86_64"),
))]
mod platform {
    #![allow(unsafe_code)]

    use corosensei::stack::DefaultStack;
    use std::cell::Cell;

    thread_local! {
        /// The last stack that was used, so that calls at a stack's end do not each map a new one.
        /// It is not in the thread's context, because it has a destructor.
        static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    }

    /// Runs `body` on a stack of `size` bytes, or hands it back if there is none to be had.
    /// All calls on one thread must give the same size.
    pub(in crate::task) fn on_fresh_stack<R, F: FnOnce() -> R>(
        size: impl FnOnce() -> usize,
        body: F,
    ) -> Result<R, F> {
        let spare = SPARE.try_with(Cell::take).ok().flatten();
        let Some(mut stack) = spare.or_else(|| DefaultStack::new(size()).ok()) else {
            return Err(body);
        };
        let result = corosensei::on_stack(&mut stack, body);
        _ = SPARE.try_with(|spare| spare.set(Some(stack)));
        Ok(result)
    }

    /// The size of the calling thread's own stack, if the system tells.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    pub(in crate::task) fn thread_stack_size() -> Option<usize> {
        let (mut attributes, mut size) = (std::mem::MaybeUninit::uninit(), 0);
        // SAFETY: the attributes are read and destroyed only once the first call has filled them.
        unsafe {
            if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
                libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut size);
                libc::pthread_attr_destroy(attributes.as_mut_ptr());
            }
        }
        (size != 0).then_some(size)
    }

    #[cfg(target_vendor = "apple")]
    pub(in crate::task) fn thread_stack_size() -> Option<usize> {
        // SAFETY: the calling thread is alive.
        Some(unsafe { libc::pthread_get_stacksize_np(libc::pthread_self()) })
    }

    #[cfg(windows)]
    pub(in crate::task) fn thread_stack_size() -> Option<usize> {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentThreadStackLimits(low: &mut usize, high: &mut usize);
        }
        // Asked once, before the first move: on a fresh stack, Windows reports that one's limits.
        thread_local! {
            static SIZE: usize = {
                let (mut low, mut high) = (0, 0);
                GetCurrentThreadStackLimits(&mut low, &mut high);
                high - low
            };
        }
        Some(SIZE.with(|size| *size))
    }

    #[cfg(not(any(
        target_os = "linux",
        target_os = "android",
        target_vendor = "apple",
        windows
    )))]
    pub(in crate::task) fn thread_stack_size() -> Option<usize> {
        None
    }
}

#[cfg(not(any(
    all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
    all(target_os = "linux", any(target_arch = "x86", target_arch = "riscv64")),
    all(windows, target_arch = "x86_64"),
)))]
mod platform {
    #[cfg(feature = "fibers")]
    compile_error!("the feature `fibers` needs to switch stacks, which this target cannot do");

    pub(in crate::task) fn on_fresh_stack<R, F: FnOnce() -> R>(
        _size: impl FnOnce() -> usize,
        body: F,
    ) -> Result<R, F> {
        Err(body)
    }

    pub(in crate::task) fn thread_stack_size() -> Option<usize> {
        None
    }
}
