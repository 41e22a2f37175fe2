//! A value that is bound for the length of a call, and in the tasks that the call submits.

use super::inherited::{Bindings, Inherited};
use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::{fmt, ptr};

/// A value that some code, and every task that it starts, can read without being passed it.
///
/// Declare it as a `static`. Each executor here carries it, with no setting. Unlike in Java, a task
/// may outlive the call that bound the value: they share it, and the last one drops it.
///
/// ```
/// use executor_core::{ManualExecutor, ScopedValue, prelude::*};
///
/// static USER: ScopedValue<&str> = ScopedValue::new();
///
/// let executor = ManualExecutor::new();
/// let seen = USER.scope("alice", || executor.submit(|| USER.get()))?;
/// assert_eq!(USER.get(), None);
/// executor.run_until_idle();
/// assert_eq!(seen.join()?, Some("alice"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ScopedValue<T> {
    /// Its address is its identity. This gives it one, and keeps a `const` from compiling.
    _identity: AtomicU8,
    _value: PhantomData<fn(T) -> T>,
}

impl<T: Send + Sync + 'static> ScopedValue<T> {
    /// A value that is not bound anywhere.
    #[doc(alias = "newInstance")]
    #[expect(clippy::new_without_default, reason = "only a `static` is of use")]
    pub const fn new() -> Self {
        Self {
            _identity: AtomicU8::new(0),
            _value: PhantomData,
        }
    }

    /// Runs `body` with this bound to `value`. The binding before is back afterwards, also on a panic.
    #[doc(alias("where", "run", "call"))]
    pub fn scope<R>(&'static self, value: T, body: impl FnOnce() -> R) -> R {
        self.bound_to(Arc::new(value)).enter(body)
    }

    /// Binds this to `value` during each poll of `future`, on any runtime.
    pub async fn scope_async<F: Future>(&'static self, value: T, future: F) -> F::Output {
        let (value, mut future) = (Arc::new(value), pin!(future));
        poll_fn(|context| {
            (self.bound_to(Arc::clone(&value))).enter(|| future.as_mut().poll(context))
        })
        .await
    }

    /// Shows `look` the value, or `None` where it is not bound.
    pub fn with<R>(&'static self, look: impl FnOnce(Option<&T>) -> R) -> R {
        Inherited::with_current(|current| {
            let bindings = current.and_then(|it| it.bindings.as_deref());
            let found = bindings.and_then(|all| all.0.iter().find(|(key, _)| *key == self.key()));
            look(found.and_then(|(_, value)| value.downcast_ref()))
        })
    }

    /// A clone of the value, or `None` where it is not bound.
    #[doc(alias = "orElse")]
    pub fn get(&'static self) -> Option<T>
    where
        T: Clone,
    {
        self.with(|value| value.cloned())
    }

    /// Whether it is bound here.
    #[doc(alias = "isBound")]
    pub fn is_bound(&'static self) -> bool {
        self.with(|value| value.is_some())
    }

    fn key(&'static self) -> usize {
        ptr::from_ref(self).addr()
    }

    fn bound_to(&'static self, value: Arc<T>) -> Inherited {
        let mut inherited = Inherited::current();
        let outer = inherited.bindings.iter().flat_map(|all| &all.0);
        let mut all: Vec<_> = outer
            .filter(|(key, _)| *key != self.key())
            .cloned()
            .collect();
        all.push((self.key(), value));
        inherited.bindings = Some(Arc::new(Bindings(all)));
        inherited
    }
}

impl<T> fmt::Debug for ScopedValue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopedValue").finish_non_exhaustive()
    }
}
