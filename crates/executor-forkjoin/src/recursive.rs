//! Java's task classes, for code that is ported from them.

use crate::fork::fork;
use crate::parallel::for_each;
use executor_core::TaskHandle;

/// A computation that splits itself, and has a result.
///
/// ```
/// use executor_forkjoin::{ForkJoinPool, RecursiveTask};
///
/// struct Fibonacci(u64);
///
/// impl RecursiveTask for Fibonacci {
///     type Output = u64;
///
///     fn compute(self) -> u64 {
///         if self.0 <= 1 {
///             return self.0;
///         }
///         let f1 = Fibonacci(self.0 - 1).fork();
///         let f2 = Fibonacci(self.0 - 2);
///         f2.compute() + f1.join().unwrap()
///     }
/// }
///
/// let pool = ForkJoinPool::builder().build()?;
/// assert_eq!(pool.invoke(|| Fibonacci(20).compute())?, 6765);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "ForkJoinTask")]
pub trait RecursiveTask: Send + Sized {
    /// What the computation returns.
    type Output: Send;

    /// Does the work, on this thread.
    #[doc(alias = "invoke")]
    fn compute(self) -> Self::Output;

    /// Queues the task, as [`fork`](fork()) does. To borrow, use [`invoke_all`](Self::invoke_all).
    fn fork(self) -> TaskHandle<Self::Output>
    where
        Self: 'static,
    {
        fork(|| self.compute())
    }

    /// Computes the tasks in parallel, and returns their results in the order given. The pool and
    /// the handling of panics are [`join`](crate::join())'s.
    #[doc(alias = "invokeAll")]
    fn invoke_all(tasks: impl IntoIterator<Item = Self>) -> Vec<Self::Output> {
        compute_all(tasks, Self::compute)
    }
}

/// A computation that splits itself, and has no result.
///
/// ```
/// use executor_forkjoin::RecursiveAction;
///
/// struct Increment<'a>(&'a mut [u32]);
///
/// impl RecursiveAction for Increment<'_> {
///     fn compute(self) {
///         if self.0.len() < 100 {
///             self.0.iter_mut().for_each(|element| *element += 1);
///         } else {
///             let (low, high) = self.0.split_at_mut(self.0.len() / 2);
///             Self::invoke_all([Increment(low), Increment(high)]);
///         }
///     }
/// }
///
/// let mut array = [0; 1000];
/// Increment(&mut array).compute();
/// assert_eq!(array, [1; 1000]);
/// ```
pub trait RecursiveAction: Send + Sized {
    /// Does the work, on this thread.
    #[doc(alias = "invoke")]
    fn compute(self);

    /// As [`RecursiveTask::fork`].
    fn fork(self) -> TaskHandle<()>
    where
        Self: 'static,
    {
        fork(|| self.compute())
    }

    /// As [`RecursiveTask::invoke_all`].
    #[doc(alias = "invokeAll")]
    fn invoke_all(actions: impl IntoIterator<Item = Self>) {
        compute_all(actions, Self::compute);
    }
}

fn compute_all<T: Send, R: Send>(
    tasks: impl IntoIterator<Item = T>,
    compute: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut slots: Vec<_> = tasks.into_iter().map(|task| (Some(task), None)).collect();
    for_each(&mut slots, |(task, result)| {
        *result = task.take().map(&compute);
    });
    slots.into_iter().filter_map(|(_, result)| result).collect()
}
