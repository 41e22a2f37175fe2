//! The recycler's depot. Each thread's own lists are private to it.

use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, Depot, Model};

/// Catches: a fetch that trusts the hint.
#[test]
fn each_block_has_one_owner_and_the_bound_holds() {
    Model::preemptions(2, 4).check(|| {
        let depot = Arc::new(Depot::new(2, 2));
        let threads = [vec![1, 2], vec![3, 4]].map(|mut list| {
            let depot = Arc::clone(&depot);
            spawn(move || {
                depot.deposit(&mut list);
                assert!(depot.count() <= 2);
                if depot.seems_stocked() {
                    depot.fetch(&mut list);
                }
                list
            })
        });
        let mut all = threads.map(|thread| thread.join().unwrap()).concat();
        assert_eq!(depot.seems_stocked(), depot.count() > 0);
        depot.fetch(&mut all);
        all.sort_unstable();
        assert_eq!(all, [1, 2, 3, 4]);
    });
}
