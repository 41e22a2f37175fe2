//! Handing a job to a new thread, and joining that thread.

use executor_core::WorkerThread;
use executor_core::runtime::{ExecutorContext, Job, Latch, ThreadOptions, Threads};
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

fn threads_from(factory: fn(WorkerThread) -> io::Result<JoinHandle<()>>) -> Arc<Threads> {
    let options = ThreadOptions {
        factory: Some(Box::new(factory)),
        ..ThreadOptions::default()
    };
    Threads::new(ExecutorContext::new("model", None, Vec::new()), options)
}

fn join_all(threads: &Threads) {
    let terminated = Latch::new();
    terminated.set();
    threads.await_end(&terminated, Duration::MAX).unwrap();
}

/// The job is either handed back or abandoned, whichever side leaves last.
///
/// Catches: `JobSlot::resolve` trusting a factory that reports success.
#[test]
fn a_thread_that_loses_its_job_against_its_spawner() {
    Model::preemptions(3, 4).check(|| {
        let threads = threads_from(|worker| Ok(spawn(|| drop(worker))));
        let endings = Arc::<AtomicU32>::default();
        let is_handed_back = threads.spawn(CountedJob(Arc::clone(&endings))).is_err();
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
        assert!(threads.spawn(CountedJob(Arc::clone(&endings))).is_ok());
        let close = move || {
            join_all(&threads);
            assert_eq!(endings.load(Relaxed), 1);
        };
        let rival = spawn(close.clone());
        close();
        rival.join().unwrap();
    });
}
