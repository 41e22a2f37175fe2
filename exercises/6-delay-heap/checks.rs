use grader::check::*;
use grader::sync::{Arc, Duration, Instant};

use super::answer::{DelayQueue, TimerId};

checks![
    items_come_out_by_deadline_and_then_as_offered,
    nothing_comes_out_early,
    an_earlier_deadline_wakes_the_leader,
    only_the_leader_sets_an_alarm,
    the_leader_is_replaced_when_it_leaves,
    a_cancelled_timer_never_comes_out,
    an_offer_races_with_a_take,
    two_offers_race_with_two_takes,
    a_cancel_races_with_the_deadline,
];

/// Each item is the number of a task, which its taker runs.
type Queue = Arc<DelayQueue<u32>>;

fn offer(queue: &Queue, seconds: u64, number: u32) -> TimerId {
    say(format!("calls offer(in {seconds}s, task {number})"));
    queue.offer(Instant::now() + Duration::from_secs(seconds), number)
}

fn take(queue: &Queue) {
    task(call("take()", || queue.take()))();
}

fn cancel(queue: &Queue, id: TimerId) -> bool {
    call(&format!("cancel({id:?})"), || queue.cancel(id))
}

/// Starts threads that take one item each.
fn takers(queue: &Queue, count: u32) {
    for number in 1..=count {
        let queue = queue.clone();
        spawn(&format!("taker {number}"), move || take(&queue));
    }
}

fn expect_taken(tasks: &[u32]) {
    rest();
    expect("the tasks taken by now", finished(), tasks);
}

fn items_come_out_by_deadline_and_then_as_offered() {
    let queue = Queue::default();
    for (seconds, number) in [
        (9, 8),
        (5, 2),
        (5, 3),
        (5, 4),
        (5, 5),
        (2, 1),
        (5, 6),
        (5, 7),
    ] {
        offer(&queue, seconds, number);
    }
    advance(10);
    (0..8).for_each(|_| take(&queue));
    expect("the order", started(), [1, 2, 3, 4, 5, 6, 7, 8]);
}

fn nothing_comes_out_early() {
    let queue = Queue::default();
    takers(&queue, 1);
    wake_spuriously();
    offer(&queue, 5, 1);
    advance(4);
    wake_spuriously();
    expect_taken(&[]);
    advance(1);
    expect_taken(&[1]);
}

fn an_earlier_deadline_wakes_the_leader() {
    let queue = Queue::default();
    offer(&queue, 9, 2);
    takers(&queue, 2);
    rest();
    race();
    offer(&queue, 3, 1);
    advance(3);
    expect_taken(&[1]);
    advance(6);
    expect_taken(&[1, 2]);
}

fn only_the_leader_sets_an_alarm() {
    let queue = Queue::default();
    offer(&queue, 3, 1);
    offer(&queue, 6, 2);
    takers(&queue, 3);
    for _ in 0..2 {
        rest();
        expect("the number of threads with a timeout", alarms(), 1);
        advance(3);
    }
    rest();
    expect("the number of threads with a timeout", alarms(), 0);
}

fn the_leader_is_replaced_when_it_leaves() {
    let queue = Queue::default();
    takers(&queue, 3);
    rest();
    for (seconds, number) in [(3, 1), (3, 2), (6, 3)] {
        offer(&queue, seconds, number);
    }
    advance(3);
    expect_taken(&[1, 2]);
    advance(3);
    expect_taken(&[1, 2, 3]);
}

fn a_cancelled_timer_never_comes_out() {
    let queue = Queue::default();
    let ids = [1, 2, 3].map(|number| offer(&queue, number.into(), number));
    takers(&queue, 2);
    rest();
    ensure(cancel(&queue, ids[0]), "the timer was there to cancel");
    ensure(!cancel(&queue, ids[0]), "it was cancelled already");
    advance(1);
    expect_taken(&[]);
    advance(1);
    expect_taken(&[2]);
    offer(&queue, 5, 4);
    ensure(!cancel(&queue, ids[1]), "it was taken already");
    advance(1);
    expect_taken(&[2, 3]);
}

fn an_offer_races_with_a_take() {
    let queue = Queue::default();
    offer(&queue, 9, 2);
    race();
    takers(&queue, 1);
    offer(&queue, 3, 1);
    advance(3);
    expect_taken(&[1]);
}

fn two_offers_race_with_two_takes() {
    let queue = Queue::default();
    race();
    takers(&queue, 2);
    offer(&queue, 3, 2);
    offer(&queue, 0, 1);
    expect_taken(&[1]);
    advance(3);
    expect_taken(&[1, 2]);
}

fn a_cancel_races_with_the_deadline() {
    let queue = Queue::default();
    let id = offer(&queue, 3, 1);
    offer(&queue, 9, 2);
    takers(&queue, 1);
    advance(3);
    race();
    match cancel(&queue, id) {
        true => expect_taken(&[]),
        false => expect_taken(&[1]),
    }
}
