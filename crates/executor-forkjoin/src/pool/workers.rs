//! The queues and counters of each thread that computes.
//!
//! They belong to the pool. A thread that leaves returns its [`WorkerLocal`] with any tasks still
//! queued, and thieves go on visiting it. So the list only grows, to the most threads that there
//! have been at once.

use crate::queue::{LocalQueue, LocalStealer, TaskQueue};
use crate::stack_job::{JoinDeque, JoinStealer};
use crate::tokens::Tokens;
use executor_core::runtime::{PoolMetrics, WorkerMetrics};
use executor_core::sync::Ordering::{Acquire, Relaxed, Release};
use executor_core::sync::{Arc, AtomicU64, AtomicUsize, CachePadded, Mutex};
use std::cell::{Ref, RefCell};

/// What other threads see of a worker: the thieves' ends of its deques, and its counters.
pub(crate) struct WorkerShared {
    /// Its place in the [`WorkerList`].
    pub(crate) number: usize,
    pub(crate) jobs: Arc<JoinStealer>,
    pub(crate) tasks: TaskQueue<LocalStealer>,
    pub(crate) pushes: CachePadded<OwnCount>,
    pub(crate) steals: CachePadded<OwnCount>,
}

/// A worker's private state: the owner's ends of its deques.
pub(crate) struct WorkerLocal {
    pub(crate) shared: Arc<WorkerShared>,
    pub(crate) jobs: JoinDeque,
    pub(crate) tasks: LocalQueue,
    pub(crate) tokens: Tokens,
    pub(crate) metrics: Arc<WorkerMetrics>,
    /// A copy of the list, so that a search takes no lock.
    known: RefCell<Arc<[Arc<WorkerShared>]>>,
}

/// A count with one writer, which therefore needs no read-modify-write.
#[derive(Default)]
pub(crate) struct OwnCount(AtomicU64);

#[derive(Default)]
pub(crate) struct WorkerList {
    /// Mirrors the length of `all`.
    count: CachePadded<AtomicUsize>,
    all: Mutex<Arc<[Arc<WorkerShared>]>>,
    unused: Mutex<Vec<WorkerLocal>>,
}

impl WorkerShared {
    pub(crate) fn has_work(&self) -> bool {
        !self.jobs.is_empty() || !self.tasks.is_empty()
    }
}

impl OwnCount {
    #[inline]
    pub(crate) fn increment(&self) {
        self.0.store(self.0.load(Relaxed) + 1, Release);
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Acquire)
    }
}

impl WorkerList {
    pub(crate) fn all(&self) -> Arc<[Arc<WorkerShared>]> {
        Arc::clone(&self.all.lock())
    }

    /// Like [`Self::all`], from the copy in `local`. Drop the result before running a task.
    pub(crate) fn seen_from<'a>(&self, local: &'a WorkerLocal) -> Ref<'a, [Arc<WorkerShared>]> {
        if local.known.borrow().len() != self.count.load(Relaxed) {
            local.known.replace(self.all());
        }
        Ref::map(local.known.borrow(), |known| &**known)
    }

    /// The state for a thread that enters the pool.
    pub(crate) fn take(&self, metrics: &PoolMetrics) -> WorkerLocal {
        let unused = self.unused.lock().pop();
        unused.unwrap_or_else(|| self.add(metrics.open()))
    }

    pub(crate) fn put_back(&self, local: WorkerLocal) {
        self.unused.lock().push(local);
    }

    /// Whether a thread that has left had queued tasks which are still there.
    pub(crate) fn has_left_tasks(&self) -> bool {
        (self.unused.lock().iter()).any(|local| !local.shared.tasks.is_empty())
    }

    #[cold]
    fn add(&self, metrics: Arc<WorkerMetrics>) -> WorkerLocal {
        let (jobs, (tasks, shared_tasks)) = (JoinDeque::new(), LocalQueue::new());
        let mut all = self.all.lock();
        let shared = Arc::new(WorkerShared {
            number: all.len(),
            jobs: Arc::clone(&jobs.shared),
            tasks: shared_tasks,
            pushes: CachePadded::default(),
            steals: CachePadded::default(),
        });
        *all = all.iter().chain([&shared]).cloned().collect();
        self.count.store(all.len(), Relaxed);
        WorkerLocal {
            shared,
            jobs,
            tasks,
            tokens: Tokens::new(),
            metrics,
            known: RefCell::new(Arc::clone(&all)),
        }
    }
}
