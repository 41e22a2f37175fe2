//! One mixed round: an executor is loaded, tuned and ended, and then the ledger is audited.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use executor_core::{ExecutorServiceExt, Shedding};
use executor_scheduled::ScheduledThreadPoolExecutor;

use crate::conditions::Condition;
use crate::dice::Dice;
use crate::ledger::{self, Event, Tally, dropping_as};
use crate::subject::{Kind, Rig, Subject};
use crate::watchdog::Leash;
use crate::work::{self, Driver, Site, Workload};

/// Each long-lived thread has bounded caches, in the recycler and in crossbeam's epochs. With
/// hundreds of threads those fill for many minutes, which would look like a leak or hide one.
const VETERAN_THREADS: usize = 4;

/// What lasts for the whole soak.
pub(crate) struct Fixtures {
    /// An executor of each kind that is never shut down, so that what it hoards shows as a leak.
    veterans: Vec<Rig>,
    /// A scheduler that is left in peace, for the timeouts of stages and for sleeps.
    timer: ScheduledThreadPoolExecutor,
}

impl Fixtures {
    pub(crate) fn new(dice: &mut Dice) -> Self {
        dice.limit_threads(VETERAN_THREADS);
        let timer = ScheduledThreadPoolExecutor::builder().name("aide");
        Self {
            veterans: Kind::ALL.map(|kind| Rig::new(kind, dice)).into(),
            timer: timer.threads(1).build().expect("it is valid"),
        }
    }

    pub(crate) fn retire(self) {
        self.veterans.into_iter().for_each(Rig::dismantle);
        drop(self.timer);
        work::await_worker_states();
    }
}

/// How the round's executor ends.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Finale {
    /// It is a veteran, and stays open.
    Quiesce,
    /// It is dropped with its backlog, once the drivers have left.
    Drop,
    // These happen while the drivers are at work.
    Shutdown,
    ShutdownNow,
    ShutdownThenNow,
    ShutdownWithin,
}

#[derive(Debug)]
struct Plan {
    kind: Kind,
    drivers: usize,
    workloads: Vec<Workload>,
    is_tuned: bool,
    /// A queue timeout, and shedding. Only [`Workload::Deadlines`] can account for those.
    limits: Option<(Duration, Option<Shedding>)>,
    length: Duration,
    finale: Finale,
}

impl Plan {
    fn new(dice: &mut Dice) -> Self {
        use Finale::*;
        let kind = dice.pick(&Kind::ALL);
        let limits = dice.one_in(12).then(|| {
            let shedding = Shedding::new(dice.moment(), dice.moment()).newest_first(dice.flip());
            let timeout = 4 * dice.moment();
            dice.pick(&[
                (timeout, None),
                (timeout, Some(shedding)),
                (Duration::MAX, Some(shedding)),
            ])
        });
        Self {
            kind,
            limits,
            drivers: dice.size(work::MAX_DRIVERS),
            workloads: match limits {
                Some(_) => vec![Workload::Deadlines],
                None => Workload::choose(kind, dice),
            },
            is_tuned: dice.flip(),
            // The short rounds are for races between the first threads and the shutdown.
            length: Duration::from_micros(dice.pick(&[0, 0, 100, 500, 3_000, 30_000])),
            finale: dice.pick(&[
                Quiesce,
                Drop,
                Shutdown,
                ShutdownNow,
                ShutdownThenNow,
                ShutdownWithin,
            ]),
        }
    }
}

/// What the summary needs of a round.
pub(crate) struct Played {
    pub(crate) kind: Kind,
    pub(crate) workloads: BTreeSet<Workload>,
    pub(crate) tally: Tally,
}

pub(crate) fn play(number: u64, mut dice: Dice, fixtures: &Fixtures, leash: &Leash) -> Played {
    let plan = Plan::new(&mut dice);
    // First, since a pool with fixed threads starts them as it is built.
    Condition::lift_all();
    if plan.finale == Finale::Quiesce {
        dice.limit_threads(VETERAN_THREADS);
    }
    let novice = (plan.finale != Finale::Quiesce).then(|| Rig::new(plan.kind, &mut dice));
    let rig = (novice.as_ref()).unwrap_or(&fixtures.veterans[plan.kind as usize]);

    Condition::Propagates.impose_if(rig.propagates);
    Condition::HasFixedThreads.impose_if(plan.kind == Kind::FixedForkJoin);
    Condition::Overloaded.impose_if(plan.limits.is_some());
    Condition::Lossy.impose_if(rig.is_lossy);
    Condition::HasHooks.impose_if(rig.has_hooks);
    Condition::SpawnsFail.impose_if(dice.one_in(4));
    Condition::LosesThreads.impose_if(novice.is_some() && dice.one_in(16));
    let subject = Arc::clone(&rig.subject);
    let probe = Box::new(move || subject.describe());
    leash.announce_round(number, format!("{plan:?}"), probe);

    let (queue_timeout, shedding) = plan.limits.unwrap_or((Duration::MAX, None));
    rig.subject.limit(queue_timeout, shedding);
    let site = Site::new(
        &rig.subject,
        fixtures.timer.handle(),
        queue_timeout,
        &mut dice,
    );
    load(&plan, &site, &*rig.subject, &mut dice);
    match novice {
        Some(rig) => rig.dismantle(),
        None => {
            ledger::await_captures();
            rig.subject.quiesce();
        }
    }
    (fixtures.timer.await_quiescence(Duration::MAX)).expect("nothing interrupts this");
    site.assert_idle();
    Played {
        kind: plan.kind,
        workloads: plan.workloads.into_iter().collect(),
        tally: ledger::audit(),
    }
}

fn load(plan: &Plan, site: &Site, subject: &dyn Subject, dice: &mut Dice) {
    let is_over = &AtomicBool::new(false);
    thread::scope(|scope| {
        for index in 0..plan.drivers {
            let driver = Driver::new(index, site, subject, dice.fork());
            scope.spawn(move || driver.work(&plan.workloads, is_over));
        }
        let start = Instant::now();
        while start.elapsed() < plan.length && !ledger::is_full() {
            if plan.is_tuned {
                subject.tune(dice);
            }
            thread::sleep((plan.length / 8).min(Duration::from_millis(2)));
        }
        if matches!(plan.finale, Finale::Shutdown | Finale::ShutdownThenNow) {
            Condition::ShutDown.impose_if(true);
            subject.shutdown();
        }
        if matches!(plan.finale, Finale::ShutdownNow | Finale::ShutdownThenNow) {
            Condition::ShutDown.impose_if(true);
            Condition::Stopped.impose_if(true);
            let unstarted = subject.shutdown_now();
            dropping_as(Event::HandedBack, || drop(unstarted));
        }
        if plan.finale == Finale::ShutdownWithin {
            shut_down_within(subject, dice);
        }
        is_over.store(true, Relaxed);
    });
}

fn shut_down_within(subject: &dyn Subject, dice: &mut Dice) {
    let (drain, grace) = (4 * dice.moment(), dice.moment());
    Condition::ShutDown.impose_if(true);
    Condition::Stopped.impose_if(true);
    let report = dropping_as(Event::HandedBack, || subject.shutdown_within(drain, grace));
    assert!(
        subject.is_shutdown() && (subject.is_terminated() || !report.is_terminated),
        "a shutdown reported {report:?}"
    );
}

/// The watchdog ends this if `condition` never holds.
pub(crate) fn poll_until(mut condition: impl FnMut() -> bool) {
    while !condition() {
        thread::sleep(Duration::from_micros(50));
    }
}
