//! Timelines, read through the figures in their tooltips.

use crate::POOL;
use executor_lab::{scenario_timeline, timeline};
use std::fs;
use std::path::Path;

/// The tooltips that begin with `prefix`, without it.
fn tips(picture: &str, prefix: &str) -> Vec<String> {
    let titles = picture.split("<title>").skip(1);
    let titles = titles.filter_map(|it| it.split_once("</title>")?.0.strip_prefix(prefix));
    titles.map(str::to_owned).collect()
}

#[test]
fn the_pictures_in_the_tour_are_what_their_commands_make() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = |folder| {
        fs::read_dir(root.join(folder))
            .unwrap()
            .map(|it| it.unwrap().path())
    };
    let mut checked = 0;
    for chapter in files("docs/tour").filter(|it| it.extension().is_some_and(|it| it == "md")) {
        let text = fs::read_to_string(chapter).unwrap();
        for command in text.lines() {
            let load = command.strip_prefix("cargo run -p executor-lab -- timeline ");
            let Some((load, file)) = load.and_then(|it| it.split_once(" -o docs/tour/")) else {
                continue;
            };
            assert!(text.contains(&format!("]({file})")), "{file} is not shown");
            let committed = fs::read_to_string(root.join("docs/tour").join(file)).unwrap();
            let is_current = committed.lines().eq(timeline(load).unwrap().lines());
            assert!(is_current, "{file} is stale; run: {command}");
            checked += 1;
        }
    }
    assert_eq!(
        checked,
        files("docs/tour/pictures").count(),
        "each picture has one command"
    );
}

#[test]
fn only_a_full_queue_makes_the_pool_grow() {
    let threads = |settings| tips(&timeline(&format!("pool {settings}")).unwrap(), "threads: ");
    assert_eq!(threads("queue=linked"), ["at most 2"]);
    assert_eq!(threads("queue=array:2"), ["at most 4"]);
    assert_eq!(threads("queue=linked growth=threads-first"), ["at most 4"]);
}

#[test]
fn each_policy_shows_who_pays() {
    let load = "pool core=1 max=1 queue=array:1 tasks=4 length=4 policy=";
    let task = |policy, task| tips(&timeline(&format!("{load}{policy}")).unwrap(), task);
    assert_eq!(
        task("abort", "task 2: "),
        [
            "queued from tick 1 to 4",
            "running on a worker from tick 4 to 8"
        ]
    );
    assert_eq!(task("abort", "task 3: "), ["refused at tick 2"]);
    assert_eq!(task("abort", "refusals so far: "), ["at most 2"]);
    assert_eq!(task("discard", "task 3: "), ["discarded at tick 2"]);
    assert_eq!(
        task("discard-oldest", "task 2: "),
        ["queued from tick 1 to 2", "discarded at tick 2"]
    );
    assert_eq!(
        task("caller-runs", "task 3: "),
        ["running on the submitter from tick 2 to 6"]
    );
    let held_back = [
        "waiting for the submitter from tick 3 to 6",
        "queued from tick 6 to 8",
        "running on a worker from tick 8 to 12",
    ];
    assert_eq!(task("caller-runs", "task 4: "), held_back);
}

#[test]
fn arrivals_and_lengths_follow_their_patterns() {
    let picture = timeline("pool core=4 tasks=4 every=0x2,5 length=1,3").unwrap();
    let runs = ["0 to 1", "0 to 3", "0 to 1", "5 to 8"];
    for (number, run) in (1..).zip(runs) {
        assert_eq!(
            tips(
                &picture,
                &format!("task {number}: running on a worker from tick ")
            ),
            [run]
        );
    }
}

