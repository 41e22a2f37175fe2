//! What has happened to one task, and the rules that say whether that can be right.

use std::fmt;

use Event::*;

/// Each of these happens to a task once at most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    Began,
    Returned,
    Panicked,
    CaptureDropped,
    ResultDropped,

    // Why the capture was dropped before the body had ended.
    Refused,
    /// By `shutdown_now` or `remove_if`.
    HandedBack,
    Discarded,
    DroppedByCancel,
    /// Its [`Lease`](super::Lease) had lapsed.
    GivenUp,

    // What the caller did, and what it was told.
    CancelSucceeded,
    InterruptSent,
    SawValue,
    SawPanic,
    SawCancelled,
    SawExpired,
    SawShed,
    /// Its panic reached the hooks.
    Reported,
    /// Its panic must reach either the caller or the hooks.
    MustBeSeen,
}

const EVENTS: [Event; 19] = [
    Began,
    Returned,
    Panicked,
    CaptureDropped,
    ResultDropped,
    Refused,
    HandedBack,
    Discarded,
    DroppedByCancel,
    GivenUp,
    CancelSucceeded,
    InterruptSent,
    SawValue,
    SawPanic,
    SawCancelled,
    SawExpired,
    SawShed,
    Reported,
    MustBeSeen,
];

impl Event {
    pub(super) fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// A set of events.
#[derive(Clone, Copy)]
pub(crate) struct History(pub(super) u32);

/// The ways in which a task can end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Returned,
    Panicked,
    Cancelled,
    Refused,
    HandedBack,
    Expired,
    Shed,
    /// By a policy, a shutdown, or the failure of its scope or its input.
    Dropped,
}

impl History {
    pub(crate) fn has(self, event: Event) -> bool {
        self.0 & event.bit() != 0
    }

    /// The one way in which the task ended, or the rule that was broken.
    pub(super) fn ending(self) -> Result<Ending, &'static str> {
        let has = |event| self.has(event);
        let rule = |holds: bool, otherwise| holds.then_some(()).ok_or(otherwise);
        rule(has(CaptureDropped), "its capture was never dropped")?;
        rule(
            has(Returned) == has(ResultDropped),
            "its result was never dropped",
        )?;
        rule(
            !(has(SawExpired) || has(SawShed)) || !(has(Began) || has(CancelSucceeded)),
            "its handle said that it was too late, though it ran or was cancelled",
        )?;
        let ending = match () {
            () if has(Returned) => Ending::Returned,
            () if has(Panicked) => Ending::Panicked,
            // Before the excuses: a submitter drops late tasks too, under the excuse for its own.
            () if has(SawExpired) => Ending::Expired,
            () if has(SawShed) => Ending::Shed,
            () if has(Refused) && !has(Began) => Ending::Refused,
            () if has(HandedBack) => Ending::HandedBack,
            () if has(Discarded) || has(GivenUp) => Ending::Dropped,
            () if has(DroppedByCancel) => Ending::Cancelled,
            // A cancel cannot drop what is in the middle of a poll or of a periodic run.
            () if has(Began) && has(CancelSucceeded) => Ending::Cancelled,
            () => return Err("it was lost: dropped unfinished, and nobody had asked for that"),
        };
        let has_outcome = (has(Returned) || has(Panicked)) && !has(CancelSucceeded);
        rule(
            !has(SawValue) || has_outcome && has(Returned),
            "its handle gave a value that it should not have",
        )?;
        rule(
            !has(SawPanic) || has_outcome && has(Panicked),
            "its handle gave a panic that it should not have",
        )?;
        rule(
            !has(SawCancelled) || !has_outcome,
            "its handle lost the outcome",
        )?;
        rule(
            !has(MustBeSeen) || has(SawPanic) != has(Reported),
            "its panic was not seen exactly once",
        )?;
        Ok(ending)
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let events = EVENTS.iter().filter(|&&event| self.has(event));
        f.debug_list().entries(events).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RAN: &[Event] = &[Began, Returned, CaptureDropped, ResultDropped];
    const BLEW_UP: &[Event] = &[Began, Panicked, CaptureDropped, MustBeSeen];
    const UNRUN: &[Event] = &[CaptureDropped];

    fn ending(base: &[Event], more: &[Event]) -> Result<Ending, &'static str> {
        History(base.iter().chain(more).map(|event| event.bit()).sum()).ending()
    }

    #[test]
    fn each_honest_history_has_its_ending() {
        for (base, more, expected) in [
            (RAN, &[SawValue][..], Ending::Returned),
            (RAN, &[CancelSucceeded, SawCancelled], Ending::Returned),
            (BLEW_UP, &[SawPanic], Ending::Panicked),
            (BLEW_UP, &[Reported], Ending::Panicked),
            (UNRUN, &[Refused], Ending::Refused),
            (UNRUN, &[HandedBack, SawCancelled], Ending::HandedBack),
            (UNRUN, &[SawExpired], Ending::Expired),
            (UNRUN, &[Refused, SawShed], Ending::Shed),
            (UNRUN, &[Discarded], Ending::Dropped),
            (UNRUN, &[DroppedByCancel], Ending::Cancelled),
        ] {
            assert_eq!(ending(base, more), Ok(expected), "{base:?} {more:?}");
        }
    }

    #[test]
    fn each_broken_rule_is_named() {
        for (base, more, complaint) in [
            (&[][..], &[][..], "capture was never dropped"),
            (UNRUN, &[Began, Returned], "result was never dropped"),
            (UNRUN, &[], "lost"),
            (UNRUN, &[CancelSucceeded], "lost"),
            (UNRUN, &[Began, Refused], "lost"),
            (UNRUN, &[Discarded, SawValue], "gave a value"),
            (RAN, &[CancelSucceeded, SawValue], "gave a value"),
            (RAN, &[SawExpired], "too late"),
            (UNRUN, &[CancelSucceeded, SawShed], "too late"),
            (RAN, &[SawPanic], "gave a panic"),
            (RAN, &[SawCancelled], "lost the outcome"),
            (BLEW_UP, &[], "exactly once"),
            (BLEW_UP, &[SawPanic, Reported], "exactly once"),
        ] {
            let found = ending(base, more).unwrap_err();
            assert!(found.contains(complaint), "{base:?} {more:?}: {found}");
        }
    }
}
