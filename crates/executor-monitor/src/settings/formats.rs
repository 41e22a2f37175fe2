//! How values are written in the file, in JSON and in the log.
//!
//! Files outlive releases: a spelling that is read here must be read for ever.

use super::self_sizing::SelfSizing;
use executor_core::Shedding;
use executor_pool::{Growth, RejectionPolicy};
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// A value as TOML and JSON both have it.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub(crate) enum RawValue {
    Flag(bool),
    Whole(u64),
    Negative(i64),
    Number(f64),
    Text(String),
    Table(BTreeMap<String, RawValue>),
    #[serde(skip_serializing)]
    Other(IgnoredAny),
}

impl RawValue {
    /// The text, in the spelling in which words are compared.
    pub(crate) fn word(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.trim().to_lowercase().replace('-', "_")),
            _ => None,
        }
    }

    fn is(&self, word: &str) -> bool {
        self.word().is_some_and(|own| own == word)
    }

    fn is_off(&self) -> bool {
        *self == Self::Flag(false) || self.is("off")
    }

    /// The values of a table that has exactly these keys.
    fn fields<const N: usize>(&self, keys: [&str; N]) -> Option<[&Self; N]> {
        match self {
            Self::Table(table) if table.len() == N => {
                let found: Vec<_> = keys.iter().filter_map(|&key| table.get(key)).collect();
                found.try_into().ok()
            }
            _ => None,
        }
    }

    fn table<const N: usize>(fields: [(&str, Self); N]) -> Self {
        Self::Table(fields.map(|(key, value)| (key.to_owned(), value)).into())
    }
}

impl From<&str> for RawValue {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for RawValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Whole(number) => write!(f, "{number}"),
            Self::Negative(number) => write!(f, "{number}"),
            Self::Number(number) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Table(table) => {
                let fields = table
                    .iter()
                    .map(|(key, it)| format!("{} = {it}", key.escape_debug()));
                write!(f, "{{ {} }}", fields.collect::<Vec<_>>().join(", "))
            }
            Self::Other(_) => f.write_str("a list or a null"),
        }
    }
}

/// One way of writing a `T`.
pub(crate) trait Format<T> {
    /// Completes "expected".
    const EXPECTED: &str;

    fn read(raw: &RawValue) -> Option<T>;

    fn write(value: &T) -> RawValue;

    fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
        let raw = RawValue::deserialize(from)?;
        let message = || Error::custom(format!("expected {}, found {raw}", Self::EXPECTED));
        Self::read(&raw).map(Some).ok_or_else(message)
    }
}

pub(super) struct Flag;

impl Format<bool> for Flag {
    const EXPECTED: &str = "true or false";

    fn read(raw: &RawValue) -> Option<bool> {
        [true, false]
            .into_iter()
            .find(|&flag| *raw == RawValue::Flag(flag))
    }

    fn write(&flag: &bool) -> RawValue {
        RawValue::Flag(flag)
    }
}

pub(super) struct Count;

impl Format<usize> for Count {
    const EXPECTED: &str = "a whole number, 0 or more";

    fn read(raw: &RawValue) -> Option<usize> {
        match *raw {
            RawValue::Whole(number) => number.try_into().ok(),
            _ => None,
        }
    }

    fn write(&count: &usize) -> RawValue {
        RawValue::Whole(count as u64)
    }
}

pub(super) struct Weight;

impl Format<u32> for Weight {
    const EXPECTED: &str = "a whole number from 1 to 4294967295";

    fn read(raw: &RawValue) -> Option<u32> {
        Count::read(raw)?.try_into().ok()
    }

    fn write(&weight: &u32) -> RawValue {
        RawValue::Whole(weight.into())
    }
}

pub(super) struct Bound;

impl Format<usize> for Bound {
    const EXPECTED: &str = r#"a whole number or "unbounded""#;

    fn read(raw: &RawValue) -> Option<usize> {
        Count::read(raw).or(raw.is("unbounded").then_some(usize::MAX))
    }

    fn write(bound: &usize) -> RawValue {
        match *bound {
            usize::MAX => "unbounded".into(),
            _ => Count::write(bound),
        }
    }
}

pub(super) struct Time;

impl Format<Duration> for Time {
    const EXPECTED: &str = r#"a time with its unit, such as "250ms", "30s" or "5m", or "never""#;

    fn read(raw: &RawValue) -> Option<Duration> {
        match raw.word()?.as_str() {
            "never" => Some(Duration::MAX),
            // In lower case, so that "5M" is five minutes and not five months.
            text => humantime::parse_duration(text).ok(),
        }
    }

    fn write(&length: &Duration) -> RawValue {
        match length {
            Duration::MAX => "never".into(),
            _ => RawValue::Text(humantime::format_duration(length).to_string()),
        }
    }
}

pub(super) struct TimeOrOff;

impl Format<Duration> for TimeOrOff {
    const EXPECTED: &str = r#"a time with its unit, such as "250ms", "30s" or "5m", or "off""#;

    fn read(raw: &RawValue) -> Option<Duration> {
        Time::read(raw).or(raw.is_off().then_some(Duration::MAX))
    }

    fn write(length: &Duration) -> RawValue {
        match *length {
            Duration::MAX => "off".into(),
            _ => Time::write(length),
        }
    }
}

