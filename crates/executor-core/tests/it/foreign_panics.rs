//! Subscribers and wakers that panic.
#![allow(unsafe_code, reason = "only a raw waker can panic in its clone")]

use crate::support::Count;
use executor_core::runtime::{Latch, PanicHook, PanicReporter, log_event};
use executor_core::sync::unique_id;
use executor_core::{FutureTask, Panic, RunOutcome, Task};
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Span, Subscriber};

/// Panics in every call of the methods with those names.
struct PanicsIn(&'static [&'static str]);

impl PanicsIn {
    fn call(&self, method: &str) {
        assert!(!self.0.contains(&method), "the subscriber's {method}");
    }
}

impl Subscriber for PanicsIn {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {
        self.call("event");
    }
    fn enter(&self, _: &Id) {
        self.call("enter");
    }
    fn exit(&self, _: &Id) {
        self.call("exit");
    }
    fn clone_span(&self, id: &Id) -> Id {
        self.call("clone");
        id.clone()
    }
    fn try_close(&self, _: Id) -> bool {
        self.call("close");
        false
    }
}

/// How many panics are contained in `test`.
fn panics_in(hooks: Vec<PanicHook>, test: impl FnOnce()) -> u64 {
    let reporter = PanicReporter::new(unique_id(), "test".into(), hooks);
    reporter.enter(test);
    reporter.count()
}

fn panics_under(methods: &'static [&'static str], test: impl FnOnce()) -> u64 {
    tracing::subscriber::with_default(PanicsIn(methods), || panics_in(vec![], test))
}

fn span() -> Span {
    tracing::error_span!("request")
}

#[test]
fn a_subscribers_panic_goes_to_the_hook_once_even_if_that_logs() {
    let seen = Count::new();
    let count = Arc::clone(&seen);
    let hook = Box::new(move |panic: &Panic| {
        assert_eq!(panic.message(), Some("the subscriber's event"));
        count.task()();
        log_event!(error, "from the hook");
    });
    tracing::subscriber::with_default(PanicsIn(&["event"]), || {
        assert_eq!(panics_in(vec![hook], || log_event!(error, "first")), 1);
    });
    assert_eq!(seen.get(), 1);
}

#[test]
fn a_task_runs_whichever_call_on_its_span_panics() {
    let all: [&[&str]; 5] = [
        &["enter"],
        &["exit"],
        &["close"],
        &["enter", "close"],
        &["exit", "close"],
    ];
    for methods in all {
        let run = || {
            assert_eq!(
                Task::new(|| ()).with_span(span()).run(),
                RunOutcome::Completed
            )
        };
        assert_eq!(panics_under(methods, run), methods.len() as u64);
    }
}

#[test]
fn dropping_a_task_and_cloning_its_span_do_not_unwind() {
    let dropped = || drop(Task::new(|| ()).with_span(span()));
    assert_eq!(panics_under(&["close"], dropped), 1);
    let cloned = || {
        assert!(
            executor_core::runtime::ContainedSpan::new(span())
                .span()
                .is_none()
        )
    };
    assert_eq!(panics_under(&["clone"], cloned), 1);
}

const fn raw_waker(vtable: &'static RawWakerVTable) -> RawWaker {
    RawWaker::new(std::ptr::null(), vtable)
}

/// A waker that is never dropped itself.
fn waker(vtable: &'static RawWakerVTable) -> ManuallyDrop<Waker> {
    // SAFETY: the vtables below do not use the data.
    ManuallyDrop::new(unsafe { Waker::from_raw(raw_waker(vtable)) })
}

#[test]
fn a_wakers_panic_in_wake_or_drop_is_contained() {
    static VTABLE: RawWakerVTable = RawWakerVTable::new(
        |_| raw_waker(&VTABLE),
        |_| panic!("wake"),
        |_| (),
        |_| panic!("drop"),
    );
    let waker = waker(&VTABLE);
    let mut context = Context::from_waker(&waker);
    let panics = panics_in(vec![], || {
        let (task, mut handle) = FutureTask::new(|| 42).split();
        assert!(Pin::new(&mut handle).poll(&mut context).is_pending());
        assert!(Pin::new(&mut handle).poll(&mut context).is_pending());
        assert_eq!(task.run(), RunOutcome::Completed);
        assert!(matches!(
            Pin::new(&mut handle).poll(&mut context),
            Poll::Ready(Ok(42))
        ));
    });
    assert_eq!(panics, 2);
}

#[test]
fn a_latch_wakes_the_others_after_a_waker_that_panics() {
    static VTABLE: RawWakerVTable = RawWakerVTable::new(
        |_| raw_waker(&VTABLE),
        |_| (),
        |_| panic!("wake"),
        |_| panic!("drop"),
    );
    let (latch, other) = (Arc::new(Latch::new()), Count::new());
    let panics = panics_in(vec![], || {
        let mut set = std::pin::pin!(Arc::clone(&latch).wait_async());
        assert!(
            set.as_mut()
                .poll(&mut Context::from_waker(&waker(&VTABLE)))
                .is_pending()
        );
        let _subscription = latch.subscribe(Arc::clone(&other).into());
        latch.set();
    });
    assert_eq!((panics, other.get()), (2, 1));
}

#[test]
fn a_waker_that_cannot_be_cloned_is_woken_to_try_again() {
    thread_local!(static WOKEN: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static VTABLE: RawWakerVTable =
        RawWakerVTable::new(|_| panic!("clone"), |_| (), |_| WOKEN.set(true), |_| ());
    let (_task, mut handle) = FutureTask::new(|| ()).split();
    let waker = waker(&VTABLE);
    let mut context = Context::from_waker(&waker);
    let poll = || assert!(Pin::new(&mut handle).poll(&mut context).is_pending());
    assert_eq!(panics_in(vec![], poll), 1);
    assert!(WOKEN.get());
}

#[test]
fn a_panic_made_for_a_test_has_its_parts_and_reports_nothing() {
    let panics = panics_under(&["event"], || {
        let panic = Panic::new("boom").with_task_name("job");
        assert_eq!(
            (panic.message(), panic.task_name()),
            (Some("boom"), Some("job"))
        );
        let other = Panic::from_payload(Box::new(7_u8));
        assert_eq!(other.message(), None);
        assert_eq!(other.into_payload().downcast_ref(), Some(&7_u8));
    });
    assert_eq!(panics, 0);
}
