use super::{on_every_kind, pool, saturate};
use executor_factories::{RejectionPolicy, TaskError, ThreadPoolExecutor, WorkerState, prelude::*};
use executor_testkit::{Counter, Gate, OnDrop, block_on};
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

static_assertions::assert_impl_all!(WorkerState<Rc<u8>, Rc<u8>>: Send, Sync, Clone);

/// What became of a state's values.
#[derive(Clone, Default)]
struct History {
    made: Counter,
    /// For each value that was dropped, whether that was on its own thread.
    dropped: Arc<Mutex<Vec<bool>>>,
}

struct Connection {
    number: usize,
    /// It is not `Send`.
    thread: Rc<ThreadId>,
    history: History,
}

impl Drop for Connection {
    fn drop(&mut self) {
        let is_at_home = *self.thread == thread::current().id();
        self.history.dropped.lock().unwrap().push(is_at_home);
    }
}

impl History {
    fn dropped(&self) -> Vec<bool> {
        self.dropped.lock().unwrap().clone()
    }
}

type Connections = WorkerState<Connection, Infallible>;

fn connections() -> (Connections, History) {
    let history = History::default();
    let shared = history.clone();
    let make = move || {
        shared.made.increment();
        Ok(Connection {
            number: shared.made.get(),
            thread: Rc::new(thread::current().id()),
            history: shared.clone(),
        })
    };
    (WorkerState::new(make), history)
}

fn number_on(executor: &(impl Executor + ?Sized), state: &Connections) -> usize {
    let state = state.clone();
    let number = executor.submit(move || state.with(|it| it.number));
    number.unwrap().join().unwrap().unwrap()
}

#[test]
fn each_worker_makes_one_and_keeps_it() {
    let ((state, history), pool, gate) = (connections(), pool(3, 100), Gate::new());
    for _ in 0..100 {
        let (state, gate) = (state.clone(), gate.clone());
        let task = move || _ = state.with(|_| gate.pass());
        pool.execute(task).unwrap();
    }
    gate.await_arrivals(3);
    gate.open();
    pool.close();
    assert_eq!((history.made.get(), gate.arrivals()), (3, 100));
    assert_eq!(history.dropped(), [true; 3]);
}

#[test]
fn a_value_is_dropped_on_its_thread_before_the_executor_terminates() {
    on_every_kind(|owner, _| {
        let (state, history) = connections();
        assert_eq!(number_on(&owner, &state), 1);
        owner.shutdown();
        block_on(owner.terminated());
        assert_eq!(history.dropped(), [true]);
    });
}

#[test]
fn a_failure_to_make_it_reaches_each_caller_and_the_next_tries_again() {
    let (tries, pool) = (Counter::new(), pool(1, 8));
    let state = WorkerState::new(move || {
        tries.increment();
        match tries.get() {
            1 => Err("refused"),
            2 => panic!("in the driver"),
            number => Ok(number),
        }
    });
    let outcomes = [(); 4].map(|()| {
        let state = state.clone();
        pool.submit(move || state.with(|it| *it)).unwrap().join()
    });
    assert!(
        matches!(
            outcomes,
            [
                Ok(Err("refused")),
                Err(TaskError::Panicked(_)),
                Ok(Ok(3)),
                Ok(Ok(3))
            ]
        ),
        "{outcomes:?}"
    );
}

#[test]
fn it_is_remade_after_a_panic_or_a_discard() {
    let ((state, history), pool) = (connections(), pool(1, 8));
    let (for_panic, for_discard) = (state.clone(), state.clone());
    let failed = pool.submit(move || for_panic.with(|_| panic!("half way")));
    assert!(matches!(
        failed.unwrap().join(),
        Err(TaskError::Panicked(_))
    ));
    assert_eq!(history.dropped(), [true]);
    assert_eq!(number_on(&pool, &state), 2);

    pool.execute(move || for_discard.discard()).unwrap();
    assert_eq!(number_on(&pool, &state), 3);
    assert_eq!(history.dropped(), [true; 2]);
}

#[test]
fn a_panic_in_its_destructor_is_contained_even_during_another() {
    let pool = pool(1, 8);
    let state = WorkerState::new(|| Ok::<_, ()>(OnDrop::new(|| panic!("while closing"))));
    let twin = state.clone();
    let failed = pool.submit(move || twin.with(|_| panic!("half way")));
    assert!(matches!(
        failed.unwrap().join(),
        Err(TaskError::Panicked(_))
    ));
    let twin = state.clone();
    pool.execute(move || twin.with(|_| ()).unwrap()).unwrap();
    pool.close();
    assert_eq!(pool.stats().panicked, 3);
}

#[test]
fn a_subtask_that_is_run_in_place_gets_a_value_of_its_own() {
    fn nest(pool: executor_factories::PoolHandle, state: Connections, depth: u32) -> Vec<usize> {
        let twin = state.clone();
        let numbers = state.with(|mine| {
            let mut numbers = vec![mine.number];
            if depth > 1 {
                let handle = pool.clone();
                let subtask = pool.submit(move || nest(handle, twin, depth - 1));
                numbers.extend(subtask.unwrap().join().unwrap());
            }
            numbers
        });
        numbers.unwrap()
    }

    let ((state, history), pool) = (connections(), pool(1, 8));
    let run = |depth| {
        let (handle, state) = (pool.handle(), state.clone());
        let task = pool.submit(move || nest(handle, state, depth));
        task.unwrap().join().unwrap()
    };
    assert_eq!(run(4), [1, 2, 3, 4]);
    assert_eq!(history.dropped().len(), 2, "one spare is kept");
    assert_eq!(run(2), [1, 2]);
    assert_eq!(run(1), [1]);
}

#[test]
fn a_caller_that_runs_the_task_has_its_own_until_the_state_is_dropped() {
    let builder = ThreadPoolExecutor::builder().threads(1).queue_capacity(1);
    let pool = builder.rejection_policy(RejectionPolicy::CallerRuns);
    let ((state, history), pool) = (connections(), pool.build().unwrap());
    assert_eq!(number_on(&pool, &state), 1);
    let gate = saturate(&pool);
    assert_eq!([(); 2].map(|()| number_on(&pool, &state)), [2, 2]);
    drop(state);
    assert_eq!(history.dropped(), [true]);
    gate.open();
}

#[test]
fn states_that_come_and_go_do_not_pile_up_on_a_worker() {
    let pool = pool(1, 8);
    let histories = [(); 5].map(|()| {
        let (state, history) = connections();
        assert_eq!(number_on(&pool, &state), 1);
        history
    });
    assert!(histories[..4].iter().all(|it| it.dropped() == [true]));
}

#[test]
fn any_other_thread_drops_its_value_as_it_ends() {
    let (state, history) = connections();
    let twin = state.clone();
    thread::spawn(move || _ = twin.with(|_| ())).join().unwrap();
    assert_eq!(history.dropped(), [true]);
}
