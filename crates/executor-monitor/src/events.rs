//! The latest things that happened to pools, for the console's lists and the marks in its charts.
#![cfg_attr(not(all(feature = "console", feature = "file")), allow(dead_code))]

use crate::Alarm;
use crate::settings::Difference;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

/// How many alarms a log keeps, and how many other events.
const KEPT: usize = 100;

pub(crate) struct Event {
    /// Rises with each event of the process.
    pub(crate) id: u64,
    pub(crate) time: SystemTime,
    /// `None` if it concerns the whole monitor.
    pub(crate) pool: Option<String>,
    pub(crate) kind: EventKind,
}

pub(crate) enum EventKind {
    /// An alarm began or ended, whether or not a notice went out.
    Alarm { alarm: Alarm, is_silenced: bool },
    Change {
        source: Source,
        differences: Vec<Difference>,
    },
    /// Anything else, in words.
    Note(String),
}

/// Who made a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Code,
    File,
    Http,
}

impl Source {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::File => "file",
            Self::Http => "http",
        }
    }
}

impl Event {
    pub(crate) fn new(pool: Option<&str>, kind: EventKind) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            time: SystemTime::now(),
            pool: pool.map(str::to_owned),
            kind,
        })
    }
}

/// The latest events. Alarms have a list of their own, so that a flood of them evicts no change.
#[derive(Default)]
pub(crate) struct EventLog(Mutex<[VecDeque<Arc<Event>>; 2]>);

impl EventLog {
    pub(crate) fn add(&self, event: Arc<Event>) {
        let is_alarm = matches!(event.kind, EventKind::Alarm { .. });
        let list = &mut self.0.lock()[usize::from(is_alarm)];
        list.truncate(KEPT - 1);
        list.push_front(event);
    }

    pub(crate) fn newest_first(&self) -> Vec<Arc<Event>> {
        let mut events = Vec::from_iter(self.0.lock().iter().flatten().cloned());
        events.sort_by_key(|event| std::cmp::Reverse(event.id));
        events
    }
}