pub(super) struct CountOrOff;

impl Format<u64> for CountOrOff {
    const EXPECTED: &str = r#"a whole number or "off""#;

    fn read(raw: &RawValue) -> Option<u64> {
        match *raw {
            RawValue::Whole(count) => Some(count),
            _ => raw.is_off().then_some(u64::MAX),
        }
    }

    fn write(&count: &u64) -> RawValue {
        match count {
            u64::MAX => "off".into(),
            _ => RawValue::Whole(count),
        }
    }
}

pub(super) struct RatioOrOff;

impl Format<f64> for RatioOrOff {
    const EXPECTED: &str = r#"a share such as 0.8 or "80%", or "off""#;

    fn read(raw: &RawValue) -> Option<f64> {
        match *raw {
            RawValue::Number(share) => Some(share),
            RawValue::Whole(share) => Some(share as f64),
            _ if raw.is_off() => Some(f64::INFINITY),
            _ => Some(raw.word()?.strip_suffix('%')?.trim().parse::<f64>().ok()? / 100.0),
        }
    }

    fn write(&share: &f64) -> RawValue {
        match share {
            f64::INFINITY => "off".into(),
            _ => RawValue::Number(share),
        }
    }
}

pub(super) struct Policy;

impl Format<RejectionPolicy> for Policy {
    const EXPECTED: &str = r#""abort", "caller_runs", "discard", "discard_oldest", "block" or a table such as { block_for = "5s" }"#;

    fn read(raw: &RawValue) -> Option<RejectionPolicy> {
        use RejectionPolicy::{Abort, Block, BlockFor, CallerRuns, Discard, DiscardOldest};
        let mut plain = [Abort, CallerRuns, Discard, DiscardOldest, Block].into_iter();
        match raw.fields(["block_for"]) {
            Some([timeout]) => Time::read(timeout).map(BlockFor),
            None => plain.find(|policy| Self::write(policy).word() == raw.word()),
        }
    }

    fn write(policy: &RejectionPolicy) -> RawValue {
        match policy {
            RejectionPolicy::Abort => "abort".into(),
            RejectionPolicy::CallerRuns => "caller_runs".into(),
            RejectionPolicy::Discard => "discard".into(),
            RejectionPolicy::DiscardOldest => "discard_oldest".into(),
            RejectionPolicy::Block => "block".into(),
            RejectionPolicy::BlockFor(time) => RawValue::table([("block_for", Time::write(time))]),
            _ => "custom".into(),
        }
    }
}

pub(super) struct Order;

impl Format<Growth> for Order {
    const EXPECTED: &str = r#""queue_first" or "threads_first""#;

    fn read(raw: &RawValue) -> Option<Growth> {
        let mut orders = [Growth::QueueFirst, Growth::ThreadsFirst].into_iter();
        orders.find(|order| Self::write(order).word() == raw.word())
    }

    fn write(growth: &Growth) -> RawValue {
        match growth {
            Growth::ThreadsFirst => "threads_first".into(),
            _ => "queue_first".into(),
        }
    }
}

pub(super) struct Sizing;

impl Format<SelfSizing> for Sizing {
    const EXPECTED: &str = r#"a table such as { min_threads = 2, max_threads = 64 }, or "off""#;

    fn read(raw: &RawValue) -> Option<SelfSizing> {
        match raw.fields(["min_threads", "max_threads"]) {
            Some([min, max]) => Some(SelfSizing::between(Count::read(min)?, Count::read(max)?)),
            None => raw.is_off().then_some(SelfSizing::OFF),
        }
    }

    fn write(sizing: &SelfSizing) -> RawValue {
        sizing.bounds().map_or("off".into(), |bounds| {
            let (min, max) = (Count::write(bounds.start()), Count::write(bounds.end()));
            RawValue::table([("min_threads", min), ("max_threads", max)])
        })
    }
}

pub(super) struct SheddingOrOff;

impl Format<Option<Shedding>> for SheddingOrOff {
    const EXPECTED: &str = r#""on", "off" or a table with any of { target = "5ms", interval = "100ms", newest_first = false }"#;

    fn read(raw: &RawValue) -> Option<Option<Shedding>> {
        let default = Shedding::default();
        let RawValue::Table(table) = raw else {
            let is_on = *raw == RawValue::Flag(true) || raw.is("on");
            return (is_on || raw.is_off()).then(|| is_on.then_some(default));
        };
        let (mut target, mut interval) = (default.target(), default.interval());
        let mut newest_first = default.is_newest_first();
        for (key, value) in table {
            match key.as_str() {
                "target" => target = Time::read(value)?,
                "interval" => interval = Time::read(value)?,
                "newest_first" => newest_first = Flag::read(value)?,
                _ => return None,
            }
        }
        Some(Some(
            Shedding::new(target, interval).newest_first(newest_first),
        ))
    }

    fn write(shedding: &Option<Shedding>) -> RawValue {
        shedding.map_or("off".into(), |it| {
            RawValue::table([
                ("target", Time::write(&it.target())),
                ("interval", Time::write(&it.interval())),
                ("newest_first", RawValue::Flag(it.is_newest_first())),
            ])
        })
    }
}
