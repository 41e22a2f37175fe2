//! The timers against a sorted list, and the work that staging saves.

use super::slots::Slots;
use super::staging::BATCH;
use super::timers::Timers;
use executor_core::runtime::{Due, Moment};
use executor_core::{ManualClock, ScheduledHandle};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

struct Rig {
    clock: ManualClock,
    timers: Timers,
    /// In order of deadline, and then of arrival.
    sorted: Vec<(Moment, ScheduledHandle<()>)>,
}

impl Rig {
    fn new() -> Self {
        let clock = ManualClock::new();
        Self {
            timers: Timers::new(clock.clone().into()),
            clock,
            sorted: Vec::new(),
        }
    }

    fn now(&self) -> Moment {
        self.timers.clock.moment()
    }

    fn push(&mut self, delay: Duration) -> ScheduledHandle<()> {
        let (task, handle) = ScheduledHandle::one_off(Due::after(delay), || ());
        let (timer, due, _) = task.into_parts();
        self.timers.push(due, timer);
        handle
    }

    fn expect(&mut self, delay: Duration, handle: ScheduledHandle<()>) {
        let due = self.now().after(delay);
        let index = self.sorted.partition_point(|(other, _)| *other <= due);
        self.sorted.insert(index, (due, handle));
    }

    /// Follows the alarms before `end`, of which each may move one batch. Returns how often it slept.
    fn wake_until(&mut self, end: Moment) -> usize {
        let mut wake_ups = 0;
        while let Some(alarm) = self.timers.alarm().filter(|&alarm| alarm < end) {
            wake_ups += usize::from(alarm > self.now());
            self.clock.advance(alarm.since(self.now()));
            let before = self.timers.heap.entries().len();
            assert!(self.timers.first_due(self.now()).is_none());
            assert!(self.timers.heap.entries().len() - before <= BATCH);
        }
        wake_ups
    }

    fn pop(&mut self) -> bool {
        let now = self.now();
        let is_due = self.timers.first_due(now).is_some();
        assert_eq!(
            is_due,
            self.sorted.first().is_some_and(|(due, _)| *due <= now)
        );
        if is_due {
            let (entry, (due, handle)) = (self.timers.pop(), self.sorted.remove(0));
            assert!(entry.due == due && entry.timer.raw().is(handle.raw()));
        }
        is_due
    }

    fn apply(&mut self, step: Step) {
        let len = self.sorted.len();
        match step {
            Step::Push(delays) => delays.into_iter().for_each(|delay| {
                let handle = self.push(delay);
                self.expect(delay, handle);
            }),
            Step::Advance(by) => self.clock.advance(by.min(10 * SECOND)),
            Step::Pop(most) => _ = (0..most).all(|_| self.pop()),
            _ if len == 0 => {}
            Step::Remove(picks) => picks.iter().take(len).for_each(|pick| {
                let (due, handle) = self.sorted.remove(pick.index(self.sorted.len()));
                let entry = self.timers.take(handle.raw().erased()).unwrap();
                assert!(entry.due == due && entry.timer.raw().is(handle.raw()));
                assert!(self.timers.remove(handle.raw().erased()).is_none());
            }),
            Step::Reschedule(pick, delay) => {
                let (_, handle) = self.sorted.remove(pick.index(len));
                self.timers
                    .reschedule(handle.raw(), Due::after(delay))
                    .unwrap();
                self.expect(delay, handle);
            }
            Step::CountDue => {
                let now = self.now();
                let due = self.sorted.partition_point(|(due, _)| *due <= now);
                assert_eq!(self.timers.due_by(now).count(), due);
            }
        }
        assert_eq!(self.timers.len(), self.sorted.len());
        let first = self.sorted.first().map(|(due, _)| *due);
        assert!(self.timers.alarm() <= first && self.timers.alarm().is_some() == first.is_some());
    }
}

#[derive(Debug, Clone)]
enum Step {
    Push(Vec<Duration>),
    Advance(Duration),
    Pop(usize),
    Remove(Vec<Index>),
    Reschedule(Index, Duration),
    CountDue,
}

