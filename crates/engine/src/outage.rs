//! Waits out an outage of PostgreSQL, S3 or OpenSearch. The work starts again from its last commit, as after a crash.

use std::time::{Duration, Instant};

use crate::{Control, Result};

/// The pause doubles with each failure in a row.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(100);

/// Fails with the outage if `control` stops it meanwhile.
pub fn through_outages<T>(control: &Control, mut work: impl FnMut() -> Result<T>) -> Result<T> {
    let mut pause = FIRST_PAUSE;
    loop {
        let error = match work() {
            Err(error) if error.is_outage() => error,
            outcome => return outcome,
        };
        control.report_outage(&error);
        let paused = Instant::now();
        while paused.elapsed() < pause {
            if control.is_stopped() {
                return Err(error);
            }
            std::thread::sleep(POLL);
        }
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}
