//! The recycler's depot, which is all that its threads share: their free lists are thread-locals.

use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, Depot, Model, UnsafeCell};

/// A number, and memory in which loom reports a write that is not ordered after the last owner's.
type Block = (u32, UnsafeCell<()>);

fn write(list: &[Block]) {
    list.iter().for_each(|block| block.1.with_mut(|_| ()));
}

/// Each thread uses a batch, offers it as `give_back` does, and fetches as `obtain` does. The depot
/// has room for one batch, so one may be refused.
///
/// Catches: a fetch that trusts the hint.
#[test]
fn each_block_has_one_owner_and_the_bound_holds() {
    Model::preemptions(3, 5).check(|| {
        let depot = Arc::new(Depot::new(2, 2));
        let threads = [[1, 2], [3, 4]].map(|numbers| {
            let depot = Arc::clone(&depot);
            spawn(move || {
                let mut list = Vec::from(numbers.map(|number| (number, UnsafeCell::new(()))));
                write(&list);
                let was_taken = depot.deposit(&mut list);
                assert_eq!(list.len(), if was_taken { 0 } else { 2 });
                assert!(depot.count() <= 2);
                if depot.seems_stocked() {
                    depot.fetch(&mut list);
                }
                write(&list);
                list
            })
        });
        let lists = threads.map(|thread| thread.join().unwrap());
        let mut all: Vec<Block> = lists.into_iter().flatten().collect();
        assert_eq!(depot.seems_stocked(), depot.count() > 0);
        depot.fetch(&mut all);
        all.sort_unstable_by_key(|block| block.0);
        assert!(all.iter().map(|block| block.0).eq(1..=4));
    });
}
