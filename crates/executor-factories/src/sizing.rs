//! How many threads a pool should have.

use executor_core::ConfigError;
use executor_core::runtime::available_cpus;
use std::time::Duration;

/// The size for tasks that only compute: the available CPUs, and one to fill in when another
/// stalls. Like the other sizes it follows the process's affinity and CPU quota.
#[must_use]
pub fn cpu_bound() -> usize {
    available_cpus() + 1
}

/// The size for tasks that wait about as long as they compute: twice the available CPUs.
#[must_use]
pub fn io_bound() -> usize {
    2 * available_cpus()
}

/// The size for tasks that each `wait` and `compute` for so long: CPUs × `utilisation` ×
/// (1 + `wait` / `compute`), to the nearest thread and at least 1.
///
/// `utilisation` is the share of the CPUs that the pool should keep busy. It is an error unless
/// that is above 0 and at most 1, and `compute` is above zero.
///
/// ```
/// use executor_factories::{io_bound, threads_for};
/// use std::time::Duration;
///
/// let (wait, compute) = (Duration::from_millis(45), Duration::from_millis(5));
/// assert_eq!(threads_for(0.2, wait, compute)?, io_bound());
/// # Ok::<(), executor_factories::ConfigError>(())
/// ```
pub fn threads_for(
    utilisation: f64,
    wait: Duration,
    compute: Duration,
) -> Result<usize, ConfigError> {
    let is_share = utilisation > 0.0 && utilisation <= 1.0;
    if !is_share {
        return Err(ConfigError::new(format!(
            "utilisation is {utilisation}; it must be above 0 and at most 1"
        )));
    }
    if compute.is_zero() {
        return Err(ConfigError::new(
            "the compute time is zero, which would call for endless threads; it must be above zero",
        ));
    }
    let threads = available_cpus() as f64 * utilisation * (1.0 + wait.div_duration_f64(compute));
    Ok((threads.round() as usize).max(1))
}
