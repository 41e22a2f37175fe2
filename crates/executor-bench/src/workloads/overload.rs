//! More requests than a pool can serve, from callers that wait only so long.
//!
//! A task blocks rather than computes, as a query does, so that the sender takes no capacity away.

use crate::contenders::traits::Serving;
use crate::harness::shape::workers;
use crate::harness::{Metrics, Suite, leak, mix, stats};
use executor_pool::prelude::*;
use executor_pool::{Shares, ThreadPoolExecutor};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

const TASK: Duration = Duration::from_millis(1);
/// How long a caller waits for its reply.
const PATIENCE: Duration = Duration::from_millis(50);
/// The load runs for this long before the figures are taken, so they are of a lasting overload.
const ONSET: Duration = Duration::from_millis(250);
const MEASURED: Duration = Duration::from_secs(1);

pub fn suite<P: Serving>() -> Suite {
    vec![
        ("overload-0.5x", || overload::<P>(0.5)),
        ("overload-1x", || overload::<P>(1.0)),
        ("overload-2x", || overload::<P>(2.0)),
        ("overload-10x", || overload::<P>(10.0)),
    ]
}

pub fn shares() -> Suite {
    vec![("overload-share", beside_a_flood)]
}

/// How long a task takes on a plain thread, in seconds. The kernel lets a sleep run over.
fn task_length() -> f64 {
    let mut nanos = Vec::from_iter((0..50).map(|_| stats::nanos(|| thread::sleep(TASK))));
    stats::quantile(&mut nanos, 0.5) / 1e9
}

/// Calls `send` with the number and the due time of each Poisson arrival, until the measured time
/// is over. A sender that is late catches up.
fn send_all(start: Instant, per_second: f64, mut send: impl FnMut(u64, Instant)) {
    let mut due = start;
    for index in 0.. {
        let uniform = ((mix(index) >> 11) + 1) as f64 / (1_u64 << 53) as f64;
        due += Duration::from_secs_f64(-uniform.ln() / per_second);
        if due - start >= ONSET + MEASURED {
            break;
        }
        thread::sleep(due - Instant::now());
        send(index, due);
    }
}

/// A reply's time runs from when its request was due. The p99 is of all replies, late ones too.
fn overload<P: Serving>(load: f64) -> Metrics {
    let (pool, capacity) = (leak(P::new(workers())), workers() as f64 / task_length());
    let (replies, start) = (leak(Mutex::new(Vec::new())), Instant::now());
    let is_measured = move |at: Instant| (ONSET..ONSET + MEASURED).contains(&(at - start));
    let mut offered = 0_u32;
    send_all(start, load * capacity, |_, due| {
        offered += u32::from(is_measured(due));
        pool.offer(move || {
            thread::sleep(TASK);
            let now = Instant::now();
            if is_measured(now) {
                replies.lock().unwrap().push(now - due);
            }
        });
    });
    thread::sleep(start + ONSET + MEASURED - Instant::now());

    let replies = replies.lock().unwrap();
    let per_second = |count: f64| count / MEASURED.as_secs_f64();
    let in_time = per_second(replies.iter().filter(|&&it| it <= PATIENCE).count() as f64);
    let possible = capacity.min(per_second(offered.into()));
    let mut millis = Vec::from_iter(replies.iter().map(|it| it.as_secs_f64() * 1e3));
    vec![
        ("in-time/s", in_time),
        ("p99-ms", stats::quantile(&mut millis, 0.99)),
        ("lost-%", (100.0 * (1.0 - in_time / possible)).max(0.0)),
    ]
}

/// One share is offered ten times the pool's capacity, and another a tenth of it. The figures are
/// the second one's waits, from the call to the start.
fn beside_a_flood() -> Metrics {
    let pool = ThreadPoolExecutor::builder().threads(workers());
    let shares = Shares::new(leak(pool.build().unwrap()));
    let (flooded, quiet) = (shares.share("flooded"), shares.share("quiet"));
    let (length, mut waits, start) = (task_length(), Vec::new(), Instant::now());
    send_all(start, 10.1 * workers() as f64 / length, |index, due| {
        if !mix(!index).is_multiple_of(101) {
            _ = flooded.try_execute(|| thread::sleep(TASK));
            return;
        }
        let sent = Instant::now();
        let task = quiet.try_submit(move || (sent.elapsed(), thread::sleep(TASK)).0);
        let task = task.expect("the flood displaces no other share's task");
        waits.extend((due - start >= ONSET).then_some(task));
    });
    assert!(flooded.stats().rejected > 0, "the share is flooded");
    let waits = waits.into_iter().map(|it| it.join().unwrap().as_secs_f64());
    let mut waits = Vec::from_iter(waits);
    let p99 = stats::quantile(&mut waits, 0.99);
    vec![("p99-ms", p99 * 1e3), ("p99-tasks", p99 / length)]
}
