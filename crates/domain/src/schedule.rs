//! When a live session's next checkpoint is due.

use std::time::{Duration, Instant};

/// A pause that doubles with each failure in a row.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    first: Duration,
    longest: Duration,
    failures: u32,
}

impl Backoff {
    /// Pauses from `first` up to `longest`.
    pub const fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, failures: 0 }
    }

    /// Counts a failure, and returns the pause before the next attempt.
    pub fn fail(&mut self) -> Duration {
        let pause = self.first.saturating_mul(2u32.saturating_pow(self.failures));
        self.failures = self.failures.saturating_add(1);
        pause.min(self.longest)
    }

    /// Starts again from the first pause.
    pub fn reset(&mut self) {
        self.failures = 0;
    }
}

/// Gathers a file's changes into checkpoints.
///
/// A checkpoint is due when the file has been quiet for the debounce time. So that a busy file is
/// saved too, it is due no later than twice that time after the first unsaved change.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// The first and the latest unsaved change.
    changes: Option<(Instant, Instant)>,
    retry_at: Option<Instant>,
    backoff: Backoff,
}

impl Default for Schedule {
    fn default() -> Self {
        let backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(300));
        Self { changes: None, retry_at: None, backoff }
    }
}

impl Schedule {
    /// The file has changed.
    pub fn changed(&mut self, now: Instant) {
        self.changes = Some((self.changes.map_or(now, |(first, _)| first), now));
    }

    /// A checkpoint has saved every change.
    pub fn saved(&mut self) {
        *self = Self::default();
    }

    /// A checkpoint has failed. Further changes do not bring the retry forward.
    pub fn failed(&mut self, now: Instant) {
        self.retry_at = Some(now + self.backoff.fail());
    }

    /// When the next checkpoint is due. `None` if there are no changes, or the time overflows.
    pub fn due(&self, debounce: Duration) -> Option<Instant> {
        self.retry_at.or_else(|| {
            let (first, latest) = self.changes?;
            Some(latest.checked_add(debounce)?.min(first.checked_add(debounce.checked_mul(2)?)?))
        })
    }
}
