//! A scheduler that only waits uses no CPU, by the kernel's account.

use crate::rig::*;
use std::path::{Path, PathBuf};
use std::{fs, thread};

/// Whether the thread is asleep, and how often it has gone to sleep.
fn sleep_record(status: &Path) -> (bool, String) {
    let status = fs::read_to_string(status).unwrap();
    let switches = status
        .lines()
        .find(|line| line.starts_with("voluntary_ctxt_switches"));
    (status.contains("State:\tS"), switches.unwrap().to_owned())
}

#[test]
fn workers_do_not_wake_while_a_distant_timer_is_all_there_is() {
    for delay in [HOUR, Duration::MAX] {
        let (scheduler, gate) = (single().threads(3).build().unwrap(), Gate::new());
        let workers = [(); 3].map(|()| {
            let pass = gate.task();
            let find_status = move || -> PathBuf {
                pass();
                fs::canonicalize("/proc/thread-self/status").unwrap()
            };
            scheduler.schedule(NOW, find_status).unwrap()
        });
        gate.await_arrivals(3);
        gate.open();
        let workers = workers.map(|worker| outcome(worker).unwrap());
        scheduler.schedule(delay, || ()).unwrap();

        // Only time can show that nothing happens. Workers that poll never have so long a rest.
        eventually("the workers rest", || {
            let records = || workers.each_ref().map(|status| sleep_record(status));
            let before = records();
            thread::sleep(ms(300));
            before.iter().all(|(is_asleep, _)| *is_asleep) && before == records()
        });
    }
}
