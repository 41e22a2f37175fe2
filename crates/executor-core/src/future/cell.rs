//! The one allocation behind a task with a handle, and the three kinds of pointer to it.
//!
//! A [`RunRef`] runs the body, a [`JoinRef`] collects the output, and a [`RawTask`] only watches or
//! cancels. Each owns one reference. The numbered rules are those of [`super::state`].
#![allow(unsafe_code)]

use super::body::Body;
use super::listeners::Listeners;
use super::state::{Cancel, Finish, IfRunning, State};
use crate::error::{contain, contain_for};
use crate::sync::Ordering::Relaxed;
use crate::sync::{AtomicU32, UnsafeCell, recycler};
use crate::task::frame;
use crate::{Panic, RunOutcome, TaskError};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::pin::Pin;
use std::ptr::{self, NonNull};

/// `repr(C)` here and on `Head` lets a pointer to the cell stand for a pointer to either prefix.
#[repr(C)]
struct Cell<B: Body> {
    head: Head<B::Shared>,
    stage: UnsafeCell<Stage<B>>,
}

#[repr(C)]
struct Head<S> {
    header: Header,
    shared: S,
}

pub(super) struct Header {
    pub(super) state: State,
    /// The id of the executor that last queued the task, or 0. It is only a hint.
    pub(super) home: AtomicU32,
    pub(super) listeners: Listeners,
    vtable: &'static VTable,
}

enum Stage<B: Body> {
    Body(B),
    Output(Result<B::Output, Panic>),
    Empty,
}

/// The operations that need the body's type. Each requires a pointer to a live cell of that type.
struct VTable {
    run: unsafe fn(NonNull<Header>, Option<&str>) -> Step<()>,
    take_output: unsafe fn(NonNull<Header>, *mut ()),
    empty_stage: unsafe fn(NonNull<Header>),
    cancelled: unsafe fn(NonNull<Header>),
    free: unsafe fn(NonNull<Header>),
    /// Whether the body may borrow, so that its owner is waiting for it.
    is_scoped: bool,
}

/// What came of [`RunRef::run`].
#[derive(Debug)]
#[must_use]
pub enum Step<T> {
    /// The task is over.
    Last(RunOutcome),
    /// This step ended so, but the body has more to do. The ticket runs its next step.
    Again(T, RunOutcome),
}

/// A reference to a task's state, and to the value `S` that its body keeps beside it.
#[repr(transparent)]
pub struct RawTask<S = ()>(NonNull<Header>, PhantomData<fn(S) -> S>);

// SAFETY: a link lends only the header, which is synchronised, and `S`, which `Body` requires to
// be `Send + Sync`. It may drop the body on any thread, and `Body` requires that to be `Send`.
unsafe impl<S> Send for RawTask<S> {}
// SAFETY: as above.
unsafe impl<S> Sync for RawTask<S> {}

/// The right to run a task. Dropping it cancels the task.
#[derive(Debug)]
pub struct RunRef<S = ()>(RawTask<S>);

/// The right to a task's output. It is invariant in `T` and, like a mutex, `Sync` for `T: Send`.
pub struct JoinRef<T, S = ()>(RawTask<S>, PhantomData<std::sync::Mutex<T>>);

/// Makes the cell for `body`.
#[inline]
pub fn allocate<B: Body<Output: 'static> + 'static>(body: B, shared: B::Shared) -> Ends<B> {
    // SAFETY: nothing is borrowed.
    unsafe { allocate_with(&Cell::<B>::VTABLE, body, shared) }
}

type Ends<B> = (
    RunRef<<B as Body>::Shared>,
    JoinRef<<B as Body>::Output, <B as Body>::Shared>,
);

/// Makes the cell for a body that borrows. The ticket and links may outlive the borrows.
///
/// # Safety
///
/// Before any borrow in `B` or its output ends, the task must have exited and the receipt must
/// have been dropped. The stage is then empty for good, by rule 3.
#[inline]
pub(crate) unsafe fn allocate_borrowing<B: Body>(body: B, shared: B::Shared) -> Ends<B> {
    // SAFETY: as required.
    unsafe { allocate_with(&Cell::<B>::SCOPED_VTABLE, body, shared) }
}

