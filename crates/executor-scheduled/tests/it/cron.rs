//! Calendar schedules, on the manual clock and against the time zone database.

use crate::rig::*;
use executor_scheduled::trigger::*;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use std::time::SystemTime;

fn at(time: &str) -> SystemTime {
    let time: Timestamp = format!("{time}Z").parse().unwrap();
    time.try_into().unwrap()
}

fn stamp(time: SystemTime) -> Timestamp {
    time.try_into().unwrap()
}

fn text(time: SystemTime) -> String {
    stamp(time).to_string()[..16].to_owned()
}

/// Starts a job at `start` that notes the UTC time of each run. Run `n`, from 1, takes `cost(n)`.
fn start(cron: Cron, start: &str, cost: fn(usize) -> Duration) -> (Rig, Log<String>) {
    let (rig, runs) = (Rig::new(single()), Log::new());
    rig.clock.set_system_time(at(start));
    let (clock, noted) = (rig.clock.clone(), runs.clone());
    let job = move || {
        noted.push(text(clock.system_time()));
        clock.advance(cost(noted.entries().len()));
    };
    rig.schedule_series(cron, job).unwrap();
    (rig, runs)
}

/// Moves the clock on by quarters of an hour, and checks when the job runs.
#[track_caller]
fn assert_runs(expression: &str, zone: &str, from: &str, expected: &[&str]) {
    let (rig, runs) = start(Cron::new(expression, zone).unwrap(), from, |_| NOW);
    while rig.clock.system_time() < at(expected.last().unwrap()) {
        rig.jump(HOUR / 4);
    }
    assert_eq!(runs.entries(), expected);
}

#[test]
fn amsterdam_skips_half_past_two() {
    let (zone, from) = ("Europe/Amsterdam", "2021-03-27T00:00");
    assert_runs(
        "30 2 * * *",
        zone,
        from,
        &["2021-03-27T01:30", "2021-03-28T01:00", "2021-03-29T00:30"],
    );
    // Several times in the gap, and one at its end, are one run.
    assert_runs(
        "0,30 2,3 28 * *",
        zone,
        from,
        &["2021-03-28T01:00", "2021-03-28T01:30"],
    );
    let hourly = ["2021-03-28T00:30", "2021-03-28T01:30", "2021-03-28T02:30"];
    assert_runs("30 * * * *", zone, "2021-03-28T00:00", &hourly);
}

#[test]
fn paris_repeats_half_past_two() {
    let (zone, from) = ("Europe/Paris", "2019-10-26T23:45");
    assert_runs(
        "30 2 * * *",
        zone,
        from,
        &["2019-10-27T00:30", "2019-10-28T01:30"],
    );
    assert_runs(
        "*/30 2 * * *",
        zone,
        from,
        &["2019-10-27T00:00", "2019-10-27T00:30", "2019-10-28T01:00"],
    );
    assert_runs(
        "@hourly",
        zone,
        from,
        &["2019-10-27T00:00", "2019-10-27T01:00", "2019-10-27T02:00"],
    );
    // Started between the two, it has missed the day's run.
    assert_runs(
        "30 2 * * *",
        zone,
        "2019-10-27T01:15",
        &["2019-10-28T01:30"],
    );
}

#[test]
fn cairo_has_no_midnight() {
    let runs = ["2025-04-23T22:00", "2025-04-24T22:00", "2025-04-25T21:00"];
    assert_runs("@daily", "Africa/Cairo", "2025-04-23T12:00", &runs);
}

#[test]
fn lord_howe_changes_by_half_an_hour() {
    let zone = "Australia/Lord_Howe";
    assert_runs(
        "15 2 * * *",
        zone,
        "2024-10-05T12:00",
        &["2024-10-05T15:30", "2024-10-06T15:15"],
    );
    assert_runs(
        "45 1 * * *",
        zone,
        "2024-04-06T12:00",
        &["2024-04-06T14:45", "2024-04-07T15:15"],
    );
    let hourly = [
        "2024-10-05T14:30",
        "2024-10-05T15:30",
        "2024-10-05T16:00",
        "2024-10-05T17:00",
    ];
    assert_runs("0 * * * *", zone, "2024-10-05T14:00", &hourly);
    let hourly = ["2024-04-06T14:45", "2024-04-06T15:15", "2024-04-06T16:15"];
    assert_runs("45 * * * *", zone, "2024-04-06T14:00", &hourly);
}

#[test]
fn the_twenty_ninth_of_february_comes_in_leap_years_only() {
    let (rig, runs) = start(
        Cron::new("0 0 29 FEB *", "UTC").unwrap(),
        "2095-06-01T00:00",
        |_| NOW,
    );
    (0..9 * 365).for_each(|_| rig.jump(24 * HOUR));
    assert_eq!(runs.entries(), ["2096-02-29T00:00", "2104-02-29T00:00"]);
}

