//! Declaring and tuning pools in a file that changes.

use crate::support::{Rig, SECOND, hold};
use executor_monitor::{FileError, Monitor, SelfSizing, Settings, prelude::*};
use executor_pool::ThreadPoolExecutor;
use executor_pool::queue::SynchronousQueue;
use executor_testkit::{Counter, eventually};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

pub(crate) struct Files(TempDir);

impl Files {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn watch(&self, rig: &Rig, content: impl AsRef<[u8]>) -> Result<(), FileError> {
        rig.monitor.watch(self.write("pools.toml", content))
    }

    pub(crate) fn edit(&self, rig: &Rig, content: &str) -> Result<(), FileError> {
        self.write("pools.toml", content);
        rig.monitor.reload()
    }
}

fn sizes(rig: &Rig, name: &str) -> (usize, usize) {
    let settings = rig.monitor.pool(name).unwrap().settings();
    (
        settings.core_threads.unwrap(),
        settings.max_threads.unwrap(),
    )
}

fn io_with(threads: usize) -> String {
    format!("[pools.io]\nthreads = {threads}\n")
}

#[track_caller]
fn poll_until(rig: &Rig, condition: impl Fn() -> bool) {
    eventually("the monitor has noticed", || {
        rig.clock.advance(SECOND);
        condition()
    });
}

#[test]
fn the_monitor_follows_an_edit_a_rename_and_a_removal() {
    let (rig, files) = (Rig::from(Monitor::builder()), Files::new());
    files.watch(&rig, io_with(1)).unwrap();
    let path = files.write("pools.toml", io_with(2));
    poll_until(&rig, || sizes(&rig, "io") == (2, 2));
    fs::rename(files.write("next.toml", io_with(3)), &path).unwrap();
    poll_until(&rig, || sizes(&rig, "io") == (3, 3));
    fs::remove_file(&path).unwrap();
    poll_until(&rig, || rig.monitor.file_error().is_some());
    assert_eq!(sizes(&rig, "io"), (3, 3));
    files.write("pools.toml", io_with(4));
    poll_until(&rig, || {
        sizes(&rig, "io") == (4, 4) && rig.monitor.file_error().is_none()
    });
}

/// As Kubernetes updates a mounted ConfigMap.
#[cfg(unix)]
#[test]
fn the_monitor_follows_a_swapped_link_to_a_folder() {
    use std::os::unix::fs::symlink;
    let (rig, files) = (Rig::from(Monitor::builder()), Files::new());
    let at = |name: &str| files.0.path().join(name);
    let publish = |version: &str, threads| {
        fs::create_dir(at(version)).unwrap();
        files.write(&format!("{version}/pools.toml"), io_with(threads));
        symlink(version, at("next")).unwrap();
        fs::rename(at("next"), at("data")).unwrap();
    };
    publish("v1", 1);
    symlink("data/pools.toml", at("pools.toml")).unwrap();
    rig.monitor.watch(at("pools.toml")).unwrap();
    publish("v2", 2);
    poll_until(&rig, || sizes(&rig, "io") == (2, 2));
}

#[test]
fn a_bad_table_keeps_the_whole_version_out() {
    let (rig, files) = (Rig::new(), Files::new());
    let handover = ThreadPoolExecutor::builder()
        .queue(SynchronousQueue::new())
        .build()
        .unwrap();
    rig.monitor.register("z", &handover).unwrap();
    files.watch(&rig, io_with(1)).unwrap();
    let before = rig.monitor.pool("io").unwrap().settings().to_string();
    let good = "[alarms]\nactivity = 0.5\n[pools.io]\nthreads = 2\nqueue_capacity = 5\n[pools.new]\n[pools.z]\n";
    for bad in [
        "max_thread = 3",
        "max_threads = 0",
        "queue_capacity = 3",
        "kind = \"scheduler\"",
    ] {
        let error = files.edit(&rig, &format!("{good}{bad}")).unwrap_err();
        assert!(matches!(error.line(), Some(8)), "{error}");
        assert_eq!(
            rig.monitor.pool("io").unwrap().settings().to_string(),
            before
        );
        assert!(rig.monitor.pool("new").is_none());
        #[cfg(feature = "prometheus")]
        assert!(
            rig.monitor
                .prometheus_text()
                .contains("\nexecutor_monitor_file_refused 1\n")
        );
    }
    files.edit(&rig, good).unwrap();
    assert_eq!((sizes(&rig, "io"), rig.monitor.pools().len()), ((2, 2), 3));
    assert_eq!(
        rig.monitor.pool("z").unwrap().settings().alarms.activity,
        Some(0.5)
    );
}

