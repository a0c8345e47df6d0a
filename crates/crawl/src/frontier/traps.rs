//! Ends calendars, session ids and growing paths, by what their pages say rather than by how their URLs look.
//!
//! A page is *barren* if, digits aside, it says what another page of its site has said. Links from any other page are
//! always followed, so a real archive is read to its end however deep it goes.

use std::time::Duration;

use foldhash::HashMap;
use souluo_model::{PageId, PageUrl, SiteId, Timestamp};

/// Barren pages in a row, along one path of links.
const LONGEST_RUN: u8 = 25;
/// Barren pages in a row among those that barren pages led to, in one section of a site. This ends traps that branch.
const LONGEST_STREAK: u32 = 100;
/// A streak that has not grown for this long is over, so that a section whose template was broken gets another chance.
const STREAK_LASTS: Duration = Duration::from_secs(86_400);
const SWEEP_EVERY: Duration = Duration::from_secs(3600);
const MOST_STREAKS: usize = 50_000;
const MOST_REMEMBERED: usize = 400_000;

#[derive(Default)]
pub struct Traps {
    /// The first page that said each thing.
    first_to_say: HashMap<(SiteId, u64), PageId>,
    /// With when each last grew.
    streaks: HashMap<(SiteId, String), (u32, Timestamp)>,
    swept: Timestamp,
}

/// The letters of the first part of the path.
fn section(url: &PageUrl) -> (SiteId, String) {
    let first = url.path().split(['/', ';']).nth(1).unwrap_or_default();
    // A long name is more likely a session than a section.
    (url.site(), first.chars().filter(|letter| letter.is_ascii_alphabetic() && first.len() < 24).collect())
}

impl Traps {
    /// Takes note of a fetched page, which `run` barren pages led to. Returns the run for the pages that it links to.
    pub fn observe(&mut self, url: &PageUrl, outline: u64, run: u8, now: Timestamp) -> u8 {
        if self.first_to_say.len() >= MOST_REMEMBERED {
            self.first_to_say.clear();
        }
        let is_barren = *self.first_to_say.entry((url.site(), outline)).or_insert(url.id()) != url.id();
        match (run, is_barren) {
            (0, _) => {}
            (_, true) => {
                if self.streaks.len() >= MOST_STREAKS {
                    self.streaks.clear();
                }
                let streak = self.streaks.entry(section(url)).or_default();
                *streak = (streak.0 + 1, now);
            }
            (_, false) => drop(self.streaks.remove(&section(url))),
        }
        if is_barren { run.saturating_add(1) } else { 0 }
    }

    pub fn expire(&mut self, now: Timestamp) {
        if now.since(self.swept) >= SWEEP_EVERY {
            self.streaks.retain(|_, (_, grown)| now.since(*grown) < STREAK_LASTS);
            self.swept = now;
        }
    }

    /// Whether to leave out a page that `run` barren pages led to.
    pub fn catches(&self, url: &PageUrl, run: u8) -> bool {
        let repeats_itself = || {
            let parts: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
            parts.last().is_some_and(|last| parts.iter().filter(|part| *part == last).count() > 3)
        };
        run > 0
            && (run > LONGEST_RUN
                || self.streaks.get(&section(url)).is_some_and(|&(streak, _)| streak >= LONGEST_STREAK)
                || repeats_itself())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streaks_expire_and_are_bounded() {
        let (mut traps, start) = (Traps::default(), Timestamp(1_700_000_000_000));
        let url = |site: usize, page: u32| PageUrl::parse(&format!("http://s{site}.example/days/{page}")).unwrap();
        for page in 0..=LONGEST_STREAK {
            traps.observe(&url(0, page), 7, 1, start);
        }
        for (waited, is_caught) in [(STREAK_LASTS / 2, true), (STREAK_LASTS, false)] {
            traps.expire(start + waited);
            assert_eq!(traps.catches(&url(0, 999), 1), is_caught);
        }
        for number in 0..2 * (MOST_STREAKS + 1) {
            traps.observe(&url(number / 2, number as u32), 7, 1, start);
        }
        assert!(traps.streaks.len() <= MOST_STREAKS);
    }
}