fn hourly(policy: Option<MissedTicks>) -> Cron {
    let cron = Cron::new("@hourly", "UTC").unwrap();
    policy.into_iter().fold(cron, Cron::with_missed_ticks)
}

fn clock_times(runs: &Log<String>) -> String {
    Vec::from_iter(runs.entries().iter().map(|run| &run[11..])).join(" ")
}

#[test]
fn times_that_pass_during_a_run_follow_the_policy() {
    for (policy, expected) in [
        (None, "01:00 03:30 04:00"),
        (Some(MissedTicks::Burst), "01:00 03:30 03:30 04:00"),
        (Some(MissedTicks::Skip), "01:00 04:00"),
        (Some(MissedTicks::Delay), "01:00 04:00"),
    ] {
        let cost = |run| if run == 1 { HOUR * 5 / 2 } else { NOW };
        let (rig, runs) = start(hourly(policy), "2030-01-01T00:30", cost);
        (0..2).for_each(|_| rig.jump(HOUR / 2));
        assert_eq!(clock_times(&runs), expected, "{policy:?}");
    }
}

#[test]
fn times_that_pass_during_a_suspension_follow_the_policy() {
    for (policy, expected) in [
        (None, "03:30 04:00"),
        (Some(MissedTicks::Burst), "03:30 03:30 03:30 04:00"),
        (Some(MissedTicks::Skip), "03:30 04:00"),
    ] {
        let (rig, runs) = start(hourly(policy), "2030-01-01T00:30", |_| NOW);
        rig.clock.set_system_time(at("2030-01-01T03:30"));
        rig.settle();
        rig.jump(HOUR / 2);
        assert_eq!(clock_times(&runs), expected, "{policy:?}");
    }
}

#[test]
fn a_clock_that_is_set_back_does_not_repeat_a_run() {
    let (rig, runs) = start(hourly(None), "2030-01-01T00:30", |_| NOW);
    rig.jump(HOUR / 2);
    rig.clock.set_system_time(at("2030-01-01T00:30"));
    (0..3).for_each(|_| rig.jump(HOUR / 2));
    assert_eq!(clock_times(&runs), "01:00 02:00");
}

/// The next three days on which it fires, from Monday 1 January 2024.
fn days(cron: Result<Cron, CronError>) -> String {
    let cron = cron.unwrap();
    let times = std::iter::successors(Some(at("2024-01-01T00:00")), |&time| cron.next_after(time));
    Vec::from_iter(
        times
            .skip(1)
            .take(3)
            .map(|time| text(time)[5..10].to_owned()),
    )
    .join(" ")
}

#[test]
fn the_special_characters_and_names_are_understood() {
    for (expression, expected) in [
        ("0 9 * * mon-fri", "01-01 01-02 01-03"),
        ("0 9 * * 6-7", "01-06 01-07 01-13"),
        ("0 0 9 * * 1", "01-01 01-08 01-15"),
        ("0 0 9 L * ?", "01-31 02-29 03-31"),
        ("0 0 9 L-2 * ?", "01-29 02-27 03-29"),
        ("0 0 9 LW * ?", "01-31 02-29 03-29"),
        ("0 0 9 6W * ?", "01-05 02-06 03-06"),
        ("0 0 9 ? * FRI#3", "01-19 02-16 03-15"),
        ("0 0 9 ? * FRIL", "01-26 02-23 03-29"),
        ("0 0 9 5/10 JAN,MAR ?", "01-05 01-15 01-25"),
        ("0 9 3 * FRI", "01-03 01-05 01-12"),
        ("0 9 */2 * FRI", "01-05 01-19 02-09"),
        (" @Weekly ", "01-07 01-14 01-21"),
    ] {
        assert_eq!(days(Cron::new(expression, "UTC")), expected, "{expression}");
    }
}

#[test]
fn where_the_dialects_differ_one_must_be_named() {
    use CronDialect::*;
    for (expression, dialect, expected) in [
        ("0 0 9 ? * 2", Spring, "01-02 01-09 01-16"),
        ("0 0 9 ? * 2", Quartz, "01-01 01-08 01-15"),
        ("0 0 9 ? * 6#3", Quartz, "01-19 02-16 03-15"),
        ("0 0 9 ? * */2", Spring, "01-01 01-03 01-05"),
        ("0 0 9 ? * */2", Quartz, "01-02 01-04 01-06"),
        ("0 0 9 13 * FRI", Spring, "09-13 12-13 06-13"),
        ("0 0 9 13 * FRI", Unix, "01-05 01-12 01-13"),
    ] {
        assert!(matches!(
            Cron::new(expression, "UTC"),
            Err(CronError::Ambiguous { .. })
        ));
        let cron = Cron::with_dialect(expression, "UTC", dialect);
        assert_eq!(days(cron), expected, "{expression} in {dialect:?}");
    }
    assert!(Cron::with_dialect("0 0 9 13 * FRI", "UTC", Quartz).is_err());
    assert!(Cron::with_dialect("0 0 9 ? * 0", "UTC", Quartz).is_err());
}

