//! Deadlocks, panics and their reports.

use crate::{HOUR, SECOND, check, submit_named};
use executor_completable::CompletableFuture;
use executor_deterministic::{CommonSettings, DeterministicExecutor, FailureKind, Simulation};
use executor_deterministic::{block_on, interrupt, prelude::*};
use executor_pool::ThreadPoolExecutor;
use std::cell::OnceCell;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, future, thread};

#[track_caller]
fn assert_fails(
    kind: FailureKind,
    says: &[&str],
    test: impl FnOnce(DeterministicExecutor) + Send + Sync + 'static,
) {
    let failure = Simulation::new().step_limit(500).run(7, test).unwrap_err();
    let report = failure.to_string();
    assert_eq!(failure.kind(), kind, "{report}");
    for words in says.iter().chain(&["seed 7: ", "EXECUTOR_SEED=7"]) {
        assert!(report.contains(words), "{report}\nlacks {words:?}");
    }
}

#[test]
fn a_deadlock_says_who_waits_for_what() {
    let says = [
        "the test waits for task \"b\"\n",
        "task \"b\" waits for task \"a\" of io\n",
        "task \"a\" of io waits for a CompletableFuture\n",
    ];
    assert_fails(FailureKind::Deadlock, &says, |executor| {
        let io = executor
            .sibling(CommonSettings::default().name("io"))
            .unwrap();
        let (completer, promise) = CompletableFuture::<()>::pending();
        let a = submit_named(&io, "a", || promise.join().unwrap());
        let b = submit_named(&executor, "b", || {
            (a.join().unwrap(), completer.complete(()))
        });
        b.join().unwrap();
    });
}

#[test]
fn a_deadlock_inside_a_scope_is_reported_and_the_thread_can_go_on() {
    let says = ["the test waits for task 1\n", "task 1 waits for a future"];
    assert_fails(FailureKind::Deadlock, &says, |executor| {
        let mut borrowed = 0;
        executor.scope(|scope| drop(scope.submit(|| borrowed = block_on(future::pending()))));
    });
    check(|executor| assert_eq!(executor.submit(|| 1).unwrap().join().unwrap(), 1));
}

#[test]
fn a_task_that_is_left_waiting_is_a_deadlock_too() {
    let says = [
        "the test has returned",
        "task 1 waits for the end of its sleep",
    ];
    assert_fails(FailureKind::Deadlock, &says, |executor| {
        executor
            .execute(|| _ = interrupt::sleep(Duration::MAX))
            .unwrap();
    });
}

#[test]
fn a_periodic_task_does_not_turn_a_deadlock_into_a_hang() {
    let says = [
        "after 500 steps",
        "the test waits for a CompletableFuture",
        "a timer ran",
    ];
    assert_fails(FailureKind::StepLimit, &says, |executor| {
        executor
            .schedule_at_fixed_rate(SECOND, SECOND, || ())
            .unwrap();
        let (_completer, promise) = CompletableFuture::<()>::pending();
        promise.join().unwrap();
    });
}

#[test]
fn a_panic_that_nobody_joins_fails_the_test() {
    let tests: [fn(DeterministicExecutor); 5] = [
        |it| it.execute(|| panic!("out of tea")).unwrap(),
        |it| drop(it.submit(|| panic!("out of tea"))),
        |it| drop(it.schedule(HOUR, || panic!("out of tea"))),
        |it| drop(CompletableFuture::run_async(&it, || panic!("out of tea"))),
        |_| drop(CompletableFuture::completed(()).then_run(|| panic!("out of tea"))),
    ];
    for test in tests {
        assert_fails(FailureKind::UnjoinedPanic, &["out of tea"], test);
    }
}

#[test]
fn a_panic_that_is_joined_or_taken_does_not() {
    check(|executor| {
        executor
            .submit(|| panic!("joined"))
            .unwrap()
            .join()
            .unwrap_err();
        executor.execute(|| panic!("taken")).unwrap();
        executor.run_until_idle();
        assert_eq!(executor.take_panics(), ["panicked: taken"]);
    });
}

#[test]
fn a_deadlock_lists_the_panic_that_may_have_caused_it() {
    assert_fails(FailureKind::Deadlock, &["out of tea"], |executor| {
        executor.execute(|| panic!("out of tea")).unwrap();
        block_on(future::pending::<()>());
    });
}