#[test]
fn an_edited_declared_pool_is_what_a_restart_would_make() {
    let tables = [
        "core_threads = 4\nkeep_alive = \"5s\"\nalarms.stall = \"off\"",
        "core_threads = 8\nrejection_policy = \"block\"\nqueue_capacity = 3",
        "self_sizing = { min_threads = 3, max_threads = 3 }",
        "",
    ];
    let (rig, files) = (Rig::new(), Files::new());
    files.watch(&rig, "version = 1").unwrap();
    for table in tables {
        let (file, restarted) = (format!("[pools.io]\n{table}"), Rig::new());
        files.edit(&rig, &file).unwrap();
        Files::new().watch(&restarted, file).unwrap();
        let [edited, fresh] =
            [&rig, &restarted].map(|rig| rig.monitor.pool("io").unwrap().settings());
        assert_eq!(edited.to_string(), fresh.to_string());
    }
}

#[test]
fn a_key_that_leaves_the_file_goes_back_to_the_programs_value() {
    let (rig, files) = (Rig::new(), Files::new());
    let io = rig.pool("io", 2, 10);
    files
        .watch(&rig, "[pools.io]\nmax_threads = 7\nalarms.rejections = 9")
        .unwrap();
    io.tune(Settings::new().queue_capacity(33)).unwrap();
    assert_eq!(
        (sizes(&rig, "io"), io.settings().alarms.rejections),
        ((2, 7), Some(9))
    );
    files
        .edit(
            &rig,
            "[pools.io]\nself_sizing = { min_threads = 5, max_threads = 6 }",
        )
        .unwrap();
    assert_eq!(
        (sizes(&rig, "io"), io.settings().alarms.rejections),
        ((5, 5), Some(1))
    );
    files.edit(&rig, "version = 1").unwrap();
    let now = io.settings();
    assert_eq!(
        (sizes(&rig, "io"), now.self_sizing),
        ((2, 2), Some(SelfSizing::OFF))
    );
    assert_eq!(now.queue_capacity, Some(33));
}

#[test]
fn an_edit_elsewhere_undoes_no_tuning() {
    let (rig, files) = (Rig::new(), Files::new());
    files.watch(&rig, io_with(1)).unwrap();
    rig.monitor
        .pool("io")
        .unwrap()
        .tune(Settings::new().threads(6))
        .unwrap();
    files
        .edit(&rig, &format!("# A comment.\n{}[pools.cpu]", io_with(1)))
        .unwrap();
    assert_eq!(sizes(&rig, "io"), (6, 6));
}

#[test]
fn a_table_can_wait_for_its_pool_and_never_stands_in_for_it() {
    let (rig, files) = (Rig::new(), Files::new());
    files
        .watch(&rig, "[pools.io]\nkind = \"registered\"\ncore_threads = 3")
        .unwrap();
    assert!(rig.monitor.pools().is_empty());
    let small = ThreadPoolExecutor::builder().threads(2).build().unwrap();
    let error = rig.monitor.register("io", &small).unwrap_err().to_string();
    assert!(
        error.contains("line 3") && error.contains("above max_threads (2)"),
        "{error}"
    );
    rig.monitor.register("other", &small).unwrap();

    let io = rig.pool("io", 5, 10);
    assert_eq!(sizes(&rig, "io"), (3, 5));
    io.close();
    files.edit(&rig, &io_with(4)).unwrap();
    assert!(rig.monitor.pool("io").is_none());
}

#[test]
fn a_declared_pool_outlives_its_table_and_finishes_its_work_when_the_monitor_goes() {
    let (rig, files, done) = (Rig::new(), Files::new(), Counter::new());
    files.watch(&rig, io_with(1)).unwrap();
    files.edit(&rig, "version = 1").unwrap();
    let (io, counter) = (rig.monitor.pool("io").unwrap(), done.clone());
    let held = hold(&io, "held");
    io.execute(move || counter.increment()).unwrap();
    drop((held, rig));
    assert!(io.is_terminated() && done.get() == 1);
}

#[test]
fn a_monitor_has_one_file_and_a_refused_one_does_not_count() {
    let (rig, files) = (Rig::new(), Files::new());
    files.watch(&rig, "nonsense").unwrap_err();
    files.watch(&rig, "version = 1").unwrap();
    assert!(
        files
            .watch(&rig, "version = 1")
            .unwrap_err()
            .to_string()
            .contains("already")
    );
}