fn step() -> impl Strategy<Value = Step> {
    // Few distinct delays, so that ties are common; and many that share a bucket.
    let delay = || {
        prop_oneof![
            2 => (0..12_u64).prop_map(|n| Duration::from_millis(10 * n)),
            12 => (0..20_u64).prop_map(|n| Duration::from_millis(1100 + 10 * n)),
            2 => (0..8_u64).prop_map(Duration::from_secs),
            1 => Just(Duration::MAX),
        ]
    };
    prop_oneof![
        3 => vec(delay(), 0..200).prop_map(Step::Push),
        3 => (0..400_u64).prop_map(|n| Step::Advance(Duration::from_millis(n / 10 * 10))),
        3 => (1..60_usize).prop_map(Step::Pop),
        2 => vec(any::<Index>(), 0..200).prop_map(Step::Remove),
        3 => (any::<Index>(), delay()).prop_map(|(pick, delay)| Step::Reschedule(pick, delay)),
        1 => Just(Step::CountDue),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_timers_behave_like_a_sorted_list(steps in vec(step(), 0..40)) {
        let mut rig = Rig::new();
        steps.into_iter().for_each(|step| rig.apply(step));
        for _ in 0..200 {
            rig.apply(Step::Advance(SECOND / 20));
            rig.apply(Step::Pop(usize::MAX));
        }
    }
}

/// Between 1 and 60 seconds.
fn scattered(n: u32) -> Duration {
    SECOND + Duration::from_micros(u64::from(n.wrapping_mul(2_654_435_761) % 59_000_000))
}

#[test]
fn distant_timers_that_are_cancelled_never_reach_the_heap() {
    let mut rig = Rig::new();
    let handles = Vec::from_iter((0..20_000).map(|n| rig.push(scattered(n))));
    for handle in handles {
        assert!(rig.timers.heap.entries().len() <= 64);
        rig.timers.remove(handle.raw().erased()).unwrap();
    }
}

/// The loop is an idle worker's. Moving takes no time here.
#[test]
fn a_large_bucket_reaches_the_heap_in_batches_before_it_is_due() {
    let mut rig = Rig::new();
    let first = rig.now().after(10 * SECOND);
    (0..20_000).for_each(|n| _ = rig.push(10 * SECOND + scattered(n) / 100_000));
    let wake_ups = rig.wake_until(first);
    assert_eq!(rig.timers.heap.entries().len(), 20_000);
    // It sleeps between batches, and wakes for little else.
    assert!(wake_ups.abs_diff(20_000 / BATCH) < 5, "{wake_ups}");
}

#[test]
fn one_timer_out_of_order_makes_its_bucket_move_early_enough() {
    for is_rescheduled in [false, true] {
        let mut rig = Rig::new();
        let first = rig.now().after(10 * SECOND);
        let push_in_order = |_| {
            rig.clock.advance(Duration::from_micros(5));
            rig.push(10 * SECOND)
        };
        let handles = Vec::from_iter((0..20_001).map(push_in_order));
        rig.timers.first_due(rig.now());
        let sooner = 10 * SECOND - Duration::from_millis(90);
        match is_rescheduled {
            true => (rig
                .timers
                .reschedule(handles[20_000].raw(), Due::after(sooner)))
            .unwrap(),
            false => drop(rig.push(sooner)),
        }
        rig.timers.first_due(rig.now());
        // Nine tenths are due after it, and there is time to sleep between their batches.
        let wake_ups = rig.wake_until(first);
        assert!(wake_ups > 17_000 / BATCH, "{wake_ups}, {is_rescheduled}");
    }
}

#[test]
fn slot_numbers_wrap_round() {
    let mut slots = Slots::<u32, 7>::new();
    (0..3).for_each(|item| slots.push(item));
    for item in 3..40 {
        let number = slots.next_number();
        slots.push(item);
        assert_eq!(slots.get(number).copied(), Some(item));
        assert_eq!(slots.pop(), Some(item - 3));
    }
}
