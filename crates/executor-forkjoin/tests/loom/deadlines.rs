//! Giving back the room of an expired task.

use executor_core::runtime::{Latch, Wait};
use executor_core::sync::Model;
use executor_core::sync::loom::thread::spawn;
use executor_forkjoin::prelude::*;
use executor_forkjoin::{ForkJoinPool, ManualClock, Task};
use std::sync::Arc;
use std::time::Duration;

/// Catches: `Pool::discard` freeing the room only after the queue's lock.
#[test]
fn a_submitter_against_the_alarm_removing_an_expired_task() {
    Model::preemptions(1, 2).check(|| {
        let (clock, second) = (ManualClock::new(), Duration::from_secs(1));
        let builder = ForkJoinPool::builder().parallelism(1).queue_capacity(1);
        let pool = builder.clock(clock.clone()).build().unwrap();
        let latches = Arc::new([Latch::new(), Latch::new()]);
        let (twin, [has_started, may_end]) = (Arc::clone(&latches), &*latches);
        let block = move || {
            twin[0].set();
            twin[1].wait(&mut Wait::uninterruptible()).unwrap();
        };
        pool.execute(block).unwrap();
        has_started.wait(&mut Wait::uninterruptible()).unwrap();
        (pool.execute_task(Task::new(|| ()).with_deadline(second))).unwrap();
        clock.advance(second);
        let handle = pool.handle();
        let answer = spawn(move || handle.try_execute(|| ())).join().unwrap();
        may_end.set();
        drop(pool);
        assert!(answer.is_ok());
    });
}
