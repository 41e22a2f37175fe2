//! What the queues hold, and how it is taken out.

use executor_core::Task;

/// A queued task. The task comes first, so that both are copied in the same pieces.
#[repr(C)]
pub(crate) struct Entry {
    pub(crate) task: Task,
    pub(crate) kind: Kind,
}

/// How a task came to be queued, which decides what `shutdown_now` does with it.
///
/// It is a whole word, since an entry that is copied in pieces of mixed sizes stalls the CPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub(crate) enum Kind {
    /// Submitted from outside, so it counts towards the bound. It is handed back.
    External,
    /// Submitted by one of the pool's own tasks. It is handed back.
    Internal,
    /// A `fork` or an `invoke`. It is cancelled: if it were handed back, its joiner would wait on.
    Awaited,
    /// A part of work that has begun: a scope's fork, or a virtual thread's later poll. It stays.
    Continuation,
}

/// The end of a queue at which any thread can take the oldest item.
pub(crate) trait Source<T> {
    /// `None` means that the queue was empty at some moment, never that a race was lost.
    fn take_oldest(&self) -> Option<T>;

    fn is_empty(&self) -> bool;

    fn len(&self) -> usize;
}
