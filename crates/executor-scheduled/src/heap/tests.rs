//! The heap against a sorted list.

use super::{Heap, Placed};
use executor_core::runtime::Moment;
use proptest::collection::vec;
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

    fn set_mark(&self, mark: usize) {
        self.1.set(mark);
    }
}

#[derive(Debug, Clone)]
enum Step {
    Push(Moment),
    /// Keeps the heap sorted, if it is.
    PushLatest,
    Pop,
    Remove(Index),
    SetDue(Index, Moment),
    ExtractMultiplesOf(u64),
    ListDue(Moment),
}

fn step() -> impl Strategy<Value = Step> {
    // Few distinct deadlines, so that ties are common.
    let due = || (0..12_u64).prop_map(Moment::from_bits);
    prop_oneof![
        12 => due().prop_map(Step::Push),
        2 => Just(Step::PushLatest),
        2 => Just(Step::Pop),
        3 => any::<Index>().prop_map(Step::Remove),
        3 => (any::<Index>(), due()).prop_map(|(which, due)| Step::SetDue(which, due)),
        1 => (3..9_u64).prop_map(Step::ExtractMultiplesOf),
        2 => due().prop_map(Step::ListDue),
    ]
}

/// A while in which the heap stays sorted, and then anything.
fn steps() -> impl Strategy<Value = Vec<Step>> {
    let orderly = prop_oneof![3 => Just(Step::PushLatest), 1 => Just(Step::Pop)];
    (vec(orderly, 0..50), vec(step(), 0..150)).prop_map(|(first, then)| [first, then].concat())
}

fn apply(step: Step, age: u64, heap: &mut Heap<Item>, sorted: &mut Vec<(Moment, Item)>) {
    let len = sorted.len();
    match step {
        Step::Push(due) => {
            let item = Rc::new((age, Cell::new(usize::MAX)));
            heap.push(due, Rc::clone(&item));
            sorted.push((due, item));
        }
        Step::PushLatest => {
            let latest = sorted.last().map_or(Moment::ORIGIN, |&(due, _)| due);
            let due = Moment::from_bits(latest.to_bits() + age % 2);
            apply(Step::Push(due), age, heap, sorted);
        }
        _ if len == 0 => {}
        Step::Pop => assert_eq!(heap.remove(0).item.age(), sorted.remove(0).1.age()),
        Step::Remove(which) => {
            let (due, item) = sorted.remove(which.index(len));
            let removed = heap.remove(heap.place(item.1.get()));
            assert_eq!((removed.due, removed.item.age()), (due, item.age()));
        }
        Step::SetDue(which, due) => {
            let entry = &mut sorted[which.index(len)];
            heap.set_due(heap.place(entry.1.1.get()), due);
            entry.0 = due;
        }
        Step::ExtractMultiplesOf(n) => {
            let extracted = heap.extract(|entry| entry.item.age() % n == 0);
            sorted.retain(|(_, item)| item.age() % n != 0);
            assert_eq!(extracted.len(), len - sorted.len());
        }
        Step::ListDue(now) => {
            let mut listed = Vec::from_iter(heap.due_by(now));
            listed.sort_unstable();
            let due = (0..len).filter(|&place| heap.entries()[place].due <= now);
            assert_eq!(listed, Vec::from_iter(due));
        }
    }
    sorted.sort_by_key(|(due, item)| (*due, item.age()));
}

fn assert_invariant(heap: &Heap<Item>) {
    let entries = heap.entries();
    for (place, entry) in entries.iter().enumerate() {
        assert_eq!(heap.place(entry.item.1.get()), place);
        assert!(!entry.precedes(&entries[0]));
        if place > 0 {
            assert!(place + 1 == entries.len() || !entry.precedes(&entries[(place - 1) / 2]));
            assert!(!heap.is_sorted || entries[place - 1].precedes(entry));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_heap_behaves_like_a_sorted_list(steps in steps()) {
        let (mut heap, mut sorted) = (Heap::new(), Vec::new());
        // Where a `usize` has 32 bits, a scheduler's marks do wrap round.
        heap.first_mark = usize::MAX - 5;
        for (age, step) in (0..).zip(steps) {
            apply(step, age, &mut heap, &mut sorted);
            prop_assert_eq!(heap.entries().len(), sorted.len());
            assert_invariant(&heap);
        }
        for (due, item) in sorted {
            let first = heap.remove(0);
            prop_assert_eq!((first.due, first.item.age()), (due, item.age()));
        }
    }
}
