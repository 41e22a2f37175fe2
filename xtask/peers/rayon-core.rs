//! Takes the place of rayon-core's library, so that its test modules find the stand-in.

pub use rayon_core::*;

mod compile_fail;
#[cfg(test)]
mod test;

#[cfg(test)]
mod broadcast {
    mod test;
}

#[cfg(test)]
mod join {
    use crate::unwind;
    use rayon_core::{join, join_context};
    mod test;
}

#[cfg(test)]
mod scope {
    mod test;
}

#[cfg(test)]
mod spawn {
    use rayon_core::{spawn, spawn_fifo};
    mod test;
}

#[cfg(test)]
mod thread_pool {
    mod test;
}

// Two private helpers that the tests use, in public terms.

mod unwind {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    pub fn halt_unwinding<R>(f: impl FnOnce() -> R) -> std::thread::Result<R> {
        catch_unwind(AssertUnwindSafe(f))
    }
}

mod registry {
    pub fn in_worker(f: impl FnOnce((), ()) + Send) {
        rayon_core::scope(|_| f((), ()));
    }
}
