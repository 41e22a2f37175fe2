//! A value for each worker, such as a database connection.
//!
//! Each thread keeps its values in a thread-local list. A value is taken out of the list while it
//! is lent, so a nested call cannot reach it, and a panic drops it.

use crate::error::contain;
use crate::sync::Arc;
use std::any::Any;
use std::cell::RefCell;
use std::sync::Weak;
use std::{fmt, mem};

/// How many values of one state a thread keeps: its own, and one for nested calls.
const MAX_KEPT: usize = 2;

/// A value for each thread, which is made there on first use and lent to tasks as `&mut`.
///
/// The value need not be `Send`. Clones are the same state, and it works on any executor.
///
/// ```
/// use executor_core::{DirectExecutor, WorkerState, prelude::*};
/// use std::{io, rc::Rc};
///
/// let connections = WorkerState::new(|| io::Result::Ok((Rc::new("not Send"), 0)));
/// let pool = DirectExecutor; // Or any pool.
/// for expected in 1..=3 {
///     let connections = connections.clone();
///     let queries = pool.submit(move || {
///         connections.with(|(_connection, queries)| {
///             *queries += 1;
///             *queries
///         })
///     })?;
///     assert_eq!(queries.join()??, expected);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A value is dropped on the thread that made it. A worker does that as it stops, after
/// [`on_thread_stop`](crate::Hooks::on_thread_stop) and before its executor can terminate, and any
/// other thread as it ends. Once the last clone of the state is dropped, its values go sooner: at
/// once on that thread, and on each other when that next makes a value of any state.
#[doc(alias("ThreadLocal", "worker_local"))]
pub struct WorkerState<T, E>(Arc<Maker<T, E>>);

/// What the clones share. Its address tells one state from another.
struct Maker<T, E>(Box<dyn Fn() -> Result<T, E> + Send + Sync>);

/// One value of one thread. Dropping it contains a panic of the value's destructor.
struct Slot {
    /// It also keeps the address from being used again.
    maker: Weak<dyn Any>,
    /// It is `None` only during the drop.
    value: Option<Box<dyn Any>>,
}

crate::per_thread! {
    /// The values that are not lent, oldest first. No user code runs while it is borrowed.
    static SLOTS: RefCell<Vec<Slot>> = RefCell::new(Vec::new());
}

impl<T: 'static, E: 'static> WorkerState<T, E> {
    /// A state whose values are made by `make`. It makes none yet.
    pub fn new(make: impl Fn() -> Result<T, E> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Maker(Box::new(make))))
    }

    /// Lends `f` this thread's value, and makes one first if there is none.
    ///
    /// If making it fails, that error is returned and `f` is not called; the next call tries again.
    /// If `f` panics, the value may be half changed, so it is dropped and the next call makes another.
    ///
    /// A call inside `f` gets a second value. That happens when `f` joins a subtask, and the worker
    /// runs it in place: the subtask then has a value to itself, as it would on another worker.
    pub fn with<R>(&self, f: impl FnOnce(&mut T) -> R) -> Result<R, E> {
        let mut slot = self.take().map_or_else(|| self.make(), Ok)?;
        let value = slot.value.as_mut().and_then(|value| value.downcast_mut());
        let result = f(value.expect("a state's slots have its type"));
        self.put_back(slot);
        Ok(result)
    }

    /// Drops this thread's values, so that the next call makes a new one. Call it after a
    /// [`with`](Self::with) that found its connection broken: a value that is lent is not dropped.
    pub fn discard(&self) {
        drop_if(|slot| self.owns(slot));
    }

    fn owns(&self, slot: &Slot) -> bool {
        std::ptr::addr_eq(slot.maker.as_ptr(), Arc::as_ptr(&self.0))
    }

    fn take(&self) -> Option<Slot> {
        with_slots(|slots| Some(slots.remove(slots.iter().rposition(|slot| self.owns(slot))?)))
    }

    #[cold]
    fn make(&self) -> Result<Slot, E> {
        drop_if(Slot::is_orphan);
        Ok(Slot {
            value: Some(Box::new((self.0.0)()?)),
            maker: Arc::<Maker<T, E>>::downgrade(&self.0),
        })
    }

    fn put_back(&self, slot: Slot) {
        let _surplus = with_slots(|slots| {
            slots.push(slot);
            let is_over = slots.iter().filter(|slot| self.owns(slot)).count() > MAX_KEPT;
            let oldest = slots.iter().position(|slot| is_over && self.owns(slot))?;
            Some(slots.remove(oldest))
        });
    }
}

/// While the thread's locals are being destroyed there is no list, and nothing is kept.
fn with_slots<R: Default>(edit: impl FnOnce(&mut Vec<Slot>) -> R) -> R {
    (SLOTS.try_with(|slots| edit(&mut slots.borrow_mut()))).unwrap_or_default()
}

fn drop_if(matches: impl Fn(&Slot) -> bool) {
    let _matching: Vec<_> = with_slots(|slots| {
        let (matching, rest) = mem::take(slots).into_iter().partition(matches);
        *slots = rest;
        matching
    });
}

/// Drops the values of a worker that is stopping, while their destructors can still use the
/// thread's other locals.
pub(super) fn drop_all() {
    drop_if(|_| true);
}

impl Slot {
    fn is_orphan(&self) -> bool {
        self.maker.strong_count() == 0
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        contain(|| drop(self.value.take()));
    }
}

impl<T, E> Drop for Maker<T, E> {
    fn drop(&mut self) {
        drop_if(Slot::is_orphan);
    }
}

impl<T, E> Clone for WorkerState<T, E> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T, E> fmt::Debug for WorkerState<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorkerState").finish_non_exhaustive()
    }
}
