//! Handing a job to a new thread, and joining that thread.

use executor_core::WorkerThread;
use executor_core::kit::{CommonSettings, Lifecycle};
use executor_core::runtime::Job;
use executor_core::sync::Model;
use executor_core::sync::loom::thread::{JoinHandle, spawn};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// Counts its endings, of either kind.
struct CountedJob(Arc<AtomicU32>);

impl Job for CountedJob {
    fn run(self) {
        self.0.fetch_add(1, Relaxed);
    }

    fn abandon(self) {
        self.run();
    }
}

fn threads_from(factory: fn(WorkerThread) -> io::Result<JoinHandle<()>>) -> Arc<Lifecycle> {
    let settings = CommonSettings::default().thread_factory(factory);
    Arc::new(Lifecycle::new("model", settings).unwrap())
}

/// Starts a thread and terminates at once, so that only the joining waits for the job.
fn start(threads: &Lifecycle, job: CountedJob) -> bool {
    let control = threads.control();
    let started = threads.start_thread(control.begin_start(|_| true).unwrap(), job, || true);
    if started.is_err() {
        control.confirm_start();
    }
    control.begin_leaving(|_| true);
    control.finish_leaving();
    threads.shutdown();
    threads.try_terminate(|| true);
    started.is_ok()
}

fn join_all(threads: &Lifecycle) {
    threads.await_termination(Duration::MAX).unwrap();
}

/// The job is either handed back or abandoned, whichever side leaves last.
///
/// Catches: `JobSlot::resolve` trusting a factory that reports success.
#[test]
fn a_thread_that_loses_its_job_against_its_spawner() {
    Model::preemptions(3, 4).check(|| {
        let threads = threads_from(|worker| Ok(spawn(|| drop(worker))));
        let endings = Arc::<AtomicU32>::default();
        let is_handed_back = !start(&threads, CountedJob(Arc::clone(&endings)));
        join_all(&threads);
        assert_eq!(endings.load(Relaxed) + u32::from(is_handed_back), 1);
    });
}

/// Catches: `Threads::join_all` letting a second closer pass the first.
#[test]
fn neither_of_two_closers_returns_before_the_thread_has_ended() {
    Model::preemptions(3, 4).check(|| {
        let threads = threads_from(|worker| Ok(spawn(|| worker.run())));
        let endings = Arc::<AtomicU32>::default();
        assert!(start(&threads, CountedJob(Arc::clone(&endings))));
        let close = move || {
            join_all(&threads);
            assert_eq!(endings.load(Relaxed), 1);
        };
        let rival = spawn(close.clone());
        close();
        rival.join().unwrap();
    });
}
