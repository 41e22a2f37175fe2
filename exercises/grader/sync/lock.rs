use std::ops::{Deref, DerefMut};
use std::panic::Location;
use std::sync::PoisonError;
use std::time::Duration;

use super::Instant;
use crate::execution::{self, Object, Status, Switch, execution};

/// A lock around a value. It is not reentrant.
pub struct Mutex<T> {
    object: Object,
    lock: loom::sync::Mutex<()>,
    value: std::sync::Mutex<T>,
}

/// A held lock. Dropping it unlocks.
#[must_use = "the lock is released at once if the guard is not kept"]
pub struct MutexGuard<'a, T> {
    mutex: &'a Mutex<T>,
    value: std::sync::MutexGuard<'a, T>,
    _held: Held<'a>,
}

struct Held<'a> {
    object: Object,
    _lock: Option<loom::sync::MutexGuard<'a, ()>>,
}

impl<T> Mutex<T> {
    /// Creates an unlocked mutex.
    #[track_caller]
    pub fn new(value: T) -> Self {
        Self {
            object: Object::new("mutex"),
            lock: loom::sync::Mutex::new(()),
            value: std::sync::Mutex::new(value),
        }
    }

    /// Waits for the lock.
    #[track_caller]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        let held = acquire(self.object, &self.lock, "locks {}");
        self.guard(held)
    }

    fn guard<'a>(&'a self, held: Held<'a>) -> MutexGuard<'a, T> {
        MutexGuard {
            mutex: self,
            value: self.value.lock().unwrap_or_else(PoisonError::into_inner),
            _held: held,
        }
    }
}

#[track_caller]
fn acquire<'a>(object: Object, lock: &'a loom::sync::Mutex<()>, text: &str) -> Held<'a> {
    let (mut now, at) = (execution(), Some(Location::caller()));
    let mut _lock = None;
    if !now.is_over {
        let me = now.current;
        now.threads[me].at = at;
        now.set_status(Status::Locking(object));
        drop(now);
        _lock = execution::switching(|| lock.lock()).ok();
        now = execution();
        now.threads[me].status = Status::Running;
        now.holders[object.id] = Some(me);
        now.locks_taken += 1;
        now.log(at, Some(object), text.into());
    }
    Held { object, _lock }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        let mut now = execution();
        now.holders[self.object.id] = None;
        now.log(None, Some(self.object), "unlocks {}".into());
    }
}

impl<T: Default> Default for Mutex<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// A place to sleep until what a mutex guards has changed. A wait may also end for no reason.
pub struct Condvar {
    object: Object,
    switch: Switch,
}

impl Condvar {
    /// Creates one on which nobody sleeps.
    #[track_caller]
    pub fn new() -> Self {
        Self {
            object: Object::new("condvar"),
            switch: Switch::default(),
        }
    }

    /// Unlocks and falls asleep in one step, and locks again when woken.
    #[track_caller]
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        self.sleep(guard, None)
    }

    /// Waits for as long as `condition` holds.
    #[track_caller]
    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut condition: impl FnMut(&mut T) -> bool,
    ) -> MutexGuard<'a, T> {
        while condition(&mut guard) {
            guard = self.wait(guard);
        }
        guard
    }

    /// Waits for at most `timeout`. Also returns whether that time has passed.
    #[track_caller]
    pub fn wait_timeout<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        timeout: Duration,
    ) -> (MutexGuard<'a, T>, bool) {
        let deadline = Instant::now() + timeout;
        let guard = self.sleep(guard, Some(timeout));
        (guard, Instant::now() >= deadline)
    }

    #[track_caller]
    fn sleep<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        timeout: Option<Duration>,
    ) -> MutexGuard<'a, T> {
        let mutex = guard.mutex;
        self.switch.pass();
        let timeout = timeout.filter(|it| *it != Duration::MAX);
        self.object.log(match timeout {
            Some(timeout) => format!("sleeps on {{}} for at most {timeout:?}"),
            None => "sleeps on {}".into(),
        });
        drop(guard);
        if timeout == Some(Duration::ZERO) {
            // A real clock would move, so a loop that waits to be past a deadline must get there.
            execution().now += Duration::from_nanos(1);
        } else {
            let until = timeout.map(|it| execution().now.saturating_add(it));
            let on = self.object;
            execution::sleep(Status::Sleeping { on, until });
        }
        mutex.guard(acquire(mutex.object, &mutex.lock, "wakes, and locks {}"))
    }

    /// Wakes one sleeper, if there is any. Which one is not promised.
    #[track_caller]
    pub fn notify_one(&self) {
        self.switch.pass();
        let mut now = execution();
        let mut sleepers = Vec::from_iter(0..now.threads.len());
        sleepers.retain(|&it| self.is_slept_on(now.threads[it].status));
        sleepers.sort_by_key(|&it| now.threads[it].since);
        now.had_choice_of_sleeper |= sleepers.len() > 1;
        let chosen = match now.wakes_newest {
            true => sleepers.last(),
            false => sleepers.first(),
        };
        let woken = Vec::from_iter(chosen.map(|&it| {
            now.wake(it);
            now.threads[it].name.clone()
        }));
        drop(now);
        self.log_notice(&woken);
    }

    /// Wakes every sleeper.
    #[track_caller]
    pub fn notify_all(&self) {
        self.switch.pass();
        let woken = execution().wake_all(|status| self.is_slept_on(status));
        self.log_notice(&woken);
    }

    fn is_slept_on(&self, status: Status) -> bool {
        matches!(status, Status::Sleeping { on, .. } if on.id == self.object.id)
    }

    #[track_caller]
    fn log_notice(&self, woken: &[String]) {
        self.object.log(match woken {
            [] => "notifies {}, where nobody sleeps".into(),
            _ => format!("notifies {{}}, which wakes {}", woken.join(" and ")),
        });
    }
}

impl Default for Condvar {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}
