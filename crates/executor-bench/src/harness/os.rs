//! Linux process and machine counters.

use nix::sched::{CpuSet, sched_setaffinity};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;
use std::fs;

/// The step of the machine's time counters.
pub const TICK_SECONDS: f64 = 0.01;

/// The cores that [`idle_seconds`] sums over, which may be more than this process can use.
pub fn machine_cores() -> usize {
    let stat = fs::read_to_string("/proc/stat").unwrap();
    let per_core = stat.lines().skip(1);
    per_core.take_while(|line| line.starts_with("cpu")).count()
}

/// The cores that this process can use.
pub fn usable_cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

/// Idle and I/O-wait time since boot, summed over all cores.
pub fn idle_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/stat").unwrap();
    let ticks = stat.split_whitespace().skip(4).take(2);
    ticks.map(|t| t.parse::<f64>().unwrap()).sum::<f64>() * TICK_SECONDS
}

pub fn own_cpu_seconds() -> f64 {
    cpu_seconds(UsageWho::RUSAGE_SELF)
}

pub fn children_cpu_seconds() -> f64 {
    cpu_seconds(UsageWho::RUSAGE_CHILDREN)
}

fn cpu_seconds(who: UsageWho) -> f64 {
    let usage = getrusage(who).unwrap();
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

/// A memory field of the process status, such as `VmRSS:` or `VmHWM:`.
pub fn status_bytes(field: &str) -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let mut words = status.split_whitespace().skip_while(|word| *word != field);
    words.nth(1).unwrap().parse::<f64>().unwrap() * 1024.0
}

/// Pins the calling thread to one core.
pub fn pin(core: usize) {
    let (this_thread, mut cores) = (Pid::from_raw(0), CpuSet::new());
    cores.set(core).unwrap();
    sched_setaffinity(this_thread, &cores).expect("cannot pin to the core");
}
