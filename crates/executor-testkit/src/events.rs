//! Capturing `tracing` events.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock, Weak};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Dispatch, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

static CAPTURES: Mutex<Vec<Weak<Capture>>> = Mutex::new(Vec::new());

/// The events of one executor, from any thread, for as long as this lives.
///
/// Workers see only the global subscriber, so the first use installs one; spans work from then on.
/// Tests share it, and tell their events apart by giving their executors distinct names.
#[derive(Debug)]
pub struct Events(Arc<Capture>);

#[derive(Debug)]
struct Capture {
    pool: String,
    events: Mutex<Vec<Event>>,
}

/// One event.
#[derive(Debug, Clone)]
pub struct Event {
    /// Its level.
    pub level: Level,
    /// Its fields as text, `message` among them.
    pub fields: BTreeMap<&'static str, String>,
}

impl Events {
    /// Starts to collect the events whose `pool` field is `name`.
    pub fn of_pool(name: &str) -> Self {
        install_subscriber();
        let capture = Arc::new(Capture {
            pool: name.to_owned(),
            events: Mutex::default(),
        });
        CAPTURES.lock().push(Arc::downgrade(&capture));
        Self(capture)
    }

    /// All so far, oldest first.
    pub fn all(&self) -> Vec<Event> {
        self.0.events.lock().clone()
    }

    /// The messages of those at `level`, oldest first.
    pub fn messages(&self, level: Level) -> Vec<String> {
        let events = self.all().into_iter().filter(|event| event.level == level);
        (events.filter_map(|mut event| event.fields.remove("message"))).collect()
    }
}

fn install_subscriber() {
    static BYSTANDER: OnceLock<Dispatch> = OnceLock::new();
    BYSTANDER.get_or_init(|| {
        // While it knows of one subscriber only, `tracing` asks the global one about a new call
        // site. Another test could do so just before ours is global, and silence that site for good.
        let bystander = Dispatch::new(tracing_subscriber::registry().with(LevelFilter::OFF));
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Distributor))
            .expect("tests that capture events install no subscriber of their own");
        bystander
    });
}

struct Distributor;

impl<S: Subscriber> Layer<S> for Distributor {
    fn on_event(&self, raw: &tracing::Event<'_>, _: Context<'_, S>) {
        let mut event = Event {
            level: *raw.metadata().level(),
            fields: BTreeMap::new(),
        };
        raw.record(&mut event);
        for capture in CAPTURES.lock().iter().filter_map(Weak::upgrade) {
            if event.fields.get("pool") == Some(&capture.pool) {
                capture.events.lock().push(event.clone());
            }
        }
    }
}

impl Visit for Event {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.fields.insert(field.name(), value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.fields.insert(field.name(), format!("{value:?}"));
    }
}
