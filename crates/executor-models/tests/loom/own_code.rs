//! A user's own code on a real pool, in a plain `loom::model`. It needs nothing hidden of ours.

use executor_pool::{ThreadPoolExecutor, prelude::*};
use loom::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::Arc;

/// Checks, then acts: another buyer can come in between.
fn buy_carelessly(tickets: &AtomicU32) -> bool {
    let left = tickets.load(SeqCst);
    if left > 0 {
        tickets.store(left - 1, SeqCst);
    }
    left > 0
}

fn buy(tickets: &AtomicU32) -> bool {
    (tickets.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1))).is_ok()
}

fn two_buyers_and_one_ticket(buy: fn(&AtomicU32) -> bool) {
    loom::model(move || {
        let pool = ThreadPoolExecutor::builder().threads(2).build().unwrap();
        let tickets = Arc::new(AtomicU32::new(1));
        let buyers = [Arc::clone(&tickets), tickets]
            .map(|tickets| pool.submit(move || buy(&tickets)).unwrap());
        let [first, second] = buyers.map(|buyer| buyer.join().unwrap());
        // The pool's shutdown is not under test, and has many interleavings.
        loom::skip_branch();
        drop(pool);
        assert!(!(first && second), "the ticket was sold twice");
    });
}

#[test]
#[should_panic = "the ticket was sold twice"]
fn loom_finds_the_race() {
    two_buyers_and_one_ticket(buy_carelessly);
}

#[test]
fn loom_passes_the_repair() {
    two_buyers_and_one_ticket(buy);
}

#[test]
#[should_panic = "it fails the model"]
fn a_panic_that_the_pool_contains_fails_the_model() {
    loom::model(|| {
        let pool = ThreadPoolExecutor::builder().threads(1).build().unwrap();
        pool.execute(|| panic!("nobody joins this")).unwrap();
        // Were this thread waiting for the pool when the worker fails, the process would abort.
        pool.shutdown_background();
    });
}
