//! Each executor, with the moves that only it has.

use crate::ledger::Due;
use crate::mix::{Client, Move, mix, mix_on};
use crate::{any, coin, one_of};
use executor_completable::CompletableFuture;
use executor_core::prelude::*;
use executor_core::sync::{JoinHandle, ThreadBuilder, block_on, check_schedules};
use executor_core::{ManualClock, WhenFull, WorkerThread};
use executor_forkjoin::{ForkJoinHandle, ForkJoinPool, fork, fork_scope, join, managed_block};
use executor_pool::queue::{LinkedBlockingDeque, SynchronousQueue};
use executor_pool::{
    Growth, PoolHandle, RejectionPolicy, ThreadPerTaskExecutor, ThreadPoolExecutor,
};
use executor_scheduled::{ScheduledThreadPoolExecutor, SchedulerHandle};
use std::io;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

fn check(test: fn()) {
    check_schedules(2000, 50_000, test);
}

fn unreliable_factory(worker: WorkerThread) -> io::Result<JoinHandle<()>> {
    match any(1..=3) {
        1 => Err(io::Error::other("no more threads")),
        _ => ThreadBuilder::new().spawn(|| worker.run()),
    }
}

fn any_pool() -> executor_pool::Builder {
    use RejectionPolicy::{Abort, Block, BlockFor, CallerRuns};
    let builder = (ThreadPoolExecutor::builder().core_threads(any(0..=2)))
        .max_threads(any(2..=3))
        .keep_alive(SECOND)
        .allow_core_timeout(coin())
        .growth(one_of([Growth::QueueFirst, Growth::ThreadsFirst]))
        .rejection_policy(one_of([Abort, Block, BlockFor(SECOND), CallerRuns]));
    match any(1..=4) {
        1 => builder.queue(SynchronousQueue::new()),
        2 => builder.queue(LinkedBlockingDeque::bounded(any(1..=4))),
        _ => builder.queue_capacity(any(1..=4)),
    }
}

const POOL_MOVES: [Move<PoolHandle>; 5] = [
    |client| (client.executor.resize(any(0..=1), any(1..=4))).unwrap(),
    // A synchronous queue refuses.
    |client| _ = client.executor.set_queue_capacity(any(1..=4)),
    // Not those with a handle: a scope's tasks are cancelled when they are removed.
    |client| {
        (client
            .executor
            .remove_if(|task| task.raw().is_none())
            .into_iter())
        .for_each(|task| _ = task.run())
    },
    |client| {
        let (entry, body) = client.ledger.task();
        let handle = block_on(client.executor.submit_async(body));
        entry.expect(handle.map_or(Due::Never, |_| Due::Once));
    },
    |client| (0..3).for_each(|_| client.execute()),
];

#[test]
fn a_thread_pool() {
    check(|| mix(any_pool().build().unwrap().handle(), POOL_MOVES));
}

#[test]
fn a_thread_pool_that_is_short_of_threads() {
    check(|| {
        let pool = any_pool().thread_factory(unreliable_factory).build();
        mix(pool.unwrap().handle(), POOL_MOVES);
    });
}

#[test]
fn a_thread_per_task() {
    check(|| {
        let builder = (ThreadPerTaskExecutor::builder().max_threads(any(1..=3)))
            .when_full(one_of([WhenFull::Abort, WhenFull::Block]))
            .thread_factory(unreliable_factory);
        mix(builder.build().unwrap().handle(), [Client::execute]);
    });
}

