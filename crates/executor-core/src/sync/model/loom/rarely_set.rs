//! A flag that every task reads and few models set.

use super::AtomicBool;
use super::explore::sees_rarely_set_flags;
use std::sync::atomic::{self, Ordering};

/// An `AtomicBool` that loom sees only after [`rarely_set_flags`](super::Model::rarely_set_flags).
/// Its loads would multiply the executions of all other models, and change nothing in them.
pub(crate) enum RarelySetBool {
    Seen(AtomicBool),
    Unseen(atomic::AtomicBool),
}

impl Default for RarelySetBool {
    fn default() -> Self {
        match sees_rarely_set_flags() {
            true => Self::Seen(AtomicBool::default()),
            false => Self::Unseen(atomic::AtomicBool::default()),
        }
    }
}

impl RarelySetBool {
    pub(crate) fn load(&self, order: Ordering) -> bool {
        match self {
            Self::Seen(flag) => flag.load(order),
            Self::Unseen(flag) => flag.load(order),
        }
    }

    pub(crate) fn store(&self, value: bool, order: Ordering) {
        self.swap(value, order);
    }

    pub(crate) fn swap(&self, value: bool, order: Ordering) -> bool {
        match self {
            Self::Seen(flag) => flag.swap(value, order),
            Self::Unseen(flag) => flag.swap(value, order),
        }
    }
}
