//! The parallel loops, and the ports of Java's task classes.

use crate::{meet, panic_text, pool};
use executor_forkjoin::{RecursiveTask, for_each, map_reduce};
use executor_testkit::Counter;

fn concatenate<T>(mut front: Vec<T>, mut back: Vec<T>) -> Vec<T> {
    front.append(&mut back);
    front
}

#[test]
fn map_reduce_takes_every_item_once_and_in_order() {
    let pool = pool(3);
    for length in [1, 2, 3, 31, 32, 33, 1000, 20_011] {
        let expected = Vec::from_iter(0..length);
        let check = || {
            let of_range = map_reduce(0..length, |n| vec![n], concatenate);
            assert_eq!(of_range.as_ref(), Some(&expected));
            let of_slice = map_reduce(&expected, |&n| vec![n], concatenate);
            assert_eq!(of_slice.as_ref(), Some(&expected));
        };
        pool.invoke(check).unwrap();
    }
}

#[test]
fn ranges_may_be_empty_or_reach_the_ends_of_their_type() {
    let (low, high) = (3, 5);
    assert_eq!(map_reduce(high..low, |n| n, i32::max), None);
    assert_eq!(map_reduce(high..=low, |n| n, i32::max), None);
    let all = map_reduce(i8::MIN..=i8::MAX, |n| vec![n], concatenate);
    assert_eq!(all, Some(Vec::from_iter(i8::MIN..=i8::MAX)));
    let top = map_reduce(u64::MAX - 9..=u64::MAX, |_| 1, |a, b| a + b);
    assert_eq!(top, Some(10));
}

#[test]
fn for_each_changes_every_element_once() {
    let mut numbers = Vec::from_iter(0..50_000);
    pool(4)
        .invoke(|| for_each(&mut numbers, |n| *n += 1))
        .unwrap();
    assert!(numbers.into_iter().eq(1..=50_000));
}

#[test]
fn n_long_items_run_at_once_on_n_workers() {
    for workers in [2, 5, 64] {
        let arrivals = Counter::new();
        let all = || for_each(0..workers, |_| meet(&arrivals, workers));
        pool(workers).invoke(all).unwrap();
        assert_eq!(arrivals.get(), workers);
    }
}

#[test]
fn an_items_panic_resumes_in_the_caller() {
    let text = panic_text(|| for_each(0..1000, |n| assert!(n != 777, "unlucky")));
    assert_eq!(text, "unlucky");
}

#[test]
fn invoke_all_lends_to_its_tasks_and_keeps_their_order() {
    struct Shout<'a>(&'a str);

    impl RecursiveTask for Shout<'_> {
        type Output = String;

        fn compute(self) -> String {
            if !self.0.contains(' ') {
                return self.0.to_uppercase();
            }
            Self::invoke_all(self.0.split(' ').map(Shout)).join("-")
        }
    }

    let text = String::from("one two three four");
    let shouted = pool(3).invoke(|| Shout(&text).compute()).unwrap();
    assert_eq!(shouted, "ONE-TWO-THREE-FOUR");
}
