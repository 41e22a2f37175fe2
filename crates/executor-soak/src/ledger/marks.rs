//! The record of a flood: one byte for each task, written once, as its capture is dropped.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};

const RAN: u8 = 1;
const DROPPED_UNRUN: u8 = 16;

/// Has room for `N` tasks.
pub(crate) struct Marks<const N: usize> {
    bytes: [AtomicU8; N],
    issued: AtomicU32,
}

/// A task's capture.
pub(crate) struct Mark {
    byte: &'static AtomicU8,
    event: u8,
}

impl<const N: usize> Marks<N> {
    pub(crate) const fn new() -> Self {
        Self {
            bytes: [const { AtomicU8::new(0) }; N],
            issued: AtomicU32::new(0),
        }
    }

    /// Numbers for `count` tasks, each of which must then run. `None` if there is no more room.
    pub(crate) fn issue(&self, count: u32) -> Option<Range<u32>> {
        let raise = |first| Some(first + count).filter(|&end| end as usize <= N);
        let first = self.issued.fetch_update(Relaxed, Relaxed, raise).ok()?;
        Some(first..first + count)
    }

    pub(crate) fn mark(&'static self, task: u32) -> Mark {
        Mark {
            byte: &self.bytes[task as usize],
            event: DROPPED_UNRUN,
        }
    }

    /// Checks that every task ran once, and clears the record. Returns how many there were.
    pub(crate) fn audit(&self) -> Result<u64, String> {
        let used = &self.bytes[..self.issued.swap(0, Relaxed) as usize];
        for (task, byte) in used.iter().enumerate() {
            let events = byte.load(Relaxed);
            if events != RAN {
                let (runs, drops) = (events % DROPPED_UNRUN, events / DROPPED_UNRUN);
                return Err(format!(
                    "task {task} of the flood ran {runs} times, and was dropped unrun {drops} times"
                ));
            }
            byte.store(0, Relaxed);
        }
        Ok(used.len() as u64)
    }
}

impl Mark {
    pub(crate) fn run(mut self) {
        self.event = RAN;
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        self.byte.fetch_add(self.event, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Audits two tasks. The first runs, and `second` deals with the other.
    fn audit(second: fn(&'static Marks<3>)) -> Result<u64, String> {
        let marks = Box::leak(Box::new(Marks::new()));
        assert_eq!((marks.issue(2), marks.issue(2)), (Some(0..2), None));
        marks.mark(0).run();
        second(marks);
        marks.audit()
    }

    #[test]
    fn only_a_task_that_ran_once_passes() {
        assert_eq!(audit(|marks| marks.mark(1).run()), Ok(2));
        for (outcome, complaint) in [
            (audit(|_| ()), "ran 0 times, and was dropped unrun 0"),
            (audit(|marks| drop(marks.mark(1))), "dropped unrun 1"),
            (
                audit(|marks| (0..2).for_each(|_| marks.mark(1).run())),
                "ran 2",
            ),
        ] {
            assert!(outcome.unwrap_err().contains(complaint), "{complaint}");
        }
    }
}