#[test]
fn a_fixed_rate_catches_up_unless_it_skips() {
    let run = |settings, row| {
        let picture = timeline(&format!("scheduled period=3 length=7,1x9 {settings}"));
        tips(&picture.unwrap(), row)
    };
    let late = [
        "due, not started from tick 3 to 7",
        "running on a worker from tick 7 to 8",
    ];
    assert_eq!(run("", "fixed rate, run 2: "), late);
    assert_eq!(
        run("missed=skip", "fixed rate, run 2: "),
        ["running on a worker from tick 9 to 10"]
    );
    assert_eq!(
        run("", "fixed delay, run 2: "),
        ["running on a worker from tick 10 to 11"]
    );
    assert_eq!(
        run("core=1", "fixed delay, run 1: ")[0],
        "due, not started from tick 0 to 7"
    );
}

#[test]
fn a_load_always_gives_the_same_picture() {
    for load in [
        "pool core=1 max=5 queue=synchronous keep-alive=2 tasks=20 every=0,0,1,4 length=3,1,6 policy=caller-runs",
        "pool core=3 max=5 core-timeout=yes keep-alive=3 tasks=20 every=0x4,3,6 length=2,2,5",
        "scheduled period=2 length=2,4,1",
    ] {
        let first = timeline(load).unwrap();
        assert!((0..5).all(|_| timeline(load).unwrap() == first), "{load}");
    }
}

#[test]
fn a_wrong_load_is_refused_with_its_cause() {
    for (load, cause) in [
        ("", "the family is missing"),
        ("stages", "pool or scheduled, not \"stages\""),
        (
            "pool size=3",
            "unknown setting \"size=3\"; this load has core= max=",
        ),
        ("pool tasks", "unknown setting \"tasks\""),
        ("pool max=3 max=4", "`max=` is given twice"),
        (
            "pool tasks=201",
            "tasks must be a whole number from 1 to 200",
        ),
        (
            "pool length=0",
            "length must be a number of ticks from 1 to 2000",
        ),
        ("pool every=1,,2", "every must be"),
        ("pool every=1x0", "every must be"),
        ("pool policy=wait", "policy must be abort,"),
        ("pool core=5 max=4", "max"),
        ("pool tasks=2 every=2000", "at most 2000 ticks"),
        ("scheduled period=0", "period must be"),
        (
            "scheduled period=1 length=1 ticks=2000",
            "at most 200 tasks or runs",
        ),
    ] {
        let complaint = timeline(load).expect_err(load).to_string();
        assert!(complaint.contains(cause), "{complaint:?} lacks {cause:?}");
    }
}

#[test]
fn a_scenario_is_drawn_by_its_steps_and_its_name_stays_text() {
    let steps = "execute 1\nsubmit 2\nexecute 7\nfinish 1\ncancel 2\n";
    let picture =
        scenario_timeline(&format!("scenario <b>&é\u{1}\n{POOL}\n{steps}"), None).unwrap();
    assert_eq!(tips(&picture, "Scenario "), ["&lt;b&gt;&amp;é\u{fffd}"]);
    assert!(!picture.contains("<b>") && !picture.contains('\u{1}'));
    let second = [
        "queued from step 2 to 4",
        "running on a worker from step 4 to 6",
        "cancelled or taken out at step 5",
    ];
    assert_eq!(tips(&picture, "task 2: "), second);
    assert_eq!(tips(&picture, "task 7: "), ["refused at step 3"]);
}

#[test]
fn every_named_scenario_with_threads_has_a_timeline() {
    let text = include_str!("../../scenarios/named.txt");
    let (mut drawn, mut refused) = (0, 0);
    for name in text.lines().filter_map(|it| it.strip_prefix("scenario ")) {
        match scenario_timeline(text, Some(name)) {
            Ok(picture) => drawn += tips(&picture, "threads: ").len(),
            Err(cause) => refused += usize::from(cause.to_string().contains("of stages")),
        }
    }
    let count = |family| text.lines().filter(|it| it.starts_with(family)).count();
    assert_eq!(
        (drawn, refused),
        (count("pool ") + count("scheduled "), count("stages"))
    );
    let complaint = scenario_timeline(text, None).unwrap_err().to_string();
    assert!(complaint.contains("name one"), "{complaint}");
}
