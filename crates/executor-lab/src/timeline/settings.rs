//! Reading the settings of a load.

use super::record::{MAX_ROWS, MAX_TICKS, Time};
use crate::observation::join;
use crate::words::{Word, Words};
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

/// Any length would do, since only the lab moves the clock.
pub(super) const TICK: Duration = Duration::from_millis(1);

/// Every setting, as `key=value`: those `given`, and the `defaults` for the rest.
pub(super) fn with_defaults(given: Words<'_>, defaults: &str) -> Result<String> {
    let defaults = Words::of(defaults).filter_map(|setting| setting.split_once('='));
    let (defaults, mut values) = (Vec::from_iter(defaults), BTreeMap::new());
    for word in given {
        let (key, value) = word.split_once('=').unwrap_or_default();
        ensure!(
            defaults.iter().any(|&(known, _)| known == key),
            "unknown setting {word:?}; this load has {}",
            join(defaults.iter().map(|(key, _)| format!("{key}=")), " ")
        );
        ensure!(
            values.insert(key, value).is_none(),
            "`{key}=` is given twice"
        );
    }
    let setting = |&(key, default)| format!("{key}={}", values.get(key).unwrap_or(&default));
    Ok(join(defaults.iter().map(setting), " "))
}

pub(super) fn number_in(word: Word<'_>, range: RangeInclusive<u32>) -> Result<u32> {
    let (least, most) = (range.start(), range.end());
    parse_in(word.text, &range)
        .ok_or_else(|| word.is_not(format_args!("a whole number from {least} to {most}")))
}

fn parse_in(text: &str, range: &RangeInclusive<u32>) -> Option<u32> {
    text.parse().ok().filter(|number| range.contains(number))
}

/// Numbers of ticks that repeat for ever: `1,5x3` is 1, 5, 5, 5, 1, 5 and so on.
pub(super) struct Pattern(Vec<Time>);

impl Pattern {
    pub(super) fn read(word: Word<'_>, least: Time) -> Result<Self> {
        let read_part = |part: &str| {
            let (ticks, times) = part.split_once('x').unwrap_or((part, "1"));
            let times = parse_in(times, &(1..=MAX_ROWS))?;
            Some(vec![parse_in(ticks, &(least..=MAX_TICKS))?; times as usize])
        };
        let parts: Option<Vec<_>> = word.text.split(',').map(read_part).collect();
        parts.map(|parts| Self(parts.concat())).ok_or_else(|| {
            word.is_not(format_args!(
                "a number of ticks from {least} to {MAX_TICKS}, or a list such as 4,1x3 with \
                 repeats of 1 to {MAX_ROWS}"
            ))
        })
    }

    pub(super) fn nth(&self, index: usize) -> Time {
        self.0[index % self.0.len()]
    }
}
