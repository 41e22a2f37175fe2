//! Code on a stack of its own, which gives up the thread whenever it waits.
//!
//! Fibers share a thread, so these rules keep them apart:
//!
//! 1. Each has a [`Context`] of its own, which is the thread's only while the fiber runs. So its
//!    pointers lead only into that fiber's stack.
//! 2. A stack is freed only once its body has returned. This library's waits never unwind, and
//!    scopes rely on that, so a fiber that is dropped in a wait is leaked.
//! 3. None runs on an executor's thread, whose executor may keep pointers in other thread-locals.
//!    Nor is one suspended while it computes in a fork-join pool.
//! 4. A leaked stack does not keep the thread's locals alive, so a thread that has abandoned a fiber
//!    must not end. Whoever creates the fiber promises that.
#![allow(unsafe_code)]

use crate::context::{self, Context};
use crate::service::worker::TaskId;
use crate::sync::Parker;
use crate::time::simulation::{self, Awaited, CurrentFiber, Suspension};
use crate::time::{ManualClock, Moment, SYSTEM_CLOCK};
use crate::wait::blocking_call::Wait;
use crate::wait::worker;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::ptr::NonNull;
use std::rc::Rc;
use std::task::{self, Poll};
use std::time::Duration;
use std::{fmt, io, mem};

/// Twice a new thread's, since nesting may use 64 KiB of it. Pages that are not touched cost nothing.
const STACK_SIZE: usize = 4 << 20;
const MAX_SPARE_STACKS: usize = 16;

thread_local! {
    /// The stacks of finished fibers, so that each short task does not map a new one.
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// What the code on a [`Fiber`] gets from your executor in place of the system.
pub trait FiberHost {
    /// The clock that [`Clock::system`](crate::Clock::system) reads on the fiber, and so that of
    /// every sleep, timed wait and deadline.
    fn clock(&self) -> &ManualClock;

    /// Runs `body` on a new fiber, later. The library calls this where it would start a thread to
    /// watch deadlines. Such a fiber may wait for ever, which is no deadlock.
    fn spawn_helper(&self, body: Box<dyn FnOnce()>);

    /// The next random number, for the jitter of retries.
    fn random(&self) -> u64;

    /// Is shown a panic that no handle takes, and that has no executor's hooks to go to.
    fn on_panic(&self, panic: &dyn fmt::Display);
}

/// A closure on a stack of its own. Each of this library's waits suspends it, and not the thread.
///
/// With fibers, one thread can run tasks that wait for each other in any order. They share the
/// thread's locals and its locks. Dropping one that has started and not finished leaks its stack,
/// and all that is on it.
///
/// ```
/// use executor_core::kit::{Fiber, FiberHost};
/// use executor_core::{ManualClock, interrupt};
/// use std::{fmt::Display, rc::Rc, time::Duration};
///
/// struct Host(ManualClock);
///
/// impl FiberHost for Host {
///     fn clock(&self) -> &ManualClock { &self.0 }
///     fn spawn_helper(&self, _: Box<dyn FnOnce()>) { panic!("no task here has a deadline") }
///     fn random(&self) -> u64 { 0 }
///     fn on_panic(&self, panic: &dyn Display) { eprintln!("{panic}") }
/// }
///
/// let (host, hour) = (Rc::new(Host(ManualClock::new())), Duration::from_secs(3600));
/// // SAFETY: it is run to its end.
/// let mut fiber = unsafe { Fiber::new(host.clone(), move || interrupt::sleep(hour).unwrap()) }?;
/// fiber.resume();
/// assert_eq!(fiber.time_left(), Some(hour));
/// host.0.advance(hour);
/// assert!(fiber.is_ready());
/// fiber.resume();
/// assert!(fiber.is_finished());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Fiber {
    /// Present until the body has returned.
    coroutine: Option<Coroutine<(), Suspension, ()>>,
    inside: Rc<Inside>,
    /// The fiber's context while it is suspended, and the resumer's while it runs.
    context: Context,
    suspension: Option<Suspension>,
}

/// What the code on a fiber reaches through [`simulation::current`].
struct Inside {
    host: Rc<dyn FiberHost>,
    /// Is set as the body starts, and lies on the fiber's stack.
    yielder: Cell<Option<NonNull<Yielder<(), Suspension>>>>,
}

impl Fiber {
    /// Creates a fiber that has not started. It fails if the system has no memory for a stack.
    ///
    /// # Safety
    ///
    /// This thread must not end while the fiber [needs it](Self::needs_its_thread), whether the
    /// fiber has been dropped or not. Its body may have lent a thread-local to a scope's tasks.
    pub unsafe fn new(host: Rc<dyn FiberHost>, body: impl FnOnce() + 'static) -> io::Result<Self> {
        // A coroutine takes a closure of at most 1 KiB.
        let body = Box::new(body);
        let spare = SPARE_STACKS.try_with(|it| it.borrow_mut().pop());
        let stack = (spare.ok().flatten()).map_or_else(|| DefaultStack::new(STACK_SIZE), Ok)?;
        let yielder = Cell::new(None);
        let inside = Rc::new(Inside { host, yielder });
        let own = Rc::clone(&inside);
        let coroutine = Coroutine::with_stack(stack, move |yielder, ()| {
            own.yielder.set(Some(NonNull::from(yielder)));
            body();
        });
        Ok(Self {
            coroutine: Some(coroutine),
            inside,
            context: Context::new(),
            suspension: None,
        })
    }

