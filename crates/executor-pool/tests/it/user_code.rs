//! No user code runs under a lock of the pool, so all of it may call the pool.

use crate::support::*;
use executor_pool::{Hooks, Panic, PoolHandle, RejectionPolicy, RunOutcome, TaskInfo};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};

/// Takes each lock that a pool has, and counts its visits.
#[derive(Clone, Default)]
struct Visitor {
    pool: LateHandle,
    visits: Counter,
}

impl Visitor {
    fn of(pool: &PoolHandle) -> Self {
        let visitor = Self::default();
        visitor.pool.set(pool.clone()).unwrap();
        visitor
    }

    fn visit(&self) {
        let pool = self.pool.get().unwrap();
        drop((pool.stats(), pool.queued_tasks(), pool.purge()));
        pool.set_keep_alive(pool.keep_alive()).unwrap();
        _ = pool.await_termination(std::time::Duration::ZERO);
        self.visits.increment();
    }
}

impl Hooks for Visitor {
    fn before_task(&self, _: &TaskInfo) {
        self.visit();
    }

    fn after_task(&self, _: &TaskInfo, _: RunOutcome) {
        self.visit();
    }

    fn on_panic(&self, _: &Panic) {
        self.visit();
    }

    fn on_thread_start(&self) {
        self.visit();
    }

    fn on_thread_stop(&self) {
        self.visit();
    }

    fn on_terminated(&self) {
        self.pool.get().unwrap().close();
        self.visit();
    }
}

impl Wake for Visitor {
    fn wake(self: Arc<Self>) {
        self.visit();
    }
}

#[test]
fn hooks_and_the_factory_may_call_the_pool() {
    on_every_queue(|kind| {
        let visitor = Visitor::default();
        let theirs = visitor.clone();
        let pool = kind
            .builder(1)
            .hooks(visitor.clone())
            .thread_factory(move |worker| {
                theirs.visit();
                start(worker)
            });
        let pool = pool.build().unwrap();
        visitor.pool.set(pool.handle()).unwrap();
        pool.execute(|| panic!()).unwrap();
        finish(&pool);
        assert_eq!(visitor.visits.get(), 7);
    });
}

#[test]
fn the_factory_may_submit_a_task() {
    let (late, runs) = (LateHandle::default(), Counter::new());
    // Weak, or the pool would own a handle to itself.
    let (theirs, counter) = (Arc::downgrade(&late), runs.clone());
    let pool = builder().threads(1).thread_factory(move |worker| {
        let theirs = theirs.upgrade().unwrap();
        theirs.get().unwrap().execute(counter.task()).unwrap();
        start(worker)
    });
    let pool = pool.build().unwrap();
    late.set(pool.handle()).unwrap();
    let task = runs.task();
    executor_testkit::watchdog(move || pool.execute(task).unwrap());
    assert_eq!(runs.get(), 2);
}

#[test]
fn a_handler_and_its_destructor_may_call_the_pool() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1));
        let visitor = Visitor::of(&pool.handle());
        let [called, dropped] = [visitor.clone(), visitor.clone()];
        let farewell = std::sync::Mutex::new(OnDrop::new(move || dropped.visit()));
        pool.set_rejection_policy(RejectionPolicy::custom(move |_, _| {
            let _owned = &farewell;
            called.visit();
            Ok(())
        }));
        pool.execute(|| ()).unwrap();
        pool.set_rejection_policy(RejectionPolicy::Abort);
        assert_eq!(visitor.visits.get(), 2);
        gate.open();
    });
}

#[test]
fn the_destructor_of_a_handler_in_refused_settings_may_call_the_pool() {
    let pool = builder().threads(1).build().unwrap();
    let visitor = Visitor::of(&pool.handle());
    let dropped = visitor.clone();
    let farewell = std::sync::Mutex::new(OnDrop::new(move || dropped.visit()));
    let policy = RejectionPolicy::custom(move |_, _| {
        let _owned = &farewell;
        Ok(())
    });
    let internals = executor_pool::PoolInternals(pool.handle());
    let tune = move || internals.tune(|settings| (settings.max, settings.policy) = (0, policy));
    assert!(executor_testkit::watchdog(tune).is_err());
    assert_eq!(visitor.visits.get(), 1);
}

#[test]
fn wakers_may_call_the_pool() {
    on_every_queue(|kind| {
        let (pool, gate) = (kind.builder(1).threads(1).build().unwrap(), Gate::new());
        let mut running = pool.submit(gate.task()).unwrap();
        (0..pool.queue_capacity()).for_each(|_| pool.execute(|| ()).unwrap());
        let (mut room, mut end) = (pool.submit_async(|| ()), pool.terminated());
        let visitor = Visitor::of(&pool.handle());
        let waker = Waker::from(Arc::new(visitor.clone()));
        let context = &mut Context::from_waker(&waker);
        assert!(Pin::new(&mut running).poll(context).is_pending());
        assert!(Pin::new(&mut room).poll(context).is_pending());
        assert!(Pin::new(&mut end).poll(context).is_pending());

        gate.open();
        visitor.visits.await_at_least(2);
        finish(&pool);
        visitor.visits.await_at_least(3);
    });
}

struct Faulty;

impl Wake for Faulty {
    fn wake(self: Arc<Self>) {
        panic!("the runtime is gone");
    }
}

#[test]
fn a_waker_that_panics_costs_no_task_and_no_worker() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1));
        let (mut room, mut end) = (pool.submit_async(|| ()), pool.terminated());
        let waker = Waker::from(Arc::new(Faulty));
        let context = &mut Context::from_waker(&waker);
        assert!(Pin::new(&mut room).poll(context).is_pending());
        assert!(Pin::new(&mut end).poll(context).is_pending());
        gate.open();
        quiesce(&pool);
        finish(&pool);
        assert_eq!(pool.completed_task_count(), pool.task_count());
    });
}
