//! Timers as futures.

use crate::rig::*;
use std::task::Poll;
use std::time::Instant;

#[tokio::test]
async fn tokio_can_sleep_without_a_timer_of_its_own() {
    let (scheduler, start) = (single().build().unwrap(), Instant::now());
    tokio::spawn(scheduler.sleep(ms(5))).await.unwrap().unwrap();
    assert!(start.elapsed() >= ms(5));
}

#[tokio::test]
async fn the_sleep_that_loses_a_select_releases_its_timer() {
    let scheduler = single().build().unwrap();
    tokio::select! {
        _ = scheduler.sleep(HOUR) => panic!("an hour has not passed"),
        slept = scheduler.sleep(ms(1)) => slept.unwrap(),
    }
    assert_eq!(scheduler.stats().queued, 0);
}

#[test]
fn a_sleep_counts_from_its_creation_and_wakes_its_latest_waker() {
    let (rig, stale, latest) = (Rig::new(single()), Probe::new(), Probe::new());
    let mut sleep = rig.sleep(ms(10));
    rig.jump(ms(9));
    assert!(stale.poll(&mut sleep).is_pending() && latest.poll(&mut sleep).is_pending());
    rig.jump(ms(1));
    assert_eq!((stale.wakes().get(), latest.wakes().get()), (0, 1));
    assert!(matches!(latest.poll(&mut sleep), Poll::Ready(Ok(()))));
}

#[test]
fn dropping_a_sleep_that_was_never_polled_releases_its_timer() {
    let rig = Rig::new(single());
    let sleep = rig.sleep(Duration::MAX);
    assert_eq!(rig.stats().queued, 1);
    drop(sleep);
    assert_eq!(rig.stats().queued, 0);
}

#[test]
fn a_sleep_that_is_refused_or_abandoned_fails_instead_of_hanging() {
    let rig = Rig::new(single().queue_capacity(1));
    let (accepted, surplus) = (rig.sleep(HOUR), rig.sleep(HOUR));
    assert_eq!(refusal(block_on(surplus)).reason(), RejectReason::Saturated);
    let sleeper = Background::blocked(|| block_on(accepted));
    drop(rig);
    assert_eq!(refusal(sleeper.join()).reason(), RejectReason::Shutdown);
}
