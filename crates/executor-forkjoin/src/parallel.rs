//! Parallel loops that choose their own grain.
//!
//! A loop splits its remainder in two whenever a `join` would make an offer, and otherwise works
//! through a short run of items. So it splits about as often as somebody steals.

use crate::join;
use crate::worker::current;
use std::ops::{Range, RangeInclusive};
use std::slice;

/// A run is long enough to be vectorised, and short enough not to keep a thief waiting.
const LONGEST_RUN: usize = 256;
/// A run is also at most this part of what is left, since few items may well be slow ones.
const RUNS_IN_REMAINDER: usize = 32;

/// Calls `f` on every item, in parallel and in no particular order.
///
/// It takes ranges of integers, and slices, arrays and vectors by `&` or `&mut`. The pool and the
/// handling of panics are [`join`](crate::join())'s.
///
/// ```
/// let mut prices = vec![10, 20, 30];
/// executor_forkjoin::for_each(&mut prices, |price| *price *= 2);
/// assert_eq!(prices, [20, 40, 60]);
/// ```
#[doc(alias("forEach", "parallelStream"))]
pub fn for_each<I: IntoIterator<IntoIter: Divisible>>(items: I, f: impl Fn(I::Item) + Sync) {
    map_reduce(items, f, |(), ()| ());
}

/// Maps every item and combines the results, in parallel. Returns `None` if there are no items.
///
/// `reduce` must be associative. It need not be commutative: its left argument always comes from
/// earlier items than its right. The items are as for [`for_each`].
///
/// ```
/// use executor_forkjoin::map_reduce;
///
/// assert_eq!(map_reduce(1..=100_u64, |n| n * n, |a, b| a + b), Some(338_350));
/// assert_eq!(map_reduce(&["a", "b"], |s| s.to_uppercase(), |a, b| a + &b).unwrap(), "AB");
/// ```
pub fn map_reduce<I: IntoIterator<IntoIter: Divisible>, T: Send>(
    items: I,
    map: impl Fn(I::Item) -> T + Sync,
    reduce: impl Fn(T, T) -> T + Sync,
) -> Option<T> {
    fold(None, items.into_iter(), &map, &reduce)
}

/// Adds `items` to `total`, which comes from the items before them.
fn fold<D: Divisible, T: Send>(
    mut total: Option<T>,
    mut items: D,
    map: &(impl Fn(D::Item) -> T + Sync),
    reduce: &(impl Fn(T, T) -> T + Sync),
) -> Option<T> {
    while let left @ 1.. = items.size_hint().0 {
        if left > 1 && !current::has_enough_on_offer() {
            let front = items.split_off_front(left / 2);
            return match join(
                || fold(total, front, map, reduce),
                || fold(None, items, map, reduce),
            ) {
                (Some(front), Some(back)) => Some(reduce(front, back)),
                (front, back) => front.or(back),
            };
        }
        let length = (left / RUNS_IN_REMAINDER).clamp(1, LONGEST_RUN);
        let mut run = items.split_off_front(length).map(map);
        total = (total.or_else(|| run.next())).map(|total| run.fold(total, reduce));
    }
    total
}

/// An iterator that can be cut in two, for [`for_each`] and [`map_reduce`].
///
/// The lower bound of its `size_hint` must be its length, or `usize::MAX` if it is longer.
///
/// ```
/// use executor_forkjoin::Divisible;
///
/// let mut back = 0..10;
/// assert_eq!((back.split_off_front(4), back), (0..4, 4..10));
/// ```
#[doc(alias = "Spliterator")]
pub trait Divisible: Iterator + Send + Sized {
    /// Returns the first `count` items and keeps the rest. `count` is from 1 to the length.
    #[must_use]
    fn split_off_front(&mut self, count: usize) -> Self;
}

impl<T: Clone + Send> Divisible for Range<T>
where
    Self: Iterator<Item = T>,
{
    #[inline]
    fn split_off_front(&mut self, count: usize) -> Self {
        let start = self.start.clone();
        self.nth(count - 1);
        start..self.start.clone()
    }
}

impl<T: Clone + Send> Divisible for RangeInclusive<T>
where
    Self: Iterator<Item = T>,
{
    #[inline]
    fn split_off_front(&mut self, count: usize) -> Self {
        let start = self.start().clone();
        start..=self.nth(count - 1).expect("count is at most the length")
    }
}

impl<T: Sync> Divisible for slice::Iter<'_, T> {
    #[inline]
    fn split_off_front(&mut self, count: usize) -> Self {
        let (front, back) = self.as_slice().split_at(count);
        *self = back.iter();
        front.iter()
    }
}

impl<T: Send> Divisible for slice::IterMut<'_, T> {
    #[inline]
    fn split_off_front(&mut self, count: usize) -> Self {
        let (front, back) = std::mem::take(self).into_slice().split_at_mut(count);
        *self = back.iter_mut();
        front.iter_mut()
    }
}
