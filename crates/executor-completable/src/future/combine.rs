//! Stages with several inputs.

use super::base::CompletableFuture;
use crate::engine::{Exception, Outcome, RawFuture, Until};
use crate::error::StageError;
use std::collections::VecDeque;
use std::iter;

/// How many inputs are taken between looks at the oldest, whose cache line a worker may have.
const BATCH: usize = 64;
/// How many inputs ahead of the one being read are fetched into the cache.
const LOOKAHEAD: usize = 12;

type Outcomes<'a> = &'a mut dyn Iterator<Item = Outcome>;

/// # Combining stages
///
/// An input whose outcome turns out not to be needed is not cancelled: see
/// [what still runs](crate#stages-that-nobody-can-read).
impl<T: Send + 'static> CompletableFuture<T> {
    /// Both values. It waits for both inputs even if one fails; if both do, this one's error wins.
    #[doc(alias("thenAcceptBoth", "runAfterBoth", "zip"))]
    pub fn both<U: Send + 'static>(self, other: CompletableFuture<U>) -> CompletableFuture<(T, U)> {
        let inputs = [self.raw, other.raw].into_iter();
        CompletableFuture::new(RawFuture::gather(inputs, Until::All, pair::<T, U>))
    }

    /// Passes [`both`](Self::both) values through `f`.
    #[doc(alias = "thenCombine")]
    pub fn then_combine<U: Send + 'static, V: Send + 'static>(
        self,
        other: CompletableFuture<U>,
        f: impl FnOnce(T, U) -> V + Send + 'static,
    ) -> CompletableFuture<V> {
        (self.both(other)).then_apply(|(first, second)| f(first, second))
    }

    /// The outcome of whichever ends first: [`any_of`](Self::any_of) for two.
    #[doc(alias("applyToEither", "acceptEither", "runAfterEither"))]
    pub fn either(self, other: Self) -> Self {
        Self::any_of([self, other])
    }

    /// All the values, in the order of `stages`.
    ///
    /// It waits for every input even if some fail, and then has the error of the first in that
    /// order.
    ///
    /// ```
    /// use executor_completable::CompletableFuture;
    ///
    /// let squares = (1..=3).map(|n| CompletableFuture::completed(n * n));
    /// assert_eq!(CompletableFuture::all_of(squares).join()?, [1, 4, 9]);
    /// # Ok::<(), executor_completable::StageError>(())
    /// ```
    #[doc(alias("allOf", "join_all"))]
    pub fn all_of(stages: impl IntoIterator<Item = Self>) -> CompletableFuture<Vec<T>> {
        Self::all(stages, Until::All)
    }

    /// Like [`all_of`](Self::all_of), but fails as soon as any input does.
    #[doc(alias = "try_join_all")]
    pub fn all_of_fail_fast(stages: impl IntoIterator<Item = Self>) -> CompletableFuture<Vec<T>> {
        Self::all(stages, Until::FirstFailure)
    }

    /// Like [`all_of_fail_fast`](Self::all_of_fail_fast), but the first failure also stops the
    /// other inputs, as [`cancel_and_interrupt`](Self::cancel_and_interrupt) does: those that
    /// another future or stage still wants run on. It does not wait for running ones to exit.
    ///
    /// It takes all of `stages`. If the iterator starts the work, use [`fan_out`](Self::fan_out).
    pub fn all_of_or_cancel(stages: impl IntoIterator<Item = Self>) -> CompletableFuture<Vec<T>> {
        let mut stages = stages.into_iter();
        Self::all_or_cancel(|_| stages.next())
    }

    /// Calls `start` for each item, and is [`all_of_or_cancel`](Self::all_of_or_cancel) of the
    /// futures. After the first failure it takes no more items.
    ///
    /// ```
    /// use executor_completable::{CompletableFuture, DirectExecutor};
    ///
    /// let mut texts = ["1", "two", "3"].into_iter();
    /// let numbers = CompletableFuture::fan_out(&mut texts, |text| {
    ///     CompletableFuture::try_supply_async(&DirectExecutor, || text.parse::<u32>())
    /// });
    /// assert!(numbers.join().is_err());
    /// assert_eq!(texts.next(), Some("3"));
    /// ```
    pub fn fan_out<I: IntoIterator>(
        items: I,
        start: impl FnMut(I::Item) -> Self,
    ) -> CompletableFuture<Vec<T>> {
        let mut stages = items.into_iter().map(start);
        Self::all_or_cancel(|has_failed| (!has_failed).then(|| stages.next())?)
    }

    /// The outcome of the first input to end, be it a value or a failure.
    ///
    /// With no inputs it stays pending, as on the JDK, until it is ended by hand or times out.
    #[doc(alias = "anyOf")]
    pub fn any_of(stages: impl IntoIterator<Item = Self>) -> Self {
        let inputs = stages.into_iter().map(|stage| stage.raw);
        Self::new(RawFuture::gather(inputs, Until::First, first))
    }

    /// The value of the first input to succeed.
    ///
    /// If all fail, it has the error of the first in the order of `stages`. With no inputs it
    /// fails with [`StageError::Abandoned`].
    ///
    /// ```
    /// use executor_completable::CompletableFuture;
    ///
    /// let mirrors = [CompletableFuture::failed("down"), CompletableFuture::completed("page")];
    /// assert_eq!(CompletableFuture::first_success_of(mirrors).join()?, "page");
    /// # Ok::<(), executor_completable::StageError>(())
    /// ```
    #[doc(alias = "select_ok")]
    pub fn first_success_of(stages: impl IntoIterator<Item = Self>) -> Self {
        let mut inputs = stages.into_iter().map(|stage| stage.raw).peekable();
        match inputs.peek() {
            Some(_) => Self::new(RawFuture::gather(inputs, Until::FirstSuccess, first)),
            None => Self::failed(StageError::Abandoned),
        }
    }

    fn all_or_cancel(mut next: impl FnMut(bool) -> Option<Self>) -> CompletableFuture<Vec<T>> {
        let mut list = Some(RawFuture::ended(Outcome::of(Vec::<T>::new())));
        let next = |has_failed| list.take().or_else(|| Some(next(has_failed)?.raw));
        let until = Until::FirstFailureThenCancel;
        CompletableFuture::new(RawFuture::gather_with(next, until, append::<T>))
    }

    fn all(stages: impl IntoIterator<Item = Self>, until: Until) -> CompletableFuture<Vec<T>> {
        let mut inputs = stages.into_iter().map(|stage| stage.raw).fuse();
        let (values, rest) = take_leading_values::<T>(&mut inputs);
        let values = iter::once(RawFuture::ended(Outcome::of(values)));
        let inputs = values.chain(rest).chain(inputs);
        CompletableFuture::new(RawFuture::gather(inputs, until, append::<T>))
    }
}

