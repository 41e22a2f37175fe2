//! The one allocation behind a task with a handle, and running the body in it.
//!
//! The numbered rules are those of [`super::state`].
#![allow(unsafe_code)]

use super::body::Body;
use super::frame;
use super::info::RunOutcome;
use super::listeners::Listeners;
use super::raw::{Access, Head, Header, RawTask, Step, VTable};
use super::refs::{JoinRef, RunRef};
use super::state::{Finish, State};
use crate::error::{Panic, contain_for};
use crate::sync::Ordering::Relaxed;
use crate::sync::{AtomicU32, UnsafeCell, recycler};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::pin::Pin;
use std::ptr::{self, NonNull};

/// `repr(C)` lets a pointer to the cell stand for a pointer to its head.
#[repr(C)]
struct Cell<B: Body> {
    head: Head<B::Shared>,
    slot: UnsafeCell<Slot<B>>,
}

/// Holds first the body and then its output.
enum Slot<B: Body> {
    Body(B),
    Output(Result<B::Output, Panic>),
    Empty,
}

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

/// Makes the cell for a body that borrows. Its references may outlive the borrows.
///
/// # Safety
///
/// Before any borrow in `B` or its output ends, the task must have exited. By rule 3 only the
/// `JoinRef`, which has the output's type, can touch the slot after that.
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
        head: Head { header: Header { state: _, executor_id: _, position: _, listeners: _, vtable: _ },
                     shared: _ },
        slot: _,
    }: &Cell<B>| ();
    let cell = recycler::obtain::<Cell<B>>();
    // SAFETY: the memory is ours, and every field is written. One by one, because a whole cell
    // would be built on the stack first, and reading that back stalls the CPU.
    unsafe {
        let cell = cell.as_ptr();
        let header = &raw mut (*cell).head.header;
        (&raw mut (*header).state).write(State::new(B::ANNOUNCED));
        (&raw mut (*header).executor_id).write(AtomicU32::new(0));
        (&raw mut (*header).position).write(AtomicU32::new(0));
        (&raw mut (*header).listeners).write(Listeners::default());
        (&raw mut (*header).vtable).write(vtable);
        (&raw mut (*cell).head.shared).write(shared);
        (&raw mut (*cell).slot).write(UnsafeCell::new(Slot::Body(body)));
    }
    // SAFETY: a new state counts these two references.
    let raw = || unsafe { RawTask::from_ptr(cell.as_ptr().cast()) };
    (RunRef(raw()), JoinRef(raw(), PhantomData))
}

impl<B: Body> Cell<B> {
    const VTABLE: VTable = VTable {
        run: Self::run,
        take_output: Self::take_output,
        into_value: Self::into_value,
        empty_slot: Self::empty_slot,
        cancelled: Self::cancelled,
        expired: Self::expired,
        free: Self::free,
        is_scoped: false,
    };
    const SCOPED_VTABLE: VTable = VTable {
        is_scoped: true,
        ..Self::VTABLE
    };

    /// # Safety
    ///
    /// The caller owns the slot, and holds a reference throughout.
    #[inline]
    unsafe fn with_slot<R>(cell: NonNull<Header>, edit: impl FnOnce(&mut Slot<B>) -> R) -> R {
        // SAFETY: the cell is alive, and the slot has one owner at a time.
        unsafe { (cell.cast::<Self>().as_ref().slot).with_mut(|slot| edit(&mut *slot)) }
    }