/// Every stage ends, whether its task is run, refused, handed back or cancelled.
#[test]
fn stages_on_a_thread_pool() {
    fn diamond(
        Client {
            executor, ledger, ..
        }: &Client<PoolHandle>,
    ) -> [CompletableFuture<()>; 3] {
        let top = CompletableFuture::run_async(executor, ledger.task().1);
        let [left, right] = [(); 2].map(|()| top.clone().on(executor).then_run(ledger.task().1));
        let bottom = match coin() {
            true => left.clone().then_combine(right, |(), ()| ()),
            false => left.clone().either(right),
        };
        [top, left, bottom]
    }

    const MOVES: [Move<PoolHandle>; 2] = [
        |client| {
            for stage in diamond(client) {
                let is_ok = stage.join().is_ok();
                assert!(is_ok || client.executor.is_shutdown());
            }
        },
        |client| {
            let stages = diamond(client);
            let cancel = one_of([
                CompletableFuture::cancel,
                CompletableFuture::cancel_and_interrupt,
            ]);
            cancel(&stages[any(0..=2)]);
            stages
                .into_iter()
                .rev()
                .for_each(|stage| _ = block_on(stage));
        },
    ];
    check(|| {
        let pool = ThreadPoolExecutor::builder().threads(any(1..=3)).build();
        mix(pool.unwrap().handle(), MOVES);
    });
}

#[test]
fn a_scheduler() {
    const MOVES: [Move<SchedulerHandle>; 4] = [
        |client| client.executor.set_threads(any(1..=3)).unwrap(),
        |client| {
            let (entry, body) = client.ledger.task();
            let Ok(timer) = client.executor.schedule(SECOND * any(0..=2) as u32, body) else {
                return entry.expect(Due::Never);
            };
            entry.expect(Due::Once);
            _ = timer.reschedule(one_of([Duration::ZERO, SECOND]));
            client.clock.advance(2 * SECOND);
            timer.join().unwrap();
        },
        |client| {
            if let Ok(timer) = client.executor.schedule(SECOND, client.ledger.task().1) {
                client.clock.advance(one_of([Duration::ZERO, SECOND]));
                timer.cancel();
            }
        },
        |client| {
            let ticks = (client.executor).schedule_at_fixed_rate(Duration::ZERO, SECOND, || ());
            client.clock.advance(SECOND);
            if let (Ok(ticks), true) = (ticks, coin()) {
                assert!(ticks.cancel() || client.executor.is_shutdown());
            }
        },
    ];

    check(|| {
        let clock = ManualClock::new();
        let builder = ScheduledThreadPoolExecutor::builder().threads(any(1..=3));
        let scheduler = builder
            .remove_on_cancel(coin())
            .clock(clock.clone())
            .build();
        mix_on(clock, scheduler.unwrap().handle(), MOVES);
    });
}

#[test]
fn a_fork_join_pool() {
    fn leaves(depth: u32) -> u32 {
        let Some(below) = depth.checked_sub(1) else {
            return 1;
        };
        let (left, right) = join(|| leaves(below), || leaves(below));
        left + right
    }

    const MOVES: [Move<ForkJoinHandle>; 6] = [
        |client| client.executor.set_parallelism(any(1..=3)).unwrap(),
        |client| _ = client.executor.invoke(|| assert_eq!(leaves(3), 8)),
        |client| {
            _ = client.executor.invoke(|| {
                let forks = [(); 3].map(|()| fork(client.ledger.task().1));
                for fork in forks {
                    assert!(fork.join().is_ok() || client.will_stop);
                }
            });
        },
        |client| {
            _ = client.executor.invoke(|| {
                fork_scope(|scope| {
                    for (entry, body) in [(); 3].map(|()| client.ledger.task()) {
                        entry.expect(Due::Once);
                        scope.fork(body);
                    }
                });
            });
        },
        |client| {
            _ = client
                .executor
                .execute(|| managed_block(executor_core::sync::yield_now))
        },
        |client| {
            let (_, body) = client.ledger.task();
            let Ok(thread) = client.executor.spawn(async {
                executor_forkjoin::yield_now().await;
                body();
            }) else {
                return;
            };
            let was_cancelled = coin() && thread.cancel();
            assert!(thread.join().is_ok() || was_cancelled || client.will_stop);
        },
    ];

    check(|| {
        let builder = (ForkJoinPool::builder().parallelism(any(1..=3)))
            .async_mode(coin())
            .queue_capacity(any(1..=4))
            .when_full(one_of([WhenFull::Abort, WhenFull::Block]))
            .max_spare_threads(any(0..=2))
            .keep_alive(SECOND);
        let builder = match coin() {
            true => builder.thread_factory(unreliable_factory),
            false => builder,
        };
        mix(builder.build().unwrap().handle(), MOVES);
    });
}
