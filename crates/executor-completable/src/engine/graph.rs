//! The graph of chains: the types that point to each other, and the rules for changing them.
//!
//! One lock guards each chain. No two chains are ever locked together, and user code, destructors
//! included, never runs under the lock: it is put on the [`Trampoline`].
//!
//! 1. A chain waits for one source at a time, and `generation` numbers these waits. Only a
//!    [`Promise`] of the current generation can feed it, and feeding ends the generation.
//! 2. The outcome is set once: by feeding a chain that has no steps left, or by hand.
//! 3. Ending it by hand ends the last stage only. The steps before it still run, for nobody,
//!    unless [`Chain::prune`] drops them.
//! 4. Steps are added only by the sole future of a pending chain that has no dependents.
//! 5. A chain and its source point to each other. The source breaks that cycle when it feeds the
//!    chain, if only by being dropped, or says that it [never](Source::Never) will.

use super::dependents::{Dependents, Key};
use super::exception::Exception;
use super::outcome::{Cloner, Outcome};
use executor_core::runtime::{JoinRef, RawTask};
use executor_core::sync::{Arc, AtomicBool, Mutex, RecycledArc};
use std::collections::VecDeque;
use std::sync::Weak;
use std::task::Waker;

/// A run of stages of which only the last can be observed.
pub(crate) struct Chain {
    /// Written under the lock, so that waiters can look without it.
    pub(super) is_done: AtomicBool,
    /// Whether `joiners` has ever had an entry, for the same purpose.
    pub(super) is_joined: AtomicBool,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) generation: u64,
    /// What this generation waits for, or what fed the steps that are running.
    pub(super) source: Source,
    /// The steps that have not begun.
    pub(super) steps: VecDeque<Box<dyn Step>>,
    /// Present from the end until the last future has gone.
    pub(super) outcome: Option<Outcome>,
    /// The number of [`RawFuture`]s.
    pub(super) futures: usize,
    pub(super) dependents: Dependents<Dependent>,
    /// Present if the last stage's future has been cloned.
    pub(super) cloner: Option<Cloner>,
    /// The workers whose join depends on this chain, each with whether that is through a race.
    /// Boxed, because few chains have one.
    pub(super) joiners: Option<Box<Joiners>>,
    /// Whether the source is a task that will tell the joiners when it is queued.
    pub(super) is_task_watched: bool,
    /// How it was ended by hand, or how its readers gave up.
    pub(super) given_up: Propagation,
    /// How a timer will end it, if nothing else does.
    pub(super) timer: Option<Propagation>,
}

/// The reading side of a chain: a future without its type.
pub(crate) struct RawFuture {
    pub(super) target: Target,
    /// Where the last poll left its waker.
    pub(super) waker: Option<Key>,
}

pub(super) enum Target {
    Chain(RecycledArc<Chain>),
    /// The task of `supply_async`, which gets a chain only if it needs one. It has no other future.
    Task(JoinRef<(), Slot>),
    /// The outcome has been taken.
    Spent,
}

pub(super) type Slot = super::slot::Slot<RecycledArc<Chain>>;

/// The writing side of a chain, for one generation. When that is over, it does nothing.
#[derive(Clone)]
pub(crate) struct Promise {
    pub(super) chain: RecycledArc<Chain>,
    pub(super) generation: u64,
}

/// What a chain waits for. It is remembered in order to cancel it, interrupt it or help it along.
#[derive(Default)]
pub(super) enum Source {
    /// A completer, or nothing.
    #[default]
    Unknown,
    /// `any_of` with no inputs, or a chain that can only wait for that.
    Never,
    /// The task of an async stage.
    Task(JoinRef<()>),
    /// A task whose handle is kept elsewhere.
    Adopted(RawTask),
    Input(Subscription),
    Inputs(Box<Inputs>),
}

/// A place among the dependents of a chain.
pub(super) struct Subscription {
    pub(super) chain: RecycledArc<Chain>,
    pub(super) key: Key,
    /// Whether that chain, or one that it waited for, had been cloned. It may then be long-lived.
    pub(super) is_shared: bool,
}