/// # Safety
///
/// As for [`allocate_borrowing`], and `vtable` is one of `Cell<B>`'s.
#[inline]
unsafe fn allocate_with<B: Body>(vtable: &'static VTable, body: B, shared: B::Shared) -> Ends<B> {
    // A new field stops this from compiling, so that it cannot be left unwritten below.
    #[rustfmt::skip]
    let _ = |Cell {
        head: Head { header: Header { state: _, home: _, listeners: _, vtable: _ }, shared: _ },
        stage: _,
    }: &Cell<B>| ();
    let cell = recycler::obtain::<Cell<B>>();
    // SAFETY: the memory is ours, and every field is written. One by one, because a whole cell
    // would be built on the stack first, and reading that back stalls the CPU.
    unsafe {
        let cell = cell.as_ptr();
        let header = &raw mut (*cell).head.header;
        (&raw mut (*header).state).write(State::new());
        (&raw mut (*header).home).write(AtomicU32::new(0));
        (&raw mut (*header).listeners).write(Listeners::default());
        (&raw mut (*header).vtable).write(vtable);
        (&raw mut (*cell).head.shared).write(shared);
        (&raw mut (*cell).stage).write(UnsafeCell::new(Stage::Body(body)));
    }
    let raw = || RawTask(cell.cast(), PhantomData);
    (RunRef(raw()), JoinRef(raw(), PhantomData))
}

impl<B: Body> Cell<B> {
    const VTABLE: VTable = VTable {
        run: Self::run,
        take_output: Self::take_output,
        empty_stage: Self::empty_stage,
        cancelled: Self::cancelled,
        free: Self::free,
        is_scoped: false,
    };
    const SCOPED_VTABLE: VTable = VTable {
        is_scoped: true,
        ..Self::VTABLE
    };

    /// # Safety
    ///
    /// The caller owns the stage, and holds a reference throughout.
    #[inline]
    unsafe fn with_stage<R>(cell: NonNull<Header>, edit: impl FnOnce(&mut Stage<B>) -> R) -> R {
        // SAFETY: the cell is alive, and the stage has one owner at a time.
        unsafe { (cell.cast::<Self>().as_ref().stage).with_mut(|stage| edit(&mut *stage)) }
    }

    /// # Safety
    ///
    /// The caller gives up a reference, and has it back if the answer is `Again`.
    unsafe fn run(cell: NonNull<Header>, name: Option<&str>) -> Step<()> {
        let raw = RawTask::<B::Shared>(cell, PhantomData);
        if !raw.header().state.claim() {
            return Step::Last(RunOutcome::Skipped);
        }
        let mut outcome = RunOutcome::Completed;
        let step = |stage: &mut Stage<B>| {
            let Stage::Body(body) = stage else {
                unreachable!("an unclaimed stage holds the body");
            };
            // SAFETY: the body stays in the cell until it is dropped in place.
            let mut body = unsafe { Pin::new_unchecked(body) };
            let output = match frame::run(Some(raw.erased()), name, || body.as_mut().step(&raw)) {
                Ok(output) => output.map(Ok),
                Err(panic) => {
                    outcome = RunOutcome::Panicked;
                    body.panicked(panic).map(Err)
                }
            };
            output.map(|output| Self::refill(raw.header(), stage, || Stage::Output(output)))
        };
        // SAFETY: the claim gave us the stage (rule 1).
        if unsafe { Self::with_stage(cell, step) }.is_none() {
            if raw.header().state.unclaim() {
                mem::forget(raw);
                return Step::Again((), outcome);
            }
            // SAFETY: the claim is still ours.
            unsafe { raw.empty_and_exit() };
            return Step::Last(outcome);
        }
        match raw.header().state.finish(outcome == RunOutcome::Completed) {
            Finish::Released => mem::forget(raw),
            Finish::Listened => raw.header().notify(),
            // SAFETY: the claim is still ours.
            Finish::Unwanted => unsafe { raw.empty_and_exit() },
        }
        Step::Last(outcome)
    }

