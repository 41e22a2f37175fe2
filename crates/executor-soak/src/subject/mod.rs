//! The executors under test, each built with random settings.

mod fork_join;
mod per_task;
mod pool;
mod scheduler;

use std::sync::Arc;
use std::time::Duration;

use executor_core::{ExecutorService, RunState, Shedding};
use executor_forkjoin::{ForkJoinHandle, WhenFull};
use executor_scheduled::SchedulerHandle;

use crate::conditions::Condition;
use crate::dice::Dice;
use crate::request::Request;
use crate::sabotage::Saboteur;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Kind {
    ArrayPool,
    LinkedPool,
    DequePool,
    SynchronousPool,
    PriorityPool,
    Scheduler,
    ForkJoin,
    FixedForkJoin,
    PerTask,
}

impl Kind {
    pub(crate) const ALL: [Self; 9] = [
        Self::ArrayPool,
        Self::LinkedPool,
        Self::DequePool,
        Self::SynchronousPool,
        Self::PriorityPool,
        Self::Scheduler,
        Self::ForkJoin,
        Self::FixedForkJoin,
        Self::PerTask,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ArrayPool => "pool, array",
            Self::LinkedPool => "pool, linked",
            Self::DequePool => "pool, deque",
            Self::SynchronousPool => "pool, synchronous",
            Self::PriorityPool => "pool, priority",
            Self::Scheduler => "scheduler",
            Self::ForkJoin => "fork-join",
            Self::FixedForkJoin => "fork-join, fixed",
            Self::PerTask => "thread per task",
        }
    }
}

/// What the soak needs of an executor's handle, beyond the common interface.
pub(crate) trait Subject: ExecutorService {
    /// Changes a setting, or does something else that an operator might.
    fn tune(&self, dice: &mut Dice);

    /// Sets the limits on waiting in its queue.
    fn limit(&self, queue_timeout: Duration, shedding: Option<Shedding>);

    /// Waits until no task is queued or running.
    fn quiesce(&self);

    /// Its state and settings, for a report.
    fn describe(&self) -> String;

    fn as_scheduler(&self) -> Option<&SchedulerHandle> {
        None
    }

    fn as_fork_join(&self) -> Option<&ForkJoinHandle> {
        None
    }
}

fn when_full(dice: &mut Dice) -> WhenFull {
    let limit = dice.moment();
    dice.pick(&[WhenFull::Abort, WhenFull::Block, WhenFull::BlockFor(limit)])
}

/// An executor, and what was built into it.
pub(crate) struct Rig {
    owner: Box<dyn ExecutorService>,
    pub(crate) subject: Arc<dyn Subject>,
    saboteur: Arc<Saboteur>,
    pub(crate) has_hooks: bool,
    pub(crate) is_lossy: bool,
    pub(crate) propagates: bool,
}

/// Builds with the saboteur, and returns the owner and a handle. The builders share no trait.
macro_rules! sabotaged {
    ($builder:expr, $saboteur:expr, $has_hooks:expr, $propagates:expr) => {{
        let builder = $builder.thread_factory($saboteur.factory());
        let builder = match $has_hooks {
            true => builder.hooks(Arc::clone(&$saboteur)),
            false => builder,
        };
        let builder = match $propagates {
            true => builder.propagate::<Request>(),
            false => builder,
        };
        let owner = builder.build().expect("the settings are valid");
        let subject: Arc<dyn Subject> = Arc::new(owner.handle());
        (Box::new(owner) as Box<dyn ExecutorService>, subject)
    }};
}

impl Rig {
    pub(crate) fn new(kind: Kind, dice: &mut Dice) -> Self {
        let saboteur = Saboteur::new(dice.roll(0..=usize::MAX) as u64);
        // Without hooks a worker takes a shorter path.
        let has_hooks = dice.flip();
        let propagates = dice.one_in(4);
        let is_lossy = kind <= Kind::PriorityPool && dice.one_in(3);
        let (owner, subject) = match kind {
            Kind::Scheduler => {
                sabotaged!(scheduler::builder(dice), saboteur, has_hooks, propagates)
            }
            Kind::ForkJoin | Kind::FixedForkJoin => sabotaged!(
                fork_join::builder(kind, dice),
                saboteur,
                has_hooks,
                propagates
            ),
            Kind::PerTask => sabotaged!(per_task::builder(dice), saboteur, has_hooks, propagates),
            _ => sabotaged!(
                pool::builder(kind, is_lossy, dice),
                saboteur,
                has_hooks,
                propagates
            ),
        };
        Self {
            owner,
            subject,
            saboteur,
            has_hooks,
            is_lossy,
            propagates,
        }
    }

    /// Drops the executor, and checks that nothing of it is left.
    pub(crate) fn dismantle(self) {
        Condition::ShutDown.impose_if(true);
        if self.subject.is_shutdown() || self.subject.as_scheduler().is_some() {
            // A drop alone would cancel the timers that are not yet due.
            self.owner.close();
        }
        drop(self.owner);
        assert_eq!(self.subject.run_state(), RunState::Terminated);
        let stats = self.subject.stats();
        assert!(
            (stats.pool_size, stats.active, stats.queued) == (0, 0, 0),
            "the counts of a terminated executor are {stats:?}"
        );
        self.saboteur.assert_closed(self.has_hooks);
    }
}