#[test]
fn a_refusal_names_its_cause() {
    for (expression, zone, cause) in [
        ("", "UTC", "has 0"),
        ("* * * *", "UTC", "has 4"),
        ("0 0 0 * * * 2030", "UTC", "has 7"),
        ("@reboot", "UTC", "@daily"),
        ("60 * * * *", "UTC", "the minute \"60\""),
        ("0 0 24 * * *", "UTC", "the hour \"24\""),
        ("*/0 * * * *", "UTC", "zero"),
        ("0 0 * * FUN", "UTC", "the weekday \"FUN\""),
        ("0 0 L-x * *", "UTC", "L-n"),
        ("0 0 30 2 *", "UTC", "never fires"),
        ("0 0 L-30 APR *", "UTC", "never fires"),
        (
            "@daily",
            "Europe/Atlantis",
            "\"Europe/Atlantis\" is unknown",
        ),
        ("@daily", "Etc/Unknown", "is unknown"),
    ] {
        let message = Cron::new(expression, zone).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// A zone, and a time two days before one of its changes of offset, if it has any left.
fn before_a_change() -> impl Strategy<Value = (String, TimeZone, Timestamp)> {
    let mut zones = Vec::from_iter(jiff::tz::db().available().map(|name| name.to_string()));
    zones.retain(|name| Cron::new("@daily", name).is_ok());
    zones.sort();
    // From 1980 to 2040.
    (select(zones), 315_532_800..2_208_988_800_i64).prop_map(|(name, second)| {
        let (zone, time) = (
            TimeZone::get(&name).unwrap(),
            Timestamp::from_second(second).unwrap(),
        );
        let change = zone
            .following(time)
            .next()
            .map_or(time, |change| change.timestamp());
        (
            name,
            zone,
            change
                .checked_sub(SignedDuration::from_secs(48 * 3600))
                .unwrap(),
        )
    })
}

fn times_after(cron: &Cron, start: Timestamp, count: usize) -> Vec<Timestamp> {
    let times = std::iter::successors(start.try_into().ok(), |&time| cron.next_after(time));
    times.skip(1).take(count).map(stamp).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Each day's run is at the first instant at which the local time has reached the job's.
    #[test]
    fn a_daily_job_loses_and_doubles_no_day(
        (name, zone, start) in before_a_change(),
        hour in prop_oneof![0..4_i8, Just(23)],
        minute in select(vec![0_i8, 15, 30, 59]),
    ) {
        let cron = Cron::new(&format!("{minute} {hour} * * *"), &name).unwrap();
        let mut expected = Vec::new();
        let mut day = zone.to_datetime(start).date();
        while expected.len() < 5 {
            let local = day.at(hour, minute, 0, 0);
            let mut time = zone.to_ambiguous_timestamp(local).earlier().unwrap();
            if zone.to_datetime(time) < local {
                time = zone.following(time).next().unwrap().timestamp();
            }
            if time > *expected.last().unwrap_or(&start) {
                expected.push(time);
            }
            day = day.tomorrow().unwrap();
        }
        prop_assert_eq!(times_after(&cron, start, 5), expected);
    }

    #[test]
    fn an_hourly_job_keeps_to_real_hours((name, zone, start) in before_a_change(), minute in 0..60) {
        let cron = Cron::new(&format!("{minute} * * * *"), &name).unwrap();
        for pair in times_after(&cron, start, 60).windows(2) {
            let gap = pair[1].as_second() - pair[0].as_second();
            let offsets = [pair[0].as_second() - 1, pair[1].as_second()]
                .map(|second| zone.to_offset(Timestamp::from_second(second).unwrap()).seconds());
            match (offsets[1] - offsets[0]) % 3600 {
                0 => prop_assert_eq!(gap, 3600),
                _ => prop_assert!((1..7200).contains(&gap)),
            }
        }
    }

    /// The answer must not depend on where in the gap between two times the search starts.
    #[test]
    fn times_strictly_increase(
        (name, _, start) in before_a_change(),
        minutes in select(vec!["0", "*/20", "5,35"]),
        hours in select(vec!["*", "*/2", "0-3", "2,23"]),
    ) {
        let cron = Cron::new(&format!("{minutes} {hours} * * *"), &name).unwrap();
        let start = start.checked_add(SignedDuration::from_secs(45 * 3600)).unwrap();
        for pair in times_after(&cron, start, 16).windows(2) {
            prop_assert!(start < pair[0] && pair[0] < pair[1]);
            let just_before = pair[1].checked_sub(SignedDuration::from_nanos(1)).unwrap();
            prop_assert_eq!(times_after(&cron, just_before, 1)[0], pair[1]);
        }
    }
}
