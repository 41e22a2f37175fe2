//! What a file may say, however it is saved, and what is said of one that is wrong.

use crate::file::Files;
use crate::support::{HOSTILE, Rig, SECOND};
use executor_monitor::{Growth, RejectionPolicy, SelfSizing};
use std::time::Duration;

const VERSION_1: &str = include_str!("version_1.toml");

/// The pools that it declares, as a file again.
fn meaning(file: impl AsRef<[u8]>) -> String {
    let rig = Rig::new();
    Files::new().watch(&rig, file).unwrap();
    let tables = rig.monitor.pools().into_iter().map(|pool| {
        let mut settings = pool.settings();
        if settings
            .self_sizing
            .is_some_and(|sizing| sizing != SelfSizing::OFF)
        {
            (settings.core_threads, settings.max_threads) = (None, None);
        }
        format!(
            "[pools.{:?}]\nkind = \"{}\"\n{settings}",
            pool.name(),
            pool.kind()
        )
    });
    tables.collect()
}

#[test]
fn version_1_means_what_it_always_has() {
    let rig = Rig::new();
    Files::new().watch(&rig, VERSION_1).unwrap();
    let pools = rig.monitor.pools();
    let summary: Vec<_> = (pools.iter().map(|pool| (pool, pool.settings())))
        .map(|(pool, it)| {
            (
                pool.name(),
                pool.kind().to_string(),
                it.max_threads.unwrap(),
                it.queue_capacity,
            )
        })
        .collect();
    let expected = [
        ("compute", "fork_join", 5, Some(60)),
        ("io", "thread_pool", usize::MAX, Some(1_000)),
        ("sessions", "thread_per_task", 200, None),
        ("timers", "scheduler", 2, Some(50)),
        ("two words", "thread_pool", 3, Some(usize::MAX)),
    ];
    assert_eq!(
        summary,
        expected.map(|it| (it.0, it.1.to_owned(), it.2, it.3))
    );

    let (io, other) = (pools[1].settings(), pools[4].settings());
    assert_eq!(
        (io.core_threads, io.keep_alive),
        (Some(4), Some(SECOND * 3 / 2))
    );
    assert_eq!(
        (io.allow_core_timeout, io.growth),
        (Some(true), Some(Growth::ThreadsFirst))
    );
    assert!(matches!(io.rejection_policy, Some(RejectionPolicy::BlockFor(it)) if it == 2 * SECOND));
    assert_eq!(
        (io.alarms.activity, io.alarms.rejections),
        (Some(1.0), Some(u64::MAX))
    );
    assert!(matches!(
        other.rejection_policy,
        Some(RejectionPolicy::CallerRuns)
    ));
    assert_eq!(other.keep_alive, Some(Duration::MAX));
    assert_eq!(other.self_sizing, Some(SelfSizing::between(3, 3)));
    let alarms = other.alarms;
    assert_eq!((alarms.activity, alarms.queue_fill), (Some(0.9), Some(0.5)));
    assert_eq!(
        (alarms.rejections, alarms.interrupt_long_runs),
        (Some(10), Some(true))
    );
    let times = [
        alarms.queue_wait,
        alarms.run_time,
        alarms.stall,
        alarms.silence,
    ];
    assert_eq!(
        times,
        [SECOND / 4, 90 * SECOND, Duration::MAX, 300 * SECOND].map(Some)
    );
}

#[test]
fn settings_are_written_as_they_are_read() {
    let written = meaning(format!("{VERSION_1}\n[pools.{HOSTILE:?}]"));
    assert_eq!(meaning(&written), written);
}

#[test]
fn it_reads_the_same_however_an_editor_saves_it() {
    let unix = VERSION_1.replace('\r', "");
    let windows = unix.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let saved: [Vec<u8>; 8] = [
        unix.replace('\n', "\r").into(),
        windows.clone().into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        // Windows-1252, with a letter in a comment that is not UTF-8 there.
        windows.chars().map(|letter| letter as u8).collect(),
        unix.replace('\n', " \t\n\n\t").into(),
        unix.trim_end().into(),
    ];
    for bytes in saved {
        assert_eq!(meaning(bytes), meaning(&unix));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let many: String = (0..=1024)
        .map(|number| format!("[pools.p{number:04}]\n"))
        .collect();
    let mistakes: &[(&[u8], usize, &str)] = &[
        (
            b"[pools.io]\r\n\r\nmax_thread = 3",
            3,
            "unknown field `max_thread`",
        ),
        (b"\n[pool.io]", 2, "unknown field `pool`"),
        (b"[alarms]\nstal = \"1s\"", 2, "unknown field `stal`"),
        (b"[pools.io]\nthreads = 1\nthreads = 2", 3, "duplicate key"),
        (b"[pools.io]\nthreads = ", 2, ""),
        (
            b"[pools.io]\n\nthreads = -1",
            3,
            "expected a whole number, 0 or more, found -1",
        ),
        (b"[pools.io]\n\nthreads = 0", 3, "at least 1 thread"),
        (
            b"[pools.io]\nkind = \"fork_join\"\nthreads = 0",
            3,
            "from 1 to",
        ),
        (b"[pools.io]\n\nqueue_capacity = 0", 3, "capacity is 0"),
        (b"[pools.io]\n\nkeep_alive = 30", 3, "a time with its unit"),
        (
            b"[pools.io]\n\nrejection_policy = \"retry\"",
            3,
            "\"caller_runs\"",
        ),
        (
            b"[pools.io]\n\nself_sizing = { max_threads = 3 }",
            3,
            "min_threads = 2",
        ),
        (
            b"[pools.io]\nmax_threads = 2\ncore_threads = 3",
            3,
            "core_threads (3) is above",
        ),
        (
            b"[pools.io]\nkind = \"scheduler\"\nkeep_alive = \"1s\"",
            3,
            "not a setting of a scheduler",
        ),
        (
            b"[pools.io]\n[pools.io.alarms]\nactivity = 80",
            3,
            "80% is 0.8",
        ),
        (b"[alarms]\n\nrun_time = \"0s\"", 3, "run_time is 0"),
        (b"\nversion = \"1\"", 2, "`version = 1`"),
        (b"[pools.io]\nthreads =\xc2\xa02", 2, "no-break space"),
        (b"[pools.io]\nthreads = 2.0", 2, "found 2.0"),
        (b"future = true\nversion = 2", 2, "only version 1"),
        (b"\n[pools.\"caf\xe9\"]", 2, "not UTF-8"),
        (b"\n[pools.\"\"]", 2, "cannot be a pool's name"),
        (b"[\0p\0]\0", 1, "UTF-16 with a byte order mark"),
        (many.as_bytes(), 1025, "the limit is 1024 pools"),
    ];
    for &(file, line, cause) in mistakes {
        let error = Files::new().watch(&Rig::new(), file).unwrap_err();
        let text = error.to_string();
        assert!(
            text.contains(cause) && text.contains(&format!("pools.toml, line {line}: ")),
            "{text}"
        );
    }
}

#[test]
fn an_empty_file_and_a_huge_one_are_refused() {
    let huge = "#".repeat((1 << 20) + 1);
    for (file, cause) in [
        ("", "is empty"),
        ("\u{feff}\r\n", "is empty"),
        (&huge, "larger than the limit"),
    ] {
        let error = Files::new().watch(&Rig::new(), file).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
