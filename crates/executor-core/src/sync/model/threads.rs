//! Model threads, and their panics.
//!
//! A checker reports by panicking, and an executor contains its tasks' panics. Left at that, a race
//! or a failed assertion in a task whose result nobody reads would pass. So panics are counted.

use super::{JoinHandle, checker};
use std::cell::Cell;
use std::sync::Once;
use std::{io, panic};

// All threads of a model run on one real thread, so this belongs to the whole model.
thread_local! {
    static PANICS: Cell<u64> = const { Cell::new(0) };
}

/// Notices any panic with a message in the model after its start. `resume_unwind` does not count.
#[derive(Clone, Copy)]
pub(super) struct PanicWatch(u64);

impl PanicWatch {
    pub(super) fn start() -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let print = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                // Loom ends its coroutines with a panic that has no message. Its own hook hides
                // that from this one only if it happens to have been installed later.
                if panic.payload().is::<&str>() || panic.payload().is::<String>() {
                    _ = PANICS.try_with(|count| count.set(count.get() + 1));
                }
                print(panic);
            }));
        });
        Self(PANICS.get())
    }

    pub(super) fn assert_none(self) {
        // The model is failing already if some thread is unwinding, and a second panic would abort.
        assert!(
            PANICS.get() == self.0 || std::thread::panicking(),
            "the panic above was contained, but it fails the model; \
             a task that is meant to panic calls `std::panic::resume_unwind`"
        );
    }
}

/// Model threads share one real thread, so one's panic would look like everyone's.
pub fn panicking() -> bool {
    false
}

/// Starts workers that fail the model as they end, if anything has panicked in their time. That
/// holds in a user's own `loom::model` too.
#[derive(Debug)]
pub struct ThreadBuilder(checker::thread::Builder);

#[allow(missing_docs, reason = "the methods are the standard library's")]
impl ThreadBuilder {
    #[expect(clippy::new_without_default, reason = "nor has std's")]
    pub fn new() -> Self {
        Self(checker::thread::Builder::new())
    }

    pub fn name(self, name: String) -> Self {
        Self(self.0.name(name))
    }

    pub fn stack_size(self, bytes: usize) -> Self {
        Self(self.0.stack_size(bytes))
    }

    pub fn spawn(self, body: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
        let panics = PanicWatch::start();
        self.0.spawn(move || {
            body();
            panics.assert_none();
        })
    }
}
