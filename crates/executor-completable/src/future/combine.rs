//! Stages with several inputs.

use crate::engine::{Fault, Handle, Inlet, Outcome, Rule, gather};
use crate::{CompletableFuture, StageError};

type Outcomes<'a> = &'a mut dyn Iterator<Item = Outcome>;

/// # Combining stages
///
/// None of these cancels an input whose outcome turns out not to be needed.
impl<T: Send + 'static> CompletableFuture<T> {
    /// Both values. It waits for both inputs even if one fails; if both do, this one's error wins.
    #[doc(alias("thenAcceptBoth", "runAfterBoth", "zip"))]
    pub fn both<U: Send + 'static>(self, other: CompletableFuture<U>) -> CompletableFuture<(T, U)> {
        let both = gather(
            [self.handle, other.handle].into_iter(),
            Rule::All,
            pair::<T, U>,
        );
        CompletableFuture::new(both.expect("there are two inputs"))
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
        Self::all(handles(stages), Rule::All)
    }

    /// Like [`all_of`](Self::all_of), but fails as soon as any input does.
    #[doc(alias = "try_join_all")]
    pub fn all_of_fail_fast(stages: impl IntoIterator<Item = Self>) -> CompletableFuture<Vec<T>> {
        Self::all(handles(stages), Rule::FirstFailure)
    }

    /// The outcome of the first input to end, be it a value or a failure.
    ///
    /// With no inputs it stays pending, as on the JDK, until it is ended by hand or times out.
    #[doc(alias = "anyOf")]
    pub fn any_of(stages: impl IntoIterator<Item = Self>) -> Self {
        let any = gather(handles(stages), Rule::First, first);
        Self::new(any.unwrap_or_else(|| Inlet::open().1))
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
        let success = gather(handles(stages), Rule::FirstSuccess, first);
        success.map_or_else(|| Self::failed(StageError::Abandoned), Self::new)
    }

    fn all(inputs: impl Iterator<Item = Handle>, rule: Rule) -> CompletableFuture<Vec<T>> {
        let none = || CompletableFuture::completed(Vec::new());
        gather(inputs, rule, list::<T>).map_or_else(none, CompletableFuture::new)
    }
}

fn handles<T>(
    stages: impl IntoIterator<Item = CompletableFuture<T>>,
) -> impl Iterator<Item = Handle> {
    stages.into_iter().map(|stage| stage.handle)
}

fn first(outcomes: Outcomes<'_>, _count: usize) -> Result<Outcome, Fault> {
    Ok(outcomes.next().expect("every input has an outcome"))
}

fn pair<T: Send + 'static, U: Send + 'static>(
    outcomes: Outcomes<'_>,
    count: usize,
) -> Result<Outcome, Fault> {
    let left: T = first(outcomes, count)?.open()?;
    let right: U = first(outcomes, count)?.open()?;
    Ok(Outcome::of((left, right)))
}

fn list<T: Send + 'static>(outcomes: Outcomes<'_>, count: usize) -> Result<Outcome, Fault> {
    let mut values = Vec::<T>::with_capacity(count);
    for outcome in outcomes {
        values.push(outcome.open()?);
    }
    Ok(Outcome::of(values))
}
