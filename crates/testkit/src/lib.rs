//! What the tests of several crates share: mock sites, sample text, and seeded property tests.

mod opensearch;
mod prose;
mod relay;
mod site;

pub use opensearch::TestIndex;
pub use prose::Prose;
pub use relay::Relay;
pub use site::{Reply, Request, Site, page};

use std::time::{Duration, Instant};

use proptest::test_runner::{Config, RngSeed};

/// Property tests draw the same cases on every run, and write no files.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x50_0100), failure_persistence: None, ..Config::default() }
}

/// Polls until `condition` holds. The deadline is generous, since it only ends a failing test.
#[track_caller]
pub fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