/// The inputs of a [`FanIn`] that were pending when it was made.
pub(super) struct Inputs {
    pub(super) subscriptions: Vec<Subscription>,
    pub(super) until: Until,
    /// Whether any subscription is.
    pub(super) is_shared: bool,
}

pub(super) enum Dependent {
    Chain(Promise),
    /// A fan-in, and the chain's index among its inputs.
    FanIn(Arc<FanIn>, usize),
    /// Hears of the end, but does not read the outcome.
    Watcher(Waker),
}

/// Collects the outcomes of several chains for one.
pub(super) struct FanIn {
    pub(super) until: Until,
    pub(super) merge: Merge,
    pub(super) arrivals: Mutex<Arrivals>,
}

pub(super) struct Arrivals {
    /// Taken by whoever decides the outcome.
    pub(super) promise: Option<Promise>,
    pub(super) outcomes: Vec<Option<Outcome>>,
    /// The inputs that have not arrived, and one more while inputs are being added.
    pub(super) missing: usize,
}

/// Makes one outcome of those of all the inputs, in their order, when none was decisive.
pub(crate) type Merge = fn(&mut dyn Iterator<Item = Outcome>) -> Result<Outcome, Exception>;

/// Which outcome of one input, if any, decides a fan-in before the others have ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Until {
    All,
    FirstFailure,
    /// The same, and the other inputs are cancelled.
    FirstFailureThenCancel,
    FirstSuccess,
    First,
}

/// A worker that joins a future, as the chains that it waits for see it.
#[derive(Default)]
pub(super) struct Joiner {
    /// The chains that it must look at again, each with whether it is in a race; and its waker.
    pub(super) changes: Mutex<(ChangedChains, Option<Waker>)>,
}

/// What becomes of the stages that lead to an outcome, once nobody can read that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Propagation {
    /// All run. The future was only dropped.
    #[default]
    None,
    /// [`Chain::prune`] may drop those with [`Effects::Unlikely`]. The stage was ended by hand.
    Captureless,
    /// It may drop those with [`Effects::Possible`] too. The reader lost a race or timed out.
    Mapping,
    /// All are dropped, and running ones are interrupted.
    All,
}

/// Whether a closure is there for something besides its result.
#[derive(Clone, Copy)]
pub(crate) enum Effects {
    /// It captures nothing.
    Unlikely,
    Possible,
    /// It has no result.
    Certain,
}

/// A stage that has not begun.
pub(crate) trait Step: Send {
    /// Replaces the outcome in place: copying it in and out would cost more than all the rest.
    /// Never unwinds.
    fn run(self: Box<Self>, _: &mut Option<Outcome>, _: &Promise, _: &mut Trampoline) -> Next;

    fn effects(&self) -> Effects;
}

/// What a step leaves its caller to do.
pub(crate) enum Next {
    Continue,
    Follow(RawFuture),
    /// A task has a copy of the promise, and will carry on.
    Leave,
}

/// What a closure returned.
pub(crate) enum Returned {
    Outcome(Outcome),
    /// Another future, whose outcome is to be the stage's.
    Future(RawFuture),
}

/// Something to do outside all locks. No job unwinds.
pub(super) enum Job {
    Run(Box<dyn Step>, Promise, Outcome),
    /// `None` says that there will never be an outcome.
    Deliver(Dependent, Option<Outcome>),
    Release(Source, Propagation),
    Discard(VecDeque<Box<dyn Step>>),
}

/// A stack of jobs. It seldom holds two, and allocates only then.
#[derive(Default)]
pub(crate) struct Trampoline {
    pub(super) top: Option<Job>,
    pub(super) below: Vec<Job>,
    /// Whether what the jobs' closures set off is being deferred.
    pub(super) is_too_deep: bool,
}

impl Trampoline {
    #[inline]
    pub(super) fn push(&mut self, job: Job) {
        if let Some(older) = self.top.replace(job) {
            self.below.push(older);
        }
    }
}

type Joiners = Vec<(Weak<Joiner>, bool)>;
type ChangedChains = Vec<(RecycledArc<Chain>, bool)>;