    /// Like `*stage = next()`, but a panic in the old contents' destructor goes to the task's executor.
    #[inline(always)]
    fn refill(header: &Header, stage: &mut Stage<B>, next: impl FnOnce() -> Stage<B>) {
        let stage = ptr::from_mut(stage);
        // SAFETY: neither `contain_for` nor `next` unwinds, so what is dropped is overwritten.
        unsafe {
            contain_for(|| header.home.load(Relaxed), || stage.drop_in_place());
            stage.write(next());
        }
    }

    /// # Safety
    ///
    /// The stage has passed to the caller by rule 3, and `into` is an `Option` of the output.
    unsafe fn take_output(cell: NonNull<Header>, into: *mut ()) {
        // SAFETY: as required. The body is gone by now, so nothing pinned is moved.
        unsafe {
            let stage = Self::with_stage(cell, |stage| mem::replace(stage, Stage::Empty));
            if let Stage::Output(output) = stage {
                into.cast::<Option<_>>().write(Some(output));
            }
        }
    }

    /// # Safety
    ///
    /// The caller owns the stage.
    unsafe fn empty_stage(cell: NonNull<Header>) {
        // SAFETY: as required.
        unsafe {
            Self::with_stage(cell, |stage| {
                Self::refill(cell.as_ref(), stage, || Stage::Empty)
            })
        }
    }

    /// # Safety
    ///
    /// The caller holds a reference.
    unsafe fn cancelled(cell: NonNull<Header>) {
        B::cancelled(&ManuallyDrop::new(RawTask(cell, PhantomData)));
    }

    /// # Safety
    ///
    /// The last reference has just been given up.
    unsafe fn free(cell: NonNull<Header>) {
        let cell = cell.cast::<Self>();
        // SAFETY: the cell came from the recycler, and nobody else has it.
        unsafe {
            cell.drop_in_place();
            recycler::give_back(cell);
        }
    }
}

impl Header {
    pub(super) fn is_scoped(&self) -> bool {
        self.vtable.is_scoped
    }

    pub(super) fn notify(&self) {
        self.listeners.notify(&self.state);
    }
}

impl<S> RawTask<S> {
    #[inline]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: our reference keeps the cell alive.
        unsafe { self.0.as_ref() }
    }

    /// The value that the body keeps beside the state.
    #[inline]
    pub fn shared(&self) -> &S {
        // SAFETY: the cell begins with a `Head<S>`; or `S` is `()`, which takes no room.
        unsafe { &self.0.cast::<Head<S>>().as_ref().shared }
    }

    /// The same link, without the knowledge of `S`.
    #[inline]
    pub fn erased(&self) -> &RawTask {
        // SAFETY: links of all types are transparent wrappers of the same pointer.
        unsafe { &*ptr::from_ref(self).cast() }
    }

    /// Whether both lead to one task.
    #[inline]
    pub fn is<Other>(&self, other: &RawTask<Other>) -> bool {
        self.0 == other.0
    }

    /// The cell's address, which tells the task from all others while this link lives.
    #[inline]
    pub fn as_ptr(&self) -> *const () {
        self.0.as_ptr().cast_const().cast()
    }

    /// The link that [`Self::as_ptr`] was called on.
    ///
    /// # Safety
    ///
    /// That was a `RawTask<S>`. The result stands in for its reference: only one of the two may be
    /// dropped, and neither is used after that.
    #[inline]
    pub unsafe fn from_ptr(cell: *const ()) -> Self {
        // SAFETY: `as_ptr` never returns null.
        let cell = unsafe { NonNull::new_unchecked(cell.cast_mut()) };
        Self(cell.cast(), PhantomData)
    }

    pub(super) fn cancel_with(&self, if_running: IfRunning) -> bool {
        let header = self.header();
        match header.state.cancel(if_running) {
            Cancel::TooLate => return false,
            // SAFETY: we hold a reference, and the cancel gave us the stage (rule 1).
            Cancel::Claimed => unsafe {
                // A ticket that is being dropped is in no queue, so there is nobody to tell.
                if if_running != IfRunning::Abstain {
                    contain(|| (header.vtable.cancelled)(self.0));
                }
                self.empty_and_exit();
            },
            Cancel::WhileRunning(before) if before.is_listened() => header.notify(),
            Cancel::WhileRunning(_) => {}
        }
        true
    }

    /// # Safety
    ///
    /// The caller holds the claim, which ends here.
    unsafe fn empty_and_exit(&self) {
        let header = self.header();
        // SAFETY: the claimer owns the stage.
        let empty = || unsafe { (header.vtable.empty_stage)(self.0) };
        match header.is_scoped() {
            // A destructor that submits to the scope must not wait for this very task to exit.
            true => frame::inside(self.erased(), empty),
            false => empty(),
        }
        if header.state.exit().is_listened() {
            header.notify();
        }
    }
}

