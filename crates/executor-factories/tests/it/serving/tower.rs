use super::{pool, saturate};
use ::tower::load_shed::error::Overloaded;
use ::tower::{BoxError, Service, ServiceBuilder, ServiceExt, service_fn};
use executor_factories::{BlockingLayer, Rejected, TaskError, prelude::*};
use executor_testkit::{Counter, Gate, PATIENCE, Probe, block_on};
use std::{io, thread};

type Job = Box<dyn FnOnce() -> io::Result<u32> + Send>;

/// A service whose requests are the work itself.
fn service(
    executor: impl Executor + 'static,
    limit: usize,
) -> impl Service<Job, Response = u32, Error = BoxError, Future: Send + Unpin> + Clone {
    let layer = BlockingLayer::new(executor, limit).unwrap();
    (ServiceBuilder::new().layer(layer)).service_fn(|job: Job| async { job() })
}

fn passing(gate: &Gate) -> Job {
    let pass = gate.task();
    Box::new(|| {
        pass();
        Ok(1)
    })
}

fn is_ready(service: &mut impl Service<Job>, probe: &Probe) -> bool {
    probe.poll(&mut service.ready()).is_ready()
}

#[test]
fn the_service_runs_on_a_worker_and_each_failure_reaches_the_caller() {
    let (pool, caller) = (pool(1, 8), thread::current().id());
    let service = service(pool.handle(), 1);
    let call = |job: Job| block_on(service.clone().oneshot(job));
    let elsewhere = call(Box::new(move || {
        Ok((thread::current().id() != caller).into())
    }));
    assert_eq!(elsewhere.unwrap(), 1);
    let failed = call(Box::new(|| Err(io::Error::other("no such row"))));
    assert!(failed.unwrap_err().is::<io::Error>());
    assert!(call(Box::new(|| panic!())).unwrap_err().is::<TaskError>());
    pool.shutdown();
    // The errors are kept, and hold no permit.
    let refusals = [(); 2].map(|()| call(Box::new(|| Ok(1))).unwrap_err());
    assert!(refusals.iter().all(|error| error.is::<Rejected>()));
    assert!(BlockingLayer::new(pool.handle(), 0).is_err());
}

#[test]
fn it_is_not_ready_at_its_limit_which_clones_share() {
    let (pool, gate, probe) = (pool(1, 8), Gate::new(), Probe::new());
    let mut service = service(pool.handle(), 2);
    let (mut reserved, mut late) = (service.clone(), service.clone());
    assert!(is_ready(&mut service, &probe));
    let call = service.call(passing(&gate));
    assert!(is_ready(&mut reserved, &probe) && is_ready(&mut reserved, &probe));
    assert!(!is_ready(&mut late, &probe));

    let shedding = ServiceBuilder::new().load_shed().service(service);
    let shed = block_on(shedding.oneshot(passing(&gate)));
    assert!(shed.unwrap_err().is::<Overloaded>());

    drop(reserved);
    assert_eq!(probe.wakes().get(), 1);
    assert!(is_ready(&mut late, &probe));
    gate.open();
    assert_eq!(block_on(call).unwrap(), 1);
}

#[test]
fn a_dropped_call_counts_until_its_task_has_exited() {
    let (pool, gate, probe) = (pool(1, 8), Gate::new(), Probe::new());
    let mut service = service(pool.handle(), 2);
    let [running, queued] =
        [(); 2].map(|()| block_on(service.ready()).unwrap().call(passing(&gate)));
    gate.await_arrivals(1);
    drop(running);
    assert!(!is_ready(&mut service, &probe));
    drop(queued);
    assert!(is_ready(&mut service, &probe));
    gate.open();
    pool.close();
    assert_eq!(gate.arrivals(), 1);
}

#[test]
fn a_service_that_has_stopped_waiting_does_not_strand_the_others() {
    let pool = pool(1, 8);
    let [mut holder, mut gone, mut waiting] = {
        let service = service(pool.handle(), 1);
        [(); 3].map(|()| service.clone())
    };
    let probe = Probe::new();
    assert!(is_ready(&mut holder, &Probe::new()) && !is_ready(&mut gone, &Probe::new()));
    assert!(!is_ready(&mut waiting, &probe));
    drop(holder);
    assert_eq!(probe.wakes().get(), 1);
}

#[test]
fn a_call_waits_if_others_have_filled_the_executor() {
    let pool = pool(1, 1);
    let gate = saturate(&pool);
    let mut call = Box::pin(service(pool.handle(), 1).oneshot(Box::new(|| Ok(42))));
    assert!(Probe::new().poll(&mut call).is_pending());
    gate.open();
    assert_eq!(block_on(call).unwrap(), 42);
}

#[test]
fn a_worker_waits_for_a_pending_response_until_the_call_is_dropped() {
    let (pool, polls) = (pool(1, 8), Counter::new());
    let inner = service_fn(
        |(reply, polls): (tokio::sync::oneshot::Receiver<u8>, Counter)| {
            polls.increment();
            reply
        },
    );
    let layer = BlockingLayer::new(pool.handle(), 1).unwrap();
    let mut service = ServiceBuilder::new().layer(layer).service(inner);
    for (round, is_answered) in [(1, true), (2, false)] {
        let (send, receive) = tokio::sync::oneshot::channel();
        let call = block_on(service.ready())
            .unwrap()
            .call((receive, polls.clone()));
        polls.await_at_least(round);
        if is_answered {
            send.send(42).unwrap();
            assert_eq!(block_on(call).unwrap(), 42);
        } else {
            drop(call);
            assert_eq!(pool.await_quiescence(PATIENCE), Ok(()));
        }
    }
}