    /// Runs the body until it waits or returns. If the fiber is not [ready](Self::is_ready), its
    /// wait just begins again.
    ///
    /// # Panics
    ///
    /// If the body does, if it has finished, or on one of an executor's threads.
    pub fn resume(&mut self) {
        assert!(
            context::get(|it| &it.started_by) == 0
                && worker::with_current(|_| ()).is_none()
                && !simulation::is_forbidden(),
            "a fiber cannot run on an executor's worker"
        );
        let coroutine = self.coroutine.as_mut().expect("the fiber has finished");
        self.suspension = None;
        let resume = || coroutine.resume(()).as_yield();
        let fiber = Rc::clone(&self.inside);
        self.suspension = context::with(&self.context, || simulation::with(Some(fiber), resume));
        if let Some(finished) = self.coroutine.take_if(|it| it.done()) {
            keep_for_reuse(finished.into_stack());
        }
    }

    /// Whether the body has returned or panicked.
    pub fn is_finished(&self) -> bool {
        self.coroutine.as_ref().is_none_or(Coroutine::done)
    }

    /// Whether it is suspended in the middle of its work. An idle [helper](FiberHost::spawn_helper)
    /// is not.
    pub fn needs_its_thread(&self) -> bool {
        self.suspension.is_some() && self.awaited() != Some(simulation::ALARM)
    }

    /// Whether it has yet to start, has been woken, or has reached the end of a timed wait.
    ///
    /// A wake-up also unparks the thread, so one with no ready fiber may [`std::thread::park`].
    pub fn is_ready(&self) -> bool {
        match &self.suspension {
            Some(wait) => wait.parker.has_permit() || wait.deadline <= wait.clock.moment(),
            None => !self.is_finished(),
        }
    }

    /// How far the host's clock must move to end its wait, if that would end it.
    pub fn time_left(&self) -> Option<Duration> {
        let (wait, clock) = (self.suspension.as_ref()?, self.inside.host.clock());
        let is_timed = wait.deadline != Moment::NEVER && wait.clock.is(clock);
        is_timed.then(|| wait.deadline.since(clock.moment()))
    }

    /// The task that it is waiting for, if it is waiting for one.
    pub fn awaited_task(&self) -> Option<TaskId> {
        self.suspension.as_ref()?.awaited.task.map(TaskId)
    }

    /// What it is waiting for, such as "a CompletableFuture", if the wait has said.
    pub fn awaited(&self) -> Option<&'static str> {
        self.suspension.as_ref()?.awaited.description
    }

    /// Suspends the calling fiber, and leaves it ready. Outside a fiber it does nothing.
    pub fn yield_now() {
        if simulation::is_on_fiber() {
            SYSTEM_CLOCK.park(&Parker::fresh(), Moment::ORIGIN, Awaited::default());
        }
    }

    /// Polls `future` to its end. The calling fiber, or else the thread, waits in between.
    pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
        let mut future = pin!(future.into_future());
        let mut wait = Wait::uninterruptible().described_as("a future");
        let waker = wait.waker();
        loop {
            if let Poll::Ready(output) =
                (future.as_mut()).poll(&mut task::Context::from_waker(&waker))
            {
                return output;
            }
            // This wait cannot fail.
            _ = wait.park();
        }
    }
}

fn keep_for_reuse(stack: DefaultStack) {
    _ = SPARE_STACKS.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        if spare.len() < MAX_SPARE_STACKS {
            spare.push(stack);
        }
    });
}

impl Drop for Fiber {
    fn drop(&mut self) {
        // Rule 2.
        mem::forget(self.coroutine.take_if(|it| it.started() && !it.done()));
    }
}

impl CurrentFiber for Inside {
    fn clock(&self) -> &ManualClock {
        self.host.clock()
    }

    fn suspend(&self, until: Suspension) {
        let yielder = self.yielder.get().expect("the body has started");
        // SAFETY: this is the current fiber only during its `resume`, and no caller keeps it
        // beyond one call. So its body is running, and the yielder lives as long as that.
        unsafe { yielder.as_ref() }.suspend(until);
    }

    fn spawn_helper(&self, body: Box<dyn FnOnce()>) {
        self.host.spawn_helper(body);
    }

    fn random(&self) -> u64 {
        self.host.random()
    }

    fn report_panic(&self, panic: &dyn fmt::Display) {
        self.host.on_panic(panic);
    }
}

impl fmt::Debug for Fiber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fiber")
            .field("is_ready", &self.is_ready())
            .field("is_finished", &self.is_finished())
            .field("awaited", &self.awaited())
            .finish_non_exhaustive()
    }
}