    /// # Safety
    ///
    /// The caller gives up a reference, and has it back if the answer is `Again`. `access` is true.
    unsafe fn run(cell: NonNull<Header>, name: Option<&str>, access: Access) -> Step<()> {
        // SAFETY: as required.
        let raw = unsafe { RawTask::<B::Shared>::from_ptr(cell.as_ptr().cast()) };
        let is_unshared = access == Access::Exclusive && raw.header().state.claim_unshared();
        if !is_unshared && !raw.header().state.claim() {
            return Step::Last(RunOutcome::Skipped);
        }
        let mut outcome = RunOutcome::Completed;
        let step = |slot: &mut Slot<B>| {
            let Slot::Body(body) = slot else {
                unreachable!("an unclaimed slot holds the body");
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
            output.map(|output| Self::refill(raw.header(), slot, || Slot::Output(output)))
        };
        // SAFETY: the claim gave us the slot (rule 1).
        if unsafe { Self::with_slot(cell, step) }.is_none() {
            if raw.header().state.unclaim() {
                mem::forget(raw);
                return Step::Again((), outcome);
            }
            // SAFETY: the claim is still ours.
            unsafe { raw.empty_and_exit(false) };
            return Step::Last(outcome);
        }
        let succeeded = outcome == RunOutcome::Completed;
        if is_unshared && raw.header().state.finish_unshared(succeeded) {
            mem::forget(raw);
            return Step::Last(outcome);
        }
        raw.announce_result();
        match raw.header().state.finish(succeeded) {
            Finish::Released => mem::forget(raw),
            Finish::Listened => raw.notify(),
            // SAFETY: the claim is still ours.
            Finish::Unwanted => unsafe { raw.empty_and_exit(false) },
        }
        Step::Last(outcome)
    }

    /// Like `*slot = next()`, but a panic in the old contents' destructor goes to the task's executor.
    #[inline(always)]
    fn refill(header: &Header, slot: &mut Slot<B>, next: impl FnOnce() -> Slot<B>) {
        let slot = ptr::from_mut(slot);
        // SAFETY: neither `contain_for` nor `next` unwinds, so what is dropped is overwritten.
        unsafe {
            contain_for(|| header.executor_id.load(Relaxed), || slot.drop_in_place());
            slot.write(next());
        }
    }

    /// # Safety
    ///
    /// The slot has passed to the caller by rule 3, and `into` is an `Option` of the output.
    unsafe fn take_output(cell: NonNull<Header>, into: *mut ()) {
        // SAFETY: as required. The body is gone by now, so nothing pinned is moved.
        unsafe {
            let slot = Self::with_slot(cell, |slot| mem::replace(slot, Slot::Empty));
            if let Slot::Output(output) = slot {
                into.cast::<Option<_>>().write(Some(output));
            }
        }
    }

    /// Moves the body's value to `into` and frees the cell. Does neither if there is no value.
    ///
    /// # Safety
    ///
    /// The slot has passed to the caller by rule 3, and it holds the only reference.
    unsafe fn into_value(cell: NonNull<Header>, into: *mut ()) -> bool {
        // SAFETY: as required. The value is overwritten without being dropped, so it has moved.
        unsafe {
            let has_value = Self::with_slot(cell, |slot| {
                let Slot::Output(Ok(value)) = slot else {
                    return false;
                };
                into.cast::<B::Output>().write(ptr::read(value));
                ptr::write(slot, Slot::Empty);
                true
            });
            if has_value {
                Self::free(cell);
            }
            has_value
        }
    }

    /// # Safety
    ///
    /// The caller owns the slot.
    unsafe fn empty_slot(cell: NonNull<Header>) {
        // SAFETY: as required.
        unsafe {
            Self::with_slot(cell, |slot| {
                Self::refill(cell.as_ref(), slot, || Slot::Empty)
            })
        }
    }

    /// Returns whether the runner's reference has passed to the caller.
    ///
    /// # Safety
    ///
    /// The caller holds a reference.
    unsafe fn cancelled(cell: NonNull<Header>) -> bool {
        // SAFETY: this only borrows the caller's reference.
        let raw = ManuallyDrop::new(unsafe { RawTask::from_ptr(cell.as_ptr().cast()) });
        let own = B::withdraw(&raw).filter(|run_ref| run_ref.raw().is(&raw));
        own.map(ManuallyDrop::new).is_some()
    }

    /// # Safety
    ///
    /// The caller owns the slot, and holds a reference.
    unsafe fn expired(cell: NonNull<Header>) {
        // SAFETY: as required. This only borrows the caller's reference, and the body stays in the
        // cell until it is dropped in place.
        unsafe {
            let raw = ManuallyDrop::new(RawTask::from_ptr(cell.as_ptr().cast()));
            let error = raw.header().state.load().cancel_error();
            Self::with_slot(cell, |slot| {
                if let Slot::Body(body) = slot {
                    Pin::new_unchecked(body).expired(&raw, error);
                }
            });
        }
    }

    /// # Safety
    ///
    /// The last reference has just been given up.
    #[inline]
    unsafe fn free(cell: NonNull<Header>) {
        let cell = cell.cast::<Self>();
        // SAFETY: the cell came from the recycler, and nobody else has it.
        unsafe {
            cell.drop_in_place();
            recycler::give_back(cell);
        }
    }
}