impl<S> Clone for RawTask<S> {
    #[inline]
    fn clone(&self) -> Self {
        self.header().state.add_reference();
        Self(self.0, PhantomData)
    }
}

impl<S> Drop for RawTask<S> {
    #[inline]
    fn drop(&mut self) {
        let free = self.header().vtable.free;
        if self.header().state.drop_reference() {
            // SAFETY: that was the last reference.
            unsafe { free(self.0) }
        }
    }
}

impl<S> RunRef<S> {
    /// The task's state.
    #[inline]
    pub fn raw(&self) -> &RawTask<S> {
        &self.0
    }

    /// Runs one step of the body, unless the task has been cancelled. Never unwinds.
    #[inline]
    pub fn run(self, name: Option<&str>) -> Step<Self> {
        let this = ManuallyDrop::new(self);
        let run = this.0.header().vtable.run;
        // SAFETY: we give up our reference, and use it again only if it is handed back.
        match unsafe { run(this.0.0, name) } {
            Step::Last(outcome) => Step::Last(outcome),
            Step::Again((), outcome) => Step::Again(ManuallyDrop::into_inner(this), outcome),
        }
    }
}

impl<S> Drop for RunRef<S> {
    #[inline]
    fn drop(&mut self) {
        if !self.0.is_done() {
            self.0.cancel_with(IfRunning::Abstain);
        }
    }
}

impl<T, S> JoinRef<T, S> {
    /// The task's state.
    #[inline]
    pub fn raw(&self) -> &RawTask<S> {
        &self.0
    }

    /// The same receipt, without the knowledge of `S`.
    pub fn erase(self) -> JoinRef<T> {
        JoinRef(
            RawTask(ManuallyDrop::new(self).0.0, PhantomData),
            PhantomData,
        )
    }

    /// Drops a receipt whose result has been taken, so that there is no stage left to empty.
    #[inline]
    pub(super) fn drop_spent(self) {
        drop(RawTask::<S>(ManuallyDrop::new(self).0.0, PhantomData));
    }

    /// The result, if the task is done and the result has not been taken. A panic is unclaimed.
    #[inline]
    pub(super) fn take(&mut self) -> Option<Result<T, TaskError>> {
        let header = self.0.header();
        let state = header.state.load();
        if state.is_cancelled() {
            return Some(Err(TaskError::Cancelled));
        }
        let mut output = None::<Result<T, Panic>>;
        if state.is_done() {
            // SAFETY: the task finished while this receipt existed, so the stage is ours (rule 3).
            // `T` is the body's output type.
            unsafe { (header.vtable.take_output)(self.0.0, (&raw mut output).cast()) };
        }
        Some(output?.map_err(TaskError::Panicked))
    }
}

impl<T, S> Drop for JoinRef<T, S> {
    #[inline]
    fn drop(&mut self) {
        let header = self.0.header();
        if header.state.drop_handle() {
            // SAFETY: the stage is ours, by rule 3.
            unsafe { (header.vtable.empty_stage)(self.0.0) };
        }
    }
}
