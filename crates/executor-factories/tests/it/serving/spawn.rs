use super::{Silent, on_every_kind, pool, saturate};
use executor_factories::{
    Deadline, DirectExecutor, FutureSpawner, Rejected, ScopedValue, Task, prelude::*, yield_now,
};
use executor_testkit::{Counter, PATIENCE, block_on};
use futures_task::{Spawn, SpawnError};
use tokio::sync::oneshot;

fn spawn(
    spawner: &dyn Spawn,
    future: impl Future<Output = ()> + Send + 'static,
) -> Result<(), SpawnError> {
    spawner.spawn_obj(Box::new(future).into())
}

/// Spawns a future that counts when it is sent a message, and returns once it has been polled.
fn spawn_receiver(spawner: &FutureSpawner, ends: &Counter) -> oneshot::Sender<()> {
    let ((send, receive), polls, ends) = (oneshot::channel(), Counter::new(), ends.clone());
    let count = polls.task();
    let future = async move {
        count();
        receive.await.unwrap();
        ends.increment();
    };
    spawn(spawner, future).unwrap();
    polls.await_at_least(1);
    send
}

#[test]
fn a_future_is_polled_to_its_end_on_every_kind_of_executor() {
    on_every_kind(|_owner, handle| {
        let (spawner, ends) = (FutureSpawner::new(handle), Counter::new());
        let ((send, receive), end) = (oneshot::channel(), ends.task());
        let future = async move {
            for _ in 0..20 {
                yield_now().await;
            }
            assert_eq!(receive.await, Ok(42));
            end();
        };
        spawn(&spawner, future).unwrap();
        send.send(42).unwrap();
        ends.await_at_least(1);
    });
}

#[test]
fn woken_futures_wait_for_room_and_new_ones_are_refused() {
    for reports_room in [true, false] {
        let (pool, ends) = (pool(1, 2), Counter::new());
        let spawner = match reports_room {
            true => FutureSpawner::new(pool.handle()),
            false => FutureSpawner::new(Silent(pool.handle())),
        };
        let senders = Vec::from_iter((0..50).map(|_| spawn_receiver(&spawner, &ends)));
        let gate = saturate(&pool);
        assert!(spawn(&spawner, async {}).is_err());
        senders.into_iter().for_each(|it| it.send(()).unwrap());
        assert_eq!(ends.get(), 0);
        gate.open();
        ends.await_at_least(50);
    }
}

#[test]
fn a_shutdown_drops_a_future_that_waits_for_room() {
    let (pool, drops) = (pool(1, 1), Counter::new());
    let (spawner, token) = (FutureSpawner::new(pool.handle()), drops.drop_token());
    let (send, receive) = oneshot::channel::<()>();
    let future = async move {
        let _held = token;
        _ = receive.await;
        unreachable!("it is not polled again");
    };
    spawn(&spawner, future).unwrap();
    pool.await_quiescence(PATIENCE).unwrap();
    let gate = saturate(&pool);
    drop(send);
    assert_eq!(drops.get(), 0);
    pool.shutdown();
    assert_eq!(drops.get(), 1);
    gate.open();
    pool.close();
    assert_eq!(pool.stats().panicked, 0);
}

#[test]
fn a_future_that_panics_or_cannot_be_woken_is_dropped() {
    let (pool, drops) = (pool(1, 8), Counter::new());
    let spawner = FutureSpawner::new(pool.handle());
    for panics in [true, false] {
        let token = drops.drop_token();
        let future = async move {
            let _held = token;
            assert!(!panics);
            std::future::pending().await
        };
        spawn(&spawner, future).unwrap();
    }
    pool.close();
    assert_eq!((drops.get(), pool.stats().panicked), (2, 1));
}

#[test]
fn yielding_on_an_executor_that_runs_in_place_does_not_nest_without_limit() {
    /// Counts its tasks, each of which runs inside the one before.
    struct InPlace(Counter);

    impl Executor for InPlace {
        fn execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.0.increment();
            DirectExecutor.execute_task(task)
        }

        fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.execute_task(task)
        }
    }

    let (depth, ends) = (Counter::new(), Counter::new());
    let end = ends.task();
    let future = async move {
        for _ in 0..10_000 {
            yield_now().await;
        }
        end();
    };
    spawn(&FutureSpawner::new(InPlace(depth.clone())), future).unwrap();
    assert_eq!(ends.get(), 1);
    assert!(depth.get() <= 32, "{depth:?}");
}

#[test]
fn a_future_has_its_spawners_context_and_not_its_wakers() {
    static USER: ScopedValue<&str> = ScopedValue::new();
    let pool = pool(1, 8);
    let ((wake, woken), (reply, replied)) = (oneshot::channel(), oneshot::channel());
    let future = async move {
        woken.await.unwrap();
        reply.send(USER.get()).unwrap();
    };
    USER.scope("spawner", || {
        spawn(&FutureSpawner::new(pool.handle()), future).unwrap()
    });
    pool.await_quiescence(PATIENCE).unwrap();
    let expired = Deadline::after(std::time::Duration::ZERO);
    USER.scope("waker", || expired.scope(|| wake.send(()).unwrap()));
    assert_eq!(block_on(replied), Ok(Some("spawner")));
}
