//! The executors do what the JDK did.

use crate::replayed;

/// The lab is given the steps alone, so it cannot pass by copying.
fn assert_replays(recording: &str) {
    let steps = recording.lines().filter(|line| !line.starts_with("= "));
    let output = replayed(&String::from_iter(steps.map(|line| format!("{line}\n")))).unwrap();
    for (number, (ours, jdk)) in (1..).zip(output.lines().zip(recording.lines())) {
        assert_eq!(ours, jdk, "line {number}: ours is left, the JDK's right");
    }
    assert_eq!(output.lines().count(), recording.lines().count());
}

#[test]
fn the_pool_does_what_the_jdk_did() {
    assert_replays(include_str!("../../scenarios/pool.txt"));
}

#[test]
fn the_scheduler_does_what_the_jdk_did() {
    assert_replays(include_str!("../../scenarios/scheduled.txt"));
}

#[test]
fn stages_do_what_the_jdk_did() {
    assert_replays(include_str!("../../scenarios/stages.txt"));
}

#[test]
fn the_classic_behaviours_are_the_jdks() {
    assert_replays(include_str!("../../scenarios/named.txt"));
}

#[test]
fn the_tour_shows_what_the_jdk_did() {
    assert_replays(include_str!("../../scenarios/tour.txt"));
}