/// Takes inputs until one is seen to have failed. Returns the values of the first ones, as far as
/// those have ended, and the others that it took.
///
/// The iterator may be starting the work. What ends meanwhile is read at once, while it is in the
/// cache: it needs no chain and no subscription, and its memory serves the next input.
fn take_leading_values<T: Send + 'static>(
    inputs: &mut impl Iterator<Item = RawFuture>,
) -> (Vec<T>, VecDeque<RawFuture>) {
    let (mut values, mut rest) = (Vec::with_capacity(inputs.size_hint().0), VecDeque::new());
    loop {
        let before = rest.len();
        rest.extend(inputs.take(BATCH));
        let is_last = rest.len() < before + BATCH;
        while let Some(outcome) = rest.front_mut().and_then(RawFuture::try_take) {
            rest.get(LOOKAHEAD).map(RawFuture::prefetch);
            match outcome.open() {
                Ok(value) => values.push(value),
                Err(exception) => {
                    rest[0] = RawFuture::ended(Outcome::Failed(exception));
                    return (values, rest);
                }
            }
            rest.pop_front();
        }
        if is_last {
            return (values, rest);
        }
    }
}

fn first(outcomes: Outcomes<'_>) -> Result<Outcome, Exception> {
    Ok(outcomes.next().expect("every input has an outcome"))
}

fn pair<T: Send + 'static, U: Send + 'static>(
    outcomes: Outcomes<'_>,
) -> Result<Outcome, Exception> {
    let left: T = first(outcomes)?.open()?;
    let right: U = first(outcomes)?.open()?;
    Ok(Outcome::of((left, right)))
}

/// Adds the other values to the list that the first outcome holds.
fn append<T: Send + 'static>(outcomes: Outcomes<'_>) -> Result<Outcome, Exception> {
    let mut values: Vec<T> = first(outcomes)?.open()?;
    for outcome in outcomes {
        values.push(outcome.open()?);
    }
    Ok(Outcome::of(values))
}
