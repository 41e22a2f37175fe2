//! What became of each task. It uses std's locks, at which shuttle never switches threads.

use std::panic::Location;
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Due {
    /// It was refused.
    Never,
    /// A cancel or a policy may have come first.
    AtMostOnce,
    Once,
}

struct Record {
    made_at: &'static Location<'static>,
    due: Due,
    runs: u32,
    drops: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<Mutex<Vec<Record>>>);

/// One task's line in the ledger.
#[derive(Clone)]
pub(crate) struct Entry(Ledger, usize);

/// What the task's closure owns.
struct Capture(Entry);

impl Ledger {
    /// A new task: its entry, and its body.
    #[track_caller]
    pub(crate) fn task(&self) -> (Entry, impl FnOnce() + Send + use<>) {
        let mut records = self.0.lock().unwrap();
        let entry = Entry(self.clone(), records.len());
        records.push(Record {
            made_at: Location::caller(),
            due: Due::AtMostOnce,
            runs: 0,
            drops: 0,
        });
        let capture = Capture(entry.clone());
        (entry, move || capture.run())
    }

    /// Checks that each task ran as often as was due, and that its closure was dropped once.
    pub(crate) fn audit(&self) {
        let records = std::mem::take(&mut *self.0.lock().unwrap());
        for Record {
            made_at,
            due,
            runs,
            drops,
        } in records
        {
            let is_right = match due {
                Due::Never => runs == 0,
                Due::AtMostOnce => runs <= 1,
                Due::Once => runs == 1,
            };
            assert!(
                is_right && drops == 1,
                "the task from {made_at} was due {due:?}, with {runs} runs and {drops} drops"
            );
        }
    }
}

impl Entry {
    pub(crate) fn expect(&self, due: Due) {
        self.edit(|record| record.due = due);
    }

    fn edit(&self, edit: impl FnOnce(&mut Record)) {
        // After a failed audit there is nothing left to note.
        self.0.0.lock().unwrap().get_mut(self.1).map(edit);
    }
}

impl Capture {
    fn run(self) {
        self.0.edit(|record| record.runs += 1);
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.0.edit(|record| record.drops += 1);
    }
}
