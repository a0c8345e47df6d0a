//! Ends calendars, session ids and growing paths, by what their pages say rather than by how their URLs look.
//!
//! A page is *barren* if, digits aside, it says what another page of its site has said. Links from any other page are
//! always followed, so a real archive is read to its end however deep it goes.

use foldhash::HashMap;
use souluo_model::{PageId, PageUrl, SiteId};

/// Barren pages in a row, along one path of links.
const LONGEST_RUN: u8 = 25;
/// Barren pages in a row among those that barren pages led to, in one section of a site. This ends traps that branch.
const LONGEST_STREAK: u32 = 100;
const MOST_REMEMBERED: usize = 400_000;

#[derive(Default)]
pub struct Traps {
    /// The first page that said each thing.
    first_to_say: HashMap<(SiteId, u64), PageId>,
    streaks: HashMap<(SiteId, String), u32>,
}

/// The letters of the first part of the path.
fn section(url: &PageUrl) -> (SiteId, String) {
    let first = url.path().split(['/', ';']).nth(1).unwrap_or_default();
    // A long name is more likely a session than a section.
    (url.site(), first.chars().filter(|letter| letter.is_ascii_alphabetic() && first.len() < 24).collect())
}

impl Traps {
    /// Takes note of a fetched page, which `run` barren pages led to. Returns the run for the pages that it links to.
    pub fn observe(&mut self, url: &PageUrl, outline: u64, run: u8) -> u8 {
        if self.first_to_say.len() >= MOST_REMEMBERED {
            self.first_to_say.clear();
        }
        let is_barren = *self.first_to_say.entry((url.site(), outline)).or_insert(url.id()) != url.id();
        match (run, is_barren) {
            (0, _) => {}
            (_, true) => *self.streaks.entry(section(url)).or_default() += 1,
            (_, false) => drop(self.streaks.remove(&section(url))),
        }
        if is_barren { run.saturating_add(1) } else { 0 }
    }

    /// Whether to leave out a page that `run` barren pages led to.
    pub fn catches(&self, url: &PageUrl, run: u8) -> bool {
        let repeats_itself = || {
            let parts: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
            parts.last().is_some_and(|last| parts.iter().filter(|part| *part == last).count() > 3)
        };
        run > 0
            && (run > LONGEST_RUN
                || self.streaks.get(&section(url)).is_some_and(|&streak| streak >= LONGEST_STREAK)
                || repeats_itself())
    }
}
