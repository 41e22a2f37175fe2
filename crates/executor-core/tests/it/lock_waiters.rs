//! The wait for a lock bit.

use executor_core::runtime::LockWaiters;
use executor_core::sync::AtomicU64;
use std::cell::Cell;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// A `block_on` may rely on the token alone, and be woken while its future is taking a lock.
#[test]
fn sleeping_for_a_lock_leaves_the_threads_park_token() {
    let (done, is_done) = mpsc::channel();
    thread::spawn(move || {
        let (always_locked, tries) = (AtomicU64::new(1), Cell::new(0));
        thread::current().unpark();
        // The first try is before the sleep, and the second after it.
        let try_lock = || (tries.replace(tries.get() + 1) > 0).then_some(());
        LockWaiters::default().acquire(&always_locked, 1, try_lock);
        thread::park();
        done.send(()).unwrap();
    });
    is_done.recv_timeout(Duration::from_secs(30)).unwrap();
}
