//! What an alarm says.

use std::fmt;
use std::time::SystemTime;

/// What an alarm is about. It displays as the key of its [threshold](crate::Thresholds).
///
/// ```
/// assert_eq!(executor_monitor::AlarmKind::QueueFill.to_string(), "queue_fill");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AlarmKind {
    /// Too many of the threads are busy.
    Activity,
    /// The queue is too full.
    QueueFill,
    /// Tasks are being rejected.
    Rejections,
    /// A task waited too long.
    QueueWait,
    /// A task has run too long.
    RunTime,
    /// Tasks are queued, and none finishes.
    Stall,
}

impl AlarmKind {
    pub(crate) const ALL: [Self; 6] = [
        Self::Activity,
        Self::QueueFill,
        Self::Rejections,
        Self::QueueWait,
        Self::RunTime,
        Self::Stall,
    ];
}

impl fmt::Display for AlarmKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Activity => "activity",
            Self::QueueFill => "queue_fill",
            Self::Rejections => "rejections",
            Self::QueueWait => "queue_wait",
            Self::RunTime => "run_time",
            Self::Stall => "stall",
        })
    }
}

/// A notice that a pool has reached a threshold, or has recovered.
///
/// ```
/// use executor_monitor::Monitor;
///
/// let builder = Monitor::builder().on_alarm(|alarm| match alarm.is_recovery {
///     false => eprintln!("page somebody: {alarm}"),
///     true => eprintln!("let them sleep: {alarm}"),
/// });
/// let monitor = builder.start()?;
/// # Ok::<(), executor_monitor::ConfigError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alarm {
    /// The name under which the pool is registered.
    pub pool: String,
    /// What it is about.
    pub kind: AlarmKind,
    /// Whether this says that the trouble is over.
    pub is_recovery: bool,
    /// What was measured, as a phrase.
    pub message: String,
    /// The name of the task that ran too long, if it has one.
    pub task: Option<String>,
    /// When it was found.
    pub time: SystemTime,
}

impl fmt::Display for Alarm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "pool {:?}, {} alarm: {}",
            self.pool, self.kind, self.message
        )
    }
}
