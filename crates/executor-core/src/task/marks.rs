//! A task's priority and the time of its submission, in one word.

use crate::time::Moment;

const PRIORITY_MASK: u64 = u16::MAX as u64;
const IS_STAMPED: u64 = 1 << 16;
const STAMP_SHIFT: u32 = 17;
/// With this step the stamp's 47 bits wrap after 162 days. It can tell a wait of half that.
const STEP_NANOS: u64 = 100;

/// Always written whole: copying a task stalls the CPU on a field that was written narrower.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks(u64);

impl Marks {
    #[inline]
    pub(super) fn priority(self) -> i16 {
        self.0 as i16
    }

    #[inline]
    pub(super) fn with_priority(self, priority: i16) -> Self {
        Self(self.0 & !PRIORITY_MASK | u64::from(priority as u16))
    }

    #[inline]
    pub(super) fn stamped(self, at: Moment) -> Self {
        Self(self.0 & PRIORITY_MASK | IS_STAMPED | (at.to_bits() / STEP_NANOS) << STAMP_SHIFT)
    }

    #[inline]
    pub(super) fn age_in_nanos(self, now: Moment) -> Option<u64> {
        // A timer is stamped with its deadline, which is still ahead if it is run early.
        let difference = self.stamped(now).0.wrapping_sub(self.0) as i64;
        let steps = difference.max(0) as u64 >> STAMP_SHIFT;
        (self.0 & IS_STAMPED != 0).then_some(steps * STEP_NANOS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn the_stamp_and_the_priority_leave_each_other_alone_also_across_a_wrap() {
        let (wrap, second) = (
            Duration::from_nanos(STEP_NANOS << 47),
            Duration::from_secs(1),
        );
        let before = Moment::ORIGIN.after(wrap - second);
        let marks = Marks::default().with_priority(i16::MIN);
        assert_eq!(marks.age_in_nanos(before), None);
        assert_eq!(marks.stamped(before).priority(), i16::MIN);
        let marks = marks.stamped(before).with_priority(-1);
        assert_eq!(
            marks.age_in_nanos(before.after(3 * second)),
            Some(3_000_000_000)
        );
        assert_eq!(marks.priority(), -1);
    }

    #[test]
    fn a_stamp_that_lies_ahead_is_no_wait() {
        let marks = Marks::default().stamped(Moment::ORIGIN.after(Duration::from_secs(1)));
        assert_eq!(marks.age_in_nanos(Moment::ORIGIN), Some(0));
    }
}
