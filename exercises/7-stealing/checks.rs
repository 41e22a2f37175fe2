use grader::check::*;
use grader::sync::Arc;
use grader::sync::thread::JoinHandle;

use super::answer::{Deque, Job};

checks![
    the_owner_takes_the_newest_and_a_thief_the_oldest,
    the_owner_and_a_thief_go_for_the_last_job,
    two_thieves_get_a_job_each,
    the_owner_pops_twice_while_a_thief_steals,
    a_thief_steals_twice_while_the_owner_pops,
    the_owner_fills_a_slot_that_a_thief_has_emptied,
    the_owner_pops_and_pushes_among_two_thieves,
];

/// A full deque, of the jobs from 1 to `capacity`.
fn full(capacity: usize) -> Arc<Deque> {
    let deque = Arc::new(Deque::new(capacity));
    for job in 1..=capacity {
        ensure(push(&deque, job), "there was room for it");
    }
    deque
}

fn push(deque: &Deque, job: Job) -> bool {
    call(&format!("push({job})"), || deque.push(job)).is_ok()
}

fn pop(deque: &Deque) -> Option<Job> {
    call("pop()", || deque.pop())
}

fn steal(deque: &Deque) -> Option<Job> {
    call("steal()", || deque.steal())
}

fn thief(name: &str, deque: &Arc<Deque>) -> JoinHandle<Option<Job>> {
    let deque = deque.clone();
    spawn(name, move || steal(&deque))
}

/// The jobs that were `taken` must be those from 1 to `last`, and the deque must still work.
fn expect_each_once(deque: &Deque, taken: &[Option<Job>], last: Job) {
    let taken = sorted(taken.iter().copied().flatten().collect());
    expect("the jobs taken", taken, Vec::from_iter(1..=last));
    ensure(push(deque, 9), "the deque is empty, so there is room");
    expect("the job stolen afterwards", steal(deque), Some(9));
    expect("the job popped after that", pop(deque), None);
    ensure(locks_taken() == 0, "the deque must take no lock");
}

fn the_owner_takes_the_newest_and_a_thief_the_oldest() {
    let deque = full(3);
    ensure(!push(&deque, 4), "the deque is full");
    expect("the stolen job", steal(&deque), Some(1));
    ensure(push(&deque, 4), "the thief has made room");
    expect("the popped job", pop(&deque), Some(4));
    expect("the stolen job", steal(&deque), Some(2));
    expect("the popped job", pop(&deque), Some(3));
    expect_each_once(&deque, &[pop(&deque), pop(&deque), steal(&deque)], 0);
}

fn the_owner_and_a_thief_go_for_the_last_job() {
    let deque = full(1);
    race();
    let thief = thief("thief", &deque);
    expect_each_once(&deque, &[pop(&deque), thief.join()], 1);
}

fn two_thieves_get_a_job_each() {
    let deque = full(2);
    race();
    let thieves = ["thief 1", "thief 2"].map(|name| thief(name, &deque));
    expect_each_once(&deque, &thieves.map(|it| it.join()), 2);
}

fn the_owner_pops_twice_while_a_thief_steals() {
    let deque = full(2);
    race();
    let thief = thief("thief", &deque);
    expect_each_once(&deque, &[pop(&deque), pop(&deque), thief.join()], 2);
}

fn a_thief_steals_twice_while_the_owner_pops() {
    let deque = full(2);
    let same = deque.clone();
    race();
    let thief = spawn("thief", move || (steal(&same), steal(&same)));
    let (popped, (first, second)) = (pop(&deque), thief.join());
    expect_each_once(&deque, &[popped, first, second], 2);
}

fn the_owner_fills_a_slot_that_a_thief_has_emptied() {
    let deque = full(1);
    race();
    let thief = thief("thief", &deque);
    let last = if push(&deque, 2) { 2 } else { 1 };
    expect_each_once(&deque, &[thief.join(), pop(&deque)], last);
}

fn the_owner_pops_and_pushes_among_two_thieves() {
    let deque = full(2);
    race();
    let thieves = ["thief 1", "thief 2"].map(|name| thief(name, &deque));
    let popped = pop(&deque);
    ensure(push(&deque, 3), "the pop has made room");
    let [first, second] = thieves.map(|it| it.join());
    let taken = [popped, first, second, pop(&deque), pop(&deque)];
    expect_each_once(&deque, &taken, 3);
}
