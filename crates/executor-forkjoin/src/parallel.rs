//! Parallel loops that choose their own grain.
//!
//! A loop first splits itself into as many equal parts as its worker's [tokens](crate::tokens) pay
//! for, which for a loop of slow items is one part for each. A part splits its remainder in two
//! whenever a thief has taken a job. It looks for that after each item if the tokens allow, and
//! otherwise after a run of items, which the compiler can vectorise.

use crate::common::on_current_pool;
use crate::join::{Caller, push_and_join};
use crate::worker::{Worker, current};
use executor_core::{Interrupted, interrupt};
use std::ops::{Range, RangeInclusive};
use std::{iter, slice};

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
    let items = items.into_iter();
    match items.size_hint().0 {
        0 | 1 => items.map(map).next(),
        _ => on_current_pool(|worker| Loop::<_, _, false>::run(worker, items, &map, &reduce)),
    }
}

/// Like [`for_each`], but no item starts once the calling task is [interrupted](interrupt).
///
/// It then waits for the items that have started, and fails.
pub fn for_each_interruptibly<I: IntoIterator<IntoIter: Divisible>>(
    items: I,
    f: impl Fn(I::Item) + Sync,
) -> Result<(), Interrupted> {
    map_reduce_interruptibly(items, f, |(), ()| ()).map(drop)
}

/// Like [`map_reduce`], but no item starts once the calling task is [interrupted](interrupt).
///
/// It then waits for the items that have started, and fails.
pub fn map_reduce_interruptibly<I: IntoIterator<IntoIter: Divisible>, T: Send>(
    items: I,
    map: impl Fn(I::Item) -> T + Sync,
    reduce: impl Fn(T, T) -> T + Sync,
) -> Result<Option<T>, Interrupted> {
    let items = items.into_iter();
    on_current_pool(|worker| {
        let total = Loop::<_, _, true>::run(worker, items, &map, &reduce);
        // An interrupt stays set, so this sees whatever made a part stop.
        interrupt::check().map(|()| total)
    })
}

/// What the parts of one loop share.
struct Loop<'a, M, R, const INTERRUPTIBLE: bool> {
    map: &'a M,
    reduce: &'a R,
    /// A part of more items than this is split, whether or not a thief is waiting.
    grain: usize,
}

impl<'a, M: Sync, R: Sync, const INTERRUPTIBLE: bool> Loop<'a, M, R, INTERRUPTIBLE> {
    fn run<D: Divisible, T: Send>(worker: &Worker, items: D, map: &'a M, reduce: &'a R) -> Option<T>
    where
        M: Fn(D::Item) -> T,
        R: Fn(T, T) -> T,
    {
        let length = items.size_hint().0;
        let parts = match worker.pool.permits.parallelism() {
            1 => 1,
            _ => worker.local.tokens.take_half(length).max(1),
        };
        let grain = length.div_ceil(parts);
        Self { map, reduce, grain }.fold(None, items)
    }

    #[inline]
    fn may_go_on() -> bool {
        !(INTERRUPTIBLE && interrupt::is_requested())
    }

    /// Adds `items` to `total`, which comes from the items before them.
    fn fold<D: Divisible, T: Send>(&self, mut total: Option<T>, mut items: D) -> Option<T>
    where
        M: Fn(D::Item) -> T,
        R: Fn(T, T) -> T,
    {
        while let (left @ 1.., true) = (items.size_hint().0, Self::may_go_on()) {
            if left > 1 && (left > self.grain || !current::has_enough_jobs()) {
                let front = items.split_off_front(left / 2);
                let (a, b) = (|| self.fold(total, front), |_| self.fold(None, items));
                return match push_and_join(Caller::Loop, a, b) {
                    (Some(front), Some(back)) => Some((self.reduce)(front, back)),
                    (front, back) => front.or(back),
                };
            }
            let length = (left / RUNS_IN_REMAINDER).min(LONGEST_RUN);
            let has_token = || current::with_worker(|it| it.is_some_and(Worker::take_token));
            total = if INTERRUPTIBLE || length <= 1 || has_token() {
                let mut taken = 0;
                let until_needed_elsewhere = iter::from_fn(|| {
                    taken += 1;
                    let goes_on = taken == 1
                        || taken <= LONGEST_RUN && current::has_enough_jobs() && Self::may_go_on();
                    goes_on.then(|| items.next())?
                });
                add(total, until_needed_elsewhere.map(self.map), self.reduce)
            } else {
                add(
                    total,
                    items.split_off_front(length).map(self.map),
                    self.reduce,
                )
            };
        }
        total
    }
}

#[inline]
fn add<T>(
    total: Option<T>,
    mut run: impl Iterator<Item = T>,
    reduce: impl Fn(T, T) -> T,
) -> Option<T> {
    (total.or_else(|| run.next())).map(|total| run.fold(total, reduce))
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
