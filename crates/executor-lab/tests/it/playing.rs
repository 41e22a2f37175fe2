//! Typing steps, mistakes included.

use executor_lab::{Play, Reply};
use std::{fs, io};

/// Returns what the last line printed, and its reply.
fn play(configuration: &str, lines: &[&str]) -> (String, Reply) {
    let mut play = Play::start(configuration, &mut io::sink()).unwrap();
    let answers = lines.iter().map(|line| {
        let mut screen = Vec::new();
        let reply = play.enter(line, &mut screen).unwrap();
        (String::from_utf8(screen).unwrap(), reply)
    });
    Vec::from_iter(answers).pop().unwrap()
}

#[test]
fn a_mistake_gets_its_cause_and_changes_nothing() {
    // Most of these are noticed only after the executor has been called.
    for (family, start, mistake, cause, next) in [
        (
            "pool",
            "submit 1",
            "cancel 1 interupt",
            "\"interupt\"",
            "cancel 1",
        ),
        (
            "pool",
            "submit 1",
            "submit 2 priority=1",
            "`priority=`",
            "submit 2",
        ),
        ("pool", "submit 1", "shutdown now", "\"now\"", "submit 2"),
        ("pool", "submit 1", "sbumit 2", "unknown step", "finish 1"),
        (
            "pool",
            "submit 1",
            "pool core=9",
            "above max_threads",
            "finish 1",
        ),
        (
            "pool",
            "submit 1",
            "pool cores=1",
            "\"cores=1\"",
            "finish 1",
        ),
        (
            "scheduled",
            "schedule 1 after=2",
            "advance 1 tick",
            "\"tick\"",
            "advance 1",
        ),
        ("stages", "new a", "complete a 1 2", "\"2\"", "complete a 3"),
    ] {
        let (screen, reply) = play(family, &[start, mistake]);
        assert!(screen.contains(cause), "{screen:?} lacks {cause:?}");
        assert_eq!(reply, Reply::Mistake);
        assert_eq!(
            play(family, &[start, mistake, next]),
            play(family, &[start, next])
        );
    }
}

#[test]
fn undo_takes_back_a_step_or_a_fresh_start() {
    let expected = play("pool", &["submit 1", "finish 1"]);
    assert_eq!(expected.1, Reply::Done);
    for regretted in ["shutdown-now", "stages"] {
        assert_eq!(
            play("pool", &["submit 1", regretted, "undo", "finish 1"]),
            expected
        );
    }
    assert_eq!(play("pool", &["undo"]).1, Reply::Mistake);
}

#[test]
fn save_writes_the_steps_that_stand_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("my steps.txt");
    let save = format!("save {}", file.display());
    let typed = [
        "pool max=3",
        "submit  1",
        "finish 2",
        "stages",
        "new a",
        &save,
    ];
    assert_eq!(play("scheduled", &typed).1, Reply::Done);
    assert_eq!(play("pool", &["execute 1", &save]).1, Reply::Mistake);
    assert_eq!(
        fs::read_to_string(file).unwrap(),
        "scenario play-1\n\
         pool core=1 max=3 queue=array:2 policy=abort keep-alive=long core-timeout=no\n\
         submit 1\n\nscenario play-2\nstages\nnew a\n"
    );
}

#[test]
fn help_lists_the_steps_of_the_current_family() {
    let (help, _) = play("pool", &["scheduled", "help"]);
    assert!(
        help.contains("fixed-rate ID") && !help.contains("prestart"),
        "{help}"
    );
}
