//! What core knows about the current thread, in one thread-local.
//!
//! It has no destructor, so it is cheap to reach, and other thread-locals' destructors can still
//! read it. Fields are set by [`replace`], whose guard puts the old value back.
//! Each fiber has a context of its own, which is the thread's while the fiber runs.

use std::cell::Cell;
use std::ptr::NonNull;

/// Points to a value that a call further up this thread's stack is borrowing.
///
/// The types belong to higher layers. Each pointer is therefore written and read by one file only,
/// which knows its type.
pub(crate) type Borrowed = Option<NonNull<()>>;

/// The state of one thread. Each comment names the file that uses the field.
pub(crate) struct Context {
    /// The running task's sources of interrupts (`task/frame.rs`).
    pub(crate) frame: Cell<Borrowed>,
    /// The running code's scoped values and deadline (`propagate/inherited.rs`).
    pub(crate) inherited: Cell<Borrowed>,
    /// What to call just before a task's result is published (`task/frame.rs`).
    pub(crate) before_result: Cell<Borrowed>,
    /// The task that this thread queues without notice (`task/queue_notice.rs`).
    pub(crate) unannounced: Cell<Option<NonNull<()>>>,
    /// How many tasks are running inside each other (`task/nesting.rs`).
    pub(crate) depth: Cell<u32>,
    /// The address at which the outermost task on the current stack began (`task/nesting.rs`).
    pub(crate) stack_start: Cell<usize>,
    /// How many bytes of the current stack nesting may use; 0 until known (`task/nesting.rs`).
    pub(crate) stack_allowance: Cell<usize>,
    /// The worker that this thread is (`wait/worker.rs`).
    pub(crate) worker: Cell<Borrowed>,
    /// The id of the executor that started this thread, or 0 (`wait/worker.rs`,
    /// `task/watch/alarms.rs`).
    pub(crate) started_by: Cell<u32>,
    /// Where this thread's panics are reported (`error/panic.rs`).
    pub(crate) reporter: Cell<Borrowed>,
    /// Whether a subscriber's panic is being reported (`error/log.rs`).
    pub(crate) is_reporting_subscriber: Cell<bool>,
    /// The depth at which a full executor is tried and counts no refusal (`service/rejected.rs`).
    pub(crate) uncounted_at: Cell<Option<u32>>,
    /// The key of the executor of this thread's last batch, and whether that batch cancelled
    /// tasks (`compose/batch/room.rs`).
    pub(crate) last_batch: Cell<Option<(usize, bool)>>,
    /// The id of the shares for which this thread is offering a runner (`compose/share/scheduler.rs`).
    pub(crate) offering_for: Cell<u32>,
    /// Whether waiting for room is forbidden (`task/may_block.rs`).
    pub(crate) must_not_block: Cell<bool>,
    /// See [`callback_depth`].
    callback_depth: Cell<u32>,
}

impl Context {
    /// The state of a thread or a fiber that has just started.
    pub(crate) const fn new() -> Self {
        Self {
            frame: Cell::new(None),
            inherited: Cell::new(None),
            before_result: Cell::new(None),
            unannounced: Cell::new(None),
            depth: Cell::new(0),
            stack_start: Cell::new(0),
            stack_allowance: Cell::new(0),
            worker: Cell::new(None),
            started_by: Cell::new(0),
            reporter: Cell::new(None),
            is_reporting_subscriber: Cell::new(false),
            uncounted_at: Cell::new(None),
            last_batch: Cell::new(None),
            offering_for: Cell::new(0),
            must_not_block: Cell::new(false),
            callback_depth: Cell::new(0),
        }
    }

    /// The pattern has no `..`, so that a new field cannot be forgotten.
    #[cfg(feature = "fibers")]
    fn swap(&self, other: &Self) {
        let Self {
            frame,
            inherited,
            before_result,
            unannounced,
            depth,
            stack_start,
            stack_allowance,
            worker,
            started_by,
            reporter,
            is_reporting_subscriber,
            uncounted_at,
            last_batch,
            offering_for,
            must_not_block,
            callback_depth,
        } = self;
        frame.swap(&other.frame);
        inherited.swap(&other.inherited);
        before_result.swap(&other.before_result);
        unannounced.swap(&other.unannounced);
        depth.swap(&other.depth);
        stack_start.swap(&other.stack_start);
        stack_allowance.swap(&other.stack_allowance);
        worker.swap(&other.worker);
        started_by.swap(&other.started_by);
        reporter.swap(&other.reporter);
        is_reporting_subscriber.swap(&other.is_reporting_subscriber);
        uncounted_at.swap(&other.uncounted_at);
        last_batch.swap(&other.last_batch);
        offering_for.swap(&other.offering_for);
        must_not_block.swap(&other.must_not_block);
        callback_depth.swap(&other.callback_depth);
    }
}

crate::per_thread! {
    static CONTEXT: Context = Context::new();
}

/// Runs `body` with a fiber's `own` as the thread's context, and then exchanges the two back.
#[cfg(feature = "fibers")]
pub(crate) fn with<R>(own: &Context, body: impl FnOnce() -> R) -> R {
    struct SwapBack<'a>(&'a Context);

    impl Drop for SwapBack<'_> {
        fn drop(&mut self) {
            CONTEXT.with(|threads| threads.swap(self.0));
        }
    }

    CONTEXT.with(|threads| threads.swap(own));
    let _swap_back = SwapBack(own);
    body()
}

/// Reads a field. On a platform that destroys the context as the thread ends, it is then empty.
#[inline(always)]
pub(crate) fn get<T: Copy + Default>(field: impl Fn(&Context) -> &Cell<T>) -> T {
    (CONTEXT.try_with(|context| field(context).get())).unwrap_or_default()
}

/// Sets a field for good.
#[inline(always)]
pub(crate) fn set<T>(field: impl Fn(&Context) -> &Cell<T>, value: T) {
    _ = CONTEXT.try_with(|context| field(context).set(value));
}

/// Sets a field until the guard is dropped. Keep the guard in a local variable, so that guards end
/// in reverse order and none is leaked: the [`Borrowed`] fields rely on that.
#[inline(always)]
#[must_use]
pub(crate) fn replace<T: Copy + Default>(
    field: impl Fn(&Context) -> &Cell<T>,
    value: T,
) -> impl Sized {
    struct Restore<T: Copy, F: Fn(&Context) -> &Cell<T>>(T, F);

    impl<T: Copy, F: Fn(&Context) -> &Cell<T>> Drop for Restore<T, F> {
        #[inline(always)]
        fn drop(&mut self) {
            set(&self.1, self.0);
        }
    }

    let outer = CONTEXT.try_with(|context| field(context).replace(value));
    Restore(outer.unwrap_or_default(), field)
}

/// Erases the type and the lifetime of `value`.
#[inline(always)]
pub(crate) fn borrowed<T>(value: &T) -> Borrowed {
    Some(NonNull::from(value).cast())
}

/// How many loops over the stages of a `CompletableFuture` are running inside each other. It is
/// kept here so that each fiber has its own.
#[inline(always)]
pub fn callback_depth() -> u32 {
    get(|it| &it.callback_depth)
}

/// Sets [`callback_depth`].
#[inline(always)]
pub fn set_callback_depth(depth: u32) {
    set(|it| &it.callback_depth, depth);
}
