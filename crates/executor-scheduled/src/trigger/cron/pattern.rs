//! A cron expression, and the local times that match it. It knows nothing of time zones.

use super::error::CronError;
use croner::parser::CronParser;
use jiff::civil::DateTime;

const FIELD_NAMES: [&str; 6] = [
    "second",
    "minute",
    "hour",
    "day of the month",
    "month",
    "weekday",
];
const DAY: usize = 3;
const WEEKDAY: usize = 5;
const NICKNAMES: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * SUN"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];

/// Whose rules an expression follows, where they differ.
///
/// | | Numbers for Sunday to Saturday | With both a day of the month and a weekday |
/// |---|---|---|
/// | `Unix` | 0 to 6, and 7 is Sunday too | Either must match; both, if one begins with `*` |
/// | `Spring` | The same | Both must match |
/// | `Quartz` | 1 to 7 | Is refused |
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CronDialect {
    /// A crontab's.
    Unix,
    /// That of Spring's `@Scheduled`.
    Spring,
    /// That of Quartz's `CronTrigger`.
    Quartz,
}

#[derive(Debug, Clone)]
pub(super) struct Pattern {
    fields: croner::Cron,
    /// The `n` of a day of the month `L-n`, which croner does not know.
    days_before_last: Option<i8>,
}

impl Pattern {
    pub(super) fn parse(text: &str, dialect: Option<CronDialect>) -> Result<Self, CronError> {
        let expression = text.to_owned();
        let is_named = |(name, _): &&(&str, &str)| name.eq_ignore_ascii_case(text.trim());
        let text = NICKNAMES
            .iter()
            .find(is_named)
            .map_or(text, |(_, fields)| fields);
        let (fields, dialect) = match Vec::from_iter(text.split_whitespace())[..] {
            [a, b, c, d, e] => (["0", a, b, c, d, e], dialect.or(Some(CronDialect::Unix))),
            [a, b, c, d, e, f] => ([a, b, c, d, e, f], dialect),
            ref other => {
                let (count, names) = (other.len(), NICKNAMES.map(|(name, _)| name).join(", "));
                let cause = format!(
                    "it has {count} fields, and must have 5, or 6 with seconds first, or be one of {names}"
                );
                return Err(CronError::Invalid { expression, cause });
            }
        };
        let dialect = match (
            dialect,
            difference_of_dialects(fields[DAY], fields[WEEKDAY]),
        ) {
            (None, Some(cause)) => return Err(CronError::Ambiguous { expression, cause }),
            _ => dialect.unwrap_or(CronDialect::Spring),
        };
        // The calendar repeats, so a pattern that matches once matches for ever.
        let start = jiff::civil::datetime(2000, 1, 1, 0, 0, 0, 0);
        match Self::from_fields(fields, dialect) {
            Ok(pattern) if pattern.first_from(start).is_some() => Ok(pattern),
            Ok(_) => Err(CronError::NeverFires { expression }),
            Err(cause) => Err(CronError::Invalid { expression, cause }),
        }
    }

    fn from_fields(fields: [&str; 6], dialect: CronDialect) -> Result<Self, String> {
        let (day, weekday) = (fields[DAY], fields[WEEKDAY]);
        let has_both = !is_any(day) && !is_any(weekday);
        if has_both && dialect == CronDialect::Quartz {
            return Err("Quartz wants ? for the day of the month or for the weekday".to_owned());
        }
        let needs_both =
            dialect == CronDialect::Spring || day.starts_with('*') || weekday.starts_with('*');
        let mut fields = fields.map(str::to_ascii_uppercase);
        if dialect == CronDialect::Spring {
            // Its week begins on Monday.
            fields[WEEKDAY] = fields[WEEKDAY].replace("*/", "1-7/");
        }
        let mut days_before_last = None;
        if let Some(days) = fields[DAY].strip_prefix("L-") {
            let is_usable = |days: &i8| (0..=30).contains(days) && (needs_both || !has_both);
            let cause = "L-n takes a number up to 30, and cannot be one of several choices";
            days_before_last = Some(days.parse().ok().filter(is_usable).ok_or(cause)?);
            fields[DAY] = "*".to_owned();
        }
        let parser = CronParser::builder()
            .sloppy_ranges(true)
            .dom_and_dow(needs_both)
            .alternative_weekdays(dialect == CronDialect::Quartz)
            .build();
        // croner does not say which field it refuses, so each is first tried alone.
        for (index, (name, field)) in FIELD_NAMES.iter().zip(&fields).enumerate() {
            let mut alone = ["*"; 6];
            alone[index] = field;
            (parser.parse(&alone.join(" ")))
                .map_err(|cause| format!("the {name} {field:?}: {cause}"))?;
        }
        let fields = parser
            .parse(&fields.join(" "))
            .map_err(|cause| cause.to_string())?;
        Ok(Self {
            fields,
            days_before_last,
        })
    }

    /// Whether every hour of the day matches.
    pub(super) fn is_hourly(&self) -> bool {
        self.fields.pattern.hours.values().len() == 24
    }

    /// The first match at or after `start`, which is a whole second.
    pub(super) fn first_from(&self, mut start: DateTime) -> Option<DateTime> {
        // The calendar repeats after 400 years.
        let last_year = start.year().saturating_add(400);
        while start.year() <= last_year {
            let found = self.fields.find_next_occurrence(&start, true).ok()?;
            let days_left = found.days_in_month() - found.day();
            if self.days_before_last.is_none_or(|days| days == days_left) {
                return Some(found);
            }
            start = found.tomorrow().ok()?.start_of_day();
        }
        None
    }
}

fn is_any(field: &str) -> bool {
    matches!(field, "*" | "?")
}

/// Why six fields could mean two things, if they could. With no `?` they are not Quartz's.
fn difference_of_dialects(day: &str, weekday: &str) -> Option<&'static str> {
    // What follows `#` is a count, and not a weekday.
    let mut weekdays = weekday.split(',').filter_map(|item| item.split('#').next());
    if day == "?" && weekdays.any(|item| item.contains(|letter: char| letter.is_ascii_digit())) {
        Some(
            "weekday 1 is Monday in Spring and Sunday in Quartz; write names such as MON, or say which",
        )
    } else if !is_any(day) && !is_any(weekday) {
        Some("Spring wants both the day of the month and the weekday to match, and Unix either")
    } else {
        None
    }
}
