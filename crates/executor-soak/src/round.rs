//! One round: an executor is loaded, tuned and ended, and then the ledger is audited.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use executor_scheduled::ScheduledThreadPoolExecutor;

use crate::conditions::Condition;
use crate::dice::Dice;
use crate::ledger::{self, Event, Tally, dropping_as};
use crate::subject::{Kind, Rig, Subject};
use crate::watchdog::Leash;
use crate::work::{self, Driver, Site, Workload};

/// What lasts for the whole soak.
pub(crate) struct Fixtures {
    /// An executor of each kind that is never shut down, so that what it hoards shows as a leak.
    veterans: Vec<Rig>,
    /// A scheduler that is left in peace, for the timeouts of stages and for sleeps.
    timer: ScheduledThreadPoolExecutor,
}

impl Fixtures {
    pub(crate) fn new(dice: &mut Dice) -> Self {
        let timer = ScheduledThreadPoolExecutor::builder().name("aide");
        Self {
            veterans: Kind::ALL.map(|kind| Rig::new(kind, dice)).into(),
            timer: timer.threads(1).build().expect("it is valid"),
        }
    }

    pub(crate) fn retire(self) {
        self.veterans.into_iter().for_each(Rig::dismantle);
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
}

#[derive(Debug)]
struct Plan {
    kind: Kind,
    drivers: usize,
    workloads: Vec<Workload>,
    is_tuned: bool,
    length: Duration,
    finale: Finale,
}

impl Plan {
    fn new(dice: &mut Dice) -> Self {
        use Finale::*;
        let kind = dice.pick(&Kind::ALL);
        Self {
            kind,
            drivers: dice.size(work::MAX_DRIVERS),
            workloads: Workload::choose(kind, dice),
            is_tuned: dice.flip(),
            // The short rounds are for races between the first threads and the shutdown.
            length: Duration::from_micros(dice.pick(&[0, 0, 100, 500, 3_000, 30_000])),
            finale: dice.pick(&[Quiesce, Drop, Shutdown, ShutdownNow, ShutdownThenNow]),
        }
    }
}

pub(crate) fn play(
    number: u64,
    mut dice: Dice,
    fixtures: &Fixtures,
    leash: &Leash,
) -> (Kind, Tally) {
    let plan = Plan::new(&mut dice);
    let novice = (plan.finale != Finale::Quiesce).then(|| Rig::new(plan.kind, &mut dice));
    let rig = (novice.as_ref()).unwrap_or(&fixtures.veterans[plan.kind as usize]);

    Condition::lift_all();
    Condition::Lossy.impose_if(rig.is_lossy);
    Condition::HasHooks.impose_if(rig.has_hooks);
    Condition::SpawnsFail.impose_if(dice.one_in(4));
    Condition::LosesThreads.impose_if(novice.is_some() && dice.one_in(16));
    let subject = Arc::clone(&rig.subject);
    let probe = Box::new(move || subject.describe());
    leash.announce_round(number, format!("{plan:?}"), probe);

    let site = Site::new(&rig.subject, fixtures.timer.handle());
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
    (plan.kind, ledger::audit())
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
        is_over.store(true, Relaxed);
    });
}

/// The watchdog ends this if `condition` never holds.
pub(crate) fn poll_until(mut condition: impl FnMut() -> bool) {
    while !condition() {
        thread::sleep(Duration::from_micros(50));
    }
}
