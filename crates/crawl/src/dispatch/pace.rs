//! When a host may be asked next: its delay, stretched while the host is slow or failing.

use std::time::Duration;

use tokio::time::Instant;

/// A longer `Retry-After` or failure makes the host rest, and `crawl` does not wait for it.
pub const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const FIRST_REST: Duration = Duration::from_secs(120);
const LONGEST_REST: Duration = Duration::from_secs(6 * 3600);
/// Failures in a row after which the host is checked for being down.
const FAILURES_BEFORE_DOUBT: u32 = 6;
/// Each failure beyond the second doubles the gap, from the first value up to the second.
const STRAINED_GAP: (Duration, Duration) = (Duration::from_millis(50), Duration::from_secs(3));
/// A host that answers this many times slower than it can is struggling, if that also takes a noticeable time.
const SLOWDOWN: f64 = 3.0;
const NOTICEABLE: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// The server did its job, whatever the status, in this time.
    Served(Duration),
    Failed,
    /// 429 or 503, with `Retry-After` if it was sent.
    Busy(Option<Duration>),
    /// Says nothing about the host: a page that is known to fail failed again.
    Neutral,
}

#[derive(Debug)]
pub struct Pace {
    pub delay: Duration,
    last_start: Option<Instant>,
    paused_until: Instant,
    strain: u32,
    failures_in_a_row: u32,
    busy_in_a_row: u32,
    rests: u32,
    /// Seconds: a moving average, and the lowest that it has been lately.
    latency: f64,
    usual_latency: f64,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self {
            delay: Duration::ZERO,
            last_start: None,
            paused_until: now,
            strain: 0,
            failures_in_a_row: 0,
            busy_in_a_row: 0,
            rests: 0,
            latency: 0.0,
            usual_latency: f64::INFINITY,
        }
    }

    pub fn next_start(&self) -> Instant {
        let strained = self.strain.checked_sub(3).map_or(Duration::ZERO, |doublings| STRAINED_GAP.0 * (1 << doublings));
        let latency = Duration::from_secs_f64(self.latency);
        let struggling = if latency > NOTICEABLE && self.latency > SLOWDOWN * self.usual_latency {
            2 * latency
        } else {
            Duration::ZERO
        };
        let gap = self.delay.max(strained.min(STRAINED_GAP.1)).max(struggling.min(LONGEST_PAUSE));
        self.last_start.map_or(self.paused_until, |last| self.paused_until.max(last + gap))
    }

    pub fn started(&mut self, now: Instant) {
        self.last_start = Some(now);
    }

    pub fn answered(&mut self, answer: Answer, now: Instant) {
        match answer {
            Answer::Served(took) => {
                let took = took.as_secs_f64();
                self.latency = if self.usual_latency.is_finite() { 0.8 * self.latency + 0.2 * took } else { took };
                // It drifts up, so that a host that has become slower for good is not held back for ever.
                self.usual_latency = self.latency.min(self.usual_latency * 1.01 + 1e-4);
                (self.strain, self.failures_in_a_row, self.busy_in_a_row, self.rests) =
                    (self.strain.saturating_sub(1), 0, 0, 0);
            }
            Answer::Neutral => self.strain = self.strain.saturating_sub(1),
            Answer::Failed => {
                (self.strain, self.failures_in_a_row) = ((self.strain + 1).min(9), self.failures_in_a_row + 1)
            }
            Answer::Busy(retry_after) => {
                (self.strain, self.busy_in_a_row) = ((self.strain + 3).min(9), self.busy_in_a_row + 1);
                self.pause(retry_after.unwrap_or(Duration::from_secs(1)).min(LONGEST_REST * 4), now);
                if self.busy_in_a_row >= 2 * FAILURES_BEFORE_DOUBT {
                    self.rest(now);
                }
            }
        }
    }

    /// Whether to check that the host is up at all. Asking clears the doubt.
    pub fn take_doubt(&mut self) -> bool {
        let is_in_doubt = self.failures_in_a_row >= FAILURES_BEFORE_DOUBT;
        if is_in_doubt {
            self.failures_in_a_row = 0;
        }
        is_in_doubt
    }

    /// Each rest in a row is twice as long.
    pub fn rest(&mut self, now: Instant) {
        self.pause((FIRST_REST * (1 << self.rests.min(10))).min(LONGEST_REST), now);
        (self.rests, self.busy_in_a_row) = (self.rests + 1, 0);
    }

    pub fn pause(&mut self, length: Duration, now: Instant) {
        self.paused_until = self.paused_until.max(now + length);
    }

    pub fn is_resting(&self, now: Instant) -> bool {
        self.paused_until > now + LONGEST_PAUSE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gap(pace: &mut Pace, now: Instant) -> Duration {
        pace.started(now);
        pace.next_start() - now
    }

    #[test]
    fn slows_down_with_the_server_and_recovers_with_it() {
        let now = Instant::now();
        let mut pace = Pace { delay: Duration::from_millis(500), ..Pace::new(now) };
        let mut after = |answer, times| {
            (0..times).for_each(|_| pace.answered(answer, now));
            gap(&mut pace, now)
        };
        let quick = Answer::Served(Duration::from_millis(80));
        assert_eq!(after(quick, 10), Duration::from_millis(500));
        assert!(after(Answer::Served(Duration::from_secs(2)), 10) > Duration::from_secs(3));
        assert_eq!(after(quick, 20), Duration::from_millis(500));
        assert_eq!(after(Answer::Failed, 20), STRAINED_GAP.1);
        assert_eq!(after(quick, 10), Duration::from_millis(500));
    }

    #[test]
    fn a_short_retry_after_is_a_pause_and_a_long_one_a_rest() {
        let now = Instant::now();
        let mut pace = Pace::new(now);
        pace.answered(Answer::Busy(Some(Duration::from_secs(5))), now);
        assert_eq!((gap(&mut pace, now), pace.is_resting(now)), (Duration::from_secs(5), false));
        pace.answered(Answer::Busy(Some(Duration::from_secs(3600))), now);
        assert!(pace.is_resting(now));
    }
}
