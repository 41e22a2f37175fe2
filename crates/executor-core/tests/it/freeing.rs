//! Freeing a task's cell.

use executor_core::runtime::{Body, RawTask, allocate};
use executor_core::{Task, TaskHandle};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A timer's cell can own the last reference to its scheduler, and so to the user's values.
#[test]
fn a_join_frees_the_cell_once_even_if_that_panics() {
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    struct Faulty;
    struct Empty;

    impl Drop for Faulty {
        fn drop(&mut self) {
            assert!(DROPS.fetch_add(1, Relaxed) > 0, "the first drop panics");
        }
    }

    impl Body for Empty {
        type Output = ();
        type Shared = Faulty;

        fn step(self: Pin<&mut Self>, _: &RawTask<Faulty>) -> Option<()> {
            Some(())
        }
    }

    let (run_ref, join_ref) = allocate(Empty, Faulty);
    Task::from_runnable(run_ref).run();
    let handle = TaskHandle::from_join_ref(join_ref.erase());
    assert!(catch_unwind(AssertUnwindSafe(|| handle.join())).is_err());
    assert_eq!(DROPS.load(Relaxed), 1);
}
