//! The heap against a sorted list.

use super::{Heap, Placed};
use executor_core::runtime::Moment;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::cell::Cell;
use std::rc::Rc;

type Item = Rc<(u64, Cell<usize>)>;

impl Placed for Item {
    fn age(&self) -> u64 {
        self.0
    }

    fn set_place(&self, place: usize) {
        self.1.set(place);
    }
}

#[derive(Debug, Clone)]
enum Step {
    Push(Moment),
    Pop,
    Remove(Index),
    SetDue(Index, Moment),
    ExtractMultiplesOf(u64),
    Find(Index, Moment),
}

fn step() -> impl Strategy<Value = Step> {
    // Few distinct deadlines, so that ties are common.
    let due = || (0..12_u64).prop_map(Moment::from_bits);
    prop_oneof![
        12 => due().prop_map(Step::Push),
        2 => Just(Step::Pop),
        3 => any::<Index>().prop_map(Step::Remove),
        3 => (any::<Index>(), due()).prop_map(|(which, due)| Step::SetDue(which, due)),
        1 => (3..9_u64).prop_map(Step::ExtractMultiplesOf),
        2 => (any::<Index>(), due()).prop_map(|(which, now)| Step::Find(which, now)),
    ]
}

fn apply(step: Step, age: u64, heap: &mut Heap<Item>, sorted: &mut Vec<(Moment, Item)>) {
    let len = sorted.len();
    match step {
        Step::Push(due) => {
            let item = Rc::new((age, Cell::new(usize::MAX)));
            heap.push(due, Rc::clone(&item));
            sorted.push((due, item));
        }
        _ if len == 0 => {}
        Step::Pop => assert_eq!(heap.remove(0).item.age(), sorted.remove(0).1.age()),
        Step::Remove(which) => {
            let (due, item) = sorted.remove(which.index(len));
            let removed = heap.remove(item.1.get());
            assert_eq!((removed.due, removed.item.age()), (due, item.age()));
        }
        Step::SetDue(which, due) => {
            let entry = &mut sorted[which.index(len)];
            heap.set_due(entry.1.1.get(), due);
            entry.0 = due;
        }
        Step::ExtractMultiplesOf(n) => {
            let extracted = heap.extract(|entry| entry.item.age() % n == 0);
            sorted.retain(|(_, item)| item.age() % n != 0);
            assert_eq!(extracted.len(), len - sorted.len());
        }
        Step::Find(which, now) => {
            let (due, item) = &sorted[which.index(len)];
            let found = heap.find_due(now, |other| Rc::ptr_eq(other, item));
            assert_eq!(found, (*due <= now).then(|| item.1.get()));
        }
    }
    sorted.sort_by_key(|(due, item)| (*due, item.age()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_heap_behaves_like_a_sorted_list(steps in prop::collection::vec(step(), 0..150)) {
        let (mut heap, mut sorted) = (Heap::new(), Vec::new());
        for (age, step) in (0..).zip(steps) {
            apply(step, age, &mut heap, &mut sorted);
            prop_assert_eq!(heap.entries().len(), sorted.len());
            for (place, entry) in heap.entries().iter().enumerate() {
                prop_assert_eq!(entry.item.1.get(), place);
            }
        }
        for (due, item) in sorted {
            let first = heap.remove(0);
            prop_assert_eq!((first.due, first.item.age()), (due, item.age()));
        }
    }
}