#[test]
fn a_test_that_panics_in_a_scope_still_waits_for_the_borrowers() {
    assert_fails(FailureKind::TestPanicked, &["too soon"], |executor| {
        executor.scope(|scope| {
            scope.submit(|| interrupt::sleep(HOUR)).unwrap();
            executor.run_until_idle();
            panic!("too soon");
        })
    });
    assert!(!thread::panicking());
}

#[test]
fn a_deadlock_during_a_panic_is_reported() {
    struct WaitsWhenDropped;

    impl Drop for WaitsWhenDropped {
        fn drop(&mut self) {
            block_on(future::pending())
        }
    }

    let test = |_| {
        let _waits = WaitsWhenDropped;
        panic!("first");
    };
    let report = Simulation::new().try_check(test).unwrap_err().to_string();
    assert!(!thread::panicking());
    assert!(report.contains("deadlock") && report.contains("during the panic"));
}

#[test]
fn an_executor_that_outlives_its_run_refuses() {
    let finished = Simulation::new().run(0, |executor| executor).unwrap();
    assert!(finished.is_terminated() && finished.execute(|| ()).is_err());

    let (send, escaped) = mpsc::channel();
    assert_fails(FailureKind::Deadlock, &[], move |executor| {
        send.send(executor).unwrap();
        block_on(future::pending())
    });
    assert!(escaped.recv().unwrap().execute(|| ()).is_err());
}

#[test]
fn another_thread_is_waited_for_if_the_test_says_so() {
    let simulation = Simulation::new().wait_for_threads(HOUR);
    let answer = simulation.run(0, |executor| {
        let (completer, promise) = CompletableFuture::pending();
        thread::spawn(move || completer.complete(executor.submit(|| 42).unwrap().join().unwrap()));
        promise.join().unwrap()
    });
    assert_eq!(answer, Ok(42));
}

#[test]
fn a_real_worker_can_run_a_simulation_with_a_large_closure() {
    let (pool, large) = (ThreadPoolExecutor::builder().build().unwrap(), [7_u8; 4096]);
    let run = pool.submit(move || Simulation::new().run(0, move |_| large[4095]));
    assert_eq!(run.unwrap().join().unwrap(), Ok(7));
}

/// The locals of an abandoned run's thread may be lent to a real pool.
#[test]
fn a_runs_thread_locals_are_dropped_unless_it_is_abandoned() {
    thread_local!(static KEPT: OnceCell<mpsc::Sender<()>> = const { OnceCell::new() });
    let run = |ends: bool| {
        let (sender, receiver) = mpsc::channel();
        let outcome = Simulation::new().run(0, move |_| {
            KEPT.with(|kept| kept.set(sender).unwrap());
            if !ends {
                block_on(future::pending())
            }
        });
        assert_eq!(outcome.is_ok(), ends);
        receiver
    };
    let abandoned = run(false);
    // Each of these waits until a later run's thread has ended.
    (0..20).for_each(|_| assert!(run(true).recv().is_err()));
    assert_eq!(abandoned.try_recv(), Err(mpsc::TryRecvError::Empty));
}

/// A fork-join worker's state is in thread-locals, which the fibers would share.
#[test]
fn a_task_is_not_suspended_inside_a_fork_join_pool() {
    let outcome = Simulation::new().run(0, |executor| {
        let inside = || interrupt::sleep(SECOND / 1000).unwrap();
        let task = executor.submit(move || executor_forkjoin::join(inside, || ()));
        executor.run_until_idle();
        (task.unwrap().is_done(), executor_forkjoin::worker_index())
    });
    assert_eq!(outcome, Ok((true, None)));
}

#[test]
#[should_panic = "there is no seed in 5..5"]
fn no_seeds_are_refused() {
    _ = Simulation::new().seeds(5..5);
}

/// The test runs itself in a child process, where it fails from seed 3 on.
#[test]
fn the_variable_replays_one_seed() {
    const IS_CHILD: &str = "EXECUTOR_TEST_IS_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        return executor_deterministic::check(|executor| assert!(executor.seed() < 3));
    }
    let run = |seed| {
        let mut child = executor_testkit::this_program();
        child.args(["the_variable_replays_one_seed", "--nocapture"]);
        let output = child
            .env(IS_CHILD, "1")
            .env("EXECUTOR_SEED", seed)
            .output()
            .unwrap();
        (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
    };
    assert!(run("").unwrap().contains("set EXECUTOR_SEED=3"));
    assert!(
        run(" 777\r")
            .unwrap()
            .contains("seed 777: the test panicked")
    );
    assert_eq!(run("2"), None);
    assert!(run("two").unwrap().contains("must be a whole number"));
}
