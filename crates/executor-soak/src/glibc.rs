//! What glibc's allocator keeps of the memory that has been freed. Other systems do not tell.
#![allow(unsafe_code)]

pub(crate) use platform::{free_bytes, trim};

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod platform {
    /// The free bytes in all arenas. They need not be resident.
    pub(crate) fn free_bytes() -> Option<usize> {
        // SAFETY: it takes nothing, and locks each arena. `mallinfo2` would need glibc 2.33.
        usize::try_from(unsafe { libc::mallinfo() }.fordblks).ok()
    }

    /// Gives the free pages back to the system, and returns whether there were any.
    pub(crate) fn trim() -> bool {
        // SAFETY: it touches only free memory, and locks each arena.
        unsafe { libc::malloc_trim(0) == 1 }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod platform {
    pub(crate) fn free_bytes() -> Option<usize> {
        None
    }

    pub(crate) fn trim() -> bool {
        false
    }
}
