//! The operator's orders: checked here, and then given to the writer.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use souluo_crawl::{Network, Removals, Rules, Seed, SeedRecord, SiteSettings, find_browser};
use souluo_index::Condition;
use souluo_model::{PageUrl, Timestamp};
use souluo_store::{Extent, Removal};

use super::sites::name_of;
use super::{Admin, Listing, SiteRules};
use crate::seed_list::seed_lines;
use crate::{Change, Changed, Control, Error, Progress, Refusal, Result};

const MOST_SEEDS_AT_ONCE: usize = 5000;
/// An import or a rebuild takes no orders until it ends.
const WAIT_FOR_WRITER: Duration = Duration::from_secs(120);
const WAIT_FOR_FETCH: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Added {
    pub seeds: Vec<PageUrl>,
    /// What is no address. The others are added all the same.
    pub rejected: Vec<Rejected>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Rejected {
    pub text: String,
    pub error: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Removed {
    #[serde(flatten)]
    pub removal: Removal,
    pub time: Timestamp,
}

/// A site that a visitor has proposed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Submitted {
    pub url: String,
    pub sent: Timestamp,
    pub note: String,
}

impl Admin<'_> {
    fn change(&self, change: Change) -> Result<Changed> {
        let (events, heard) = mpsc::channel();
        let handed_over = events.clone();
        let control = Control::new(move |progress| {
            let _ = matches!(progress, Progress::HandedOver | Progress::AwaitingTurn | Progress::Outage(_))
                .then(|| handed_over.send(true));
        });
        let changed = std::thread::scope(|scope| {
            let (control, folder) = (&control, &self.engine.folder);
            scope.spawn(move || {
                if heard.recv() == Ok(true)
                    && heard.recv_timeout(WAIT_FOR_WRITER).is_err()
                    && (folder.is_shared() || !folder.has_crawler())
                {
                    control.stop();
                }
            });
            let changed = self.engine.change(change, control);
            let _ = events.send(false);
            changed
        });
        // The answer to the next request must show it. A broken ranking.toml is reported elsewhere.
        let _ = self.library.refresh();
        changed.map_err(|error| match error {
            Error::Interrupted => {
                Error::Conflict("another command is writing to the data folder: try again later".to_owned())
            }
            other => other,
        })
    }

    /// Refuses rules that the crawler could not start with.
    fn settings_for(&self, rules: SiteRules) -> Result<SiteSettings> {
        let (options, settings) = (rules.into_settings()?, &self.engine.settings.crawl);
        let example = PageUrl::parse("http://site.invalid/").expect("it is a URL");
        Rules::new(&[(example, SeedRecord::Named(Box::new(options.clone())))], settings)
            .and_then(|_| find_browser(settings.chromium.as_deref(), options.render == Some(true)))
            .map_err(|error| Error::Refused(error.to_string()))?;
        Ok(options)
    }

    /// `text` holds URLs and host names, as people paste them: on lines, or with spaces or commas between.
    pub fn add_sites(&self, text: &str, rules: SiteRules) -> Result<Added> {
        let options = self.settings_for(rules)?;
        let pieces: Vec<_> = seed_lines(text).flat_map(|(_, pieces)| pieces).collect();
        if !(1..=MOST_SEEDS_AT_ONCE).contains(&pieces.len()) {
            return Err(Error::Refused(format!("name from 1 to {MOST_SEEDS_AT_ONCE} sites")));
        }
        let (mut added, mut seeds) = (Added::default(), Vec::new());
        for piece in pieces {
            match Seed::parse_address(piece) {
                Ok(seed) => seeds.extend((!seeds.contains(&seed)).then_some(seed)),
                Err(error) => added.rejected.push(Rejected { text: piece.to_owned(), error: error.to_string() }),
            }
        }
        if !seeds.is_empty() {
            added.seeds = Network::settle_seeds(&seeds, &options, &self.engine.settings.crawl)?;
            self.change(Change::Add { seeds: added.seeds.clone(), options: options.into() })?;
        }
        Ok(added)
    }

    /// With the sites that their seeds redirect to.
    fn known_names(&self, sites: &[String]) -> Result<Vec<String>> {
        let census = self.census()?;
        let mut names = sites.iter().map(|site| Ok(census.site(site)?.0.clone())).collect::<Result<BTreeSet<_>>>()?;
        let followers =
            census.sites.iter().filter(|(_, members)| members.follows().is_some_and(|site| names.contains(site)));
        names.extend(followers.map(|(name, _)| name.clone()).collect::<Vec<_>>());
        Ok(names.into_iter().collect())
    }

    pub fn pause(&self, sites: &[String], is_paused: bool) -> Result<()> {
        self.change(Change::Pause { sites: self.known_names(sites)?, is_paused }).map(drop)
    }

    pub fn recrawl(&self, sites: &[String]) -> Result<()> {
        self.change(Change::Recrawl(self.known_names(sites)?)).map(drop)
    }

    pub fn set_rules(&self, site: &str, rules: SiteRules) -> Result<()> {
        let site = self.census()?.site(site)?.0.clone();
        self.change(Change::SetOptions { site, options: self.settings_for(rules)?.into() }).map(drop)
    }

    /// Any earlier token of the site stops working.
    pub fn issue_push_token(&self, site: &str) -> Result<String> {
        let refuse = |(Refusal::Malformed(why)
                      | Refusal::Mismatched(why)
                      | Refusal::Forbidden(why)
                      | Refusal::TooMany(why))| Error::Refused(why);
        self.library.submissions().push_token(&self.site(site)?.site.url, true)?.map_err(refuse)
    }

    /// Waits a little for the crawler. Returns whether it has been there by then.
    pub fn fetch(&self, url: &PageUrl) -> Result<bool> {
        self.change(Change::Fetch(url.clone()))?;
        let deadline = Instant::now() + WAIT_FOR_FETCH;
        let is_paused = self.catalog.paused_sites()?.iter().any(|site| site == souluo_crawl::site_name(url.as_str()));
        loop {
            let waits = self.catalog.page(url.id())?.and_then(|page| page.plan?.priority).is_some();
            if !waits || is_paused || Instant::now() > deadline || !self.has_crawler() {
                return Ok(!waits);
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// A site must be known, so that a mistyped name does not pass for a removal.
    pub fn removals_of(&self, extent: Extent, targets: &[String]) -> Result<Vec<Removal>> {
        let targets = if extent == Extent::Site { &self.known_names(targets)? } else { targets };
        targets.iter().map(|target| self.removal(extent, target)).collect()
    }

    /// With its target in the one spelling that it is kept in.
    fn removal(&self, extent: Extent, target: &str) -> Result<Removal> {
        let target = if extent == Extent::Site { name_of(target)? } else { self.url_meant_by(target)?.to_string() };
        Ok(Removal { extent, target })
    }

    /// How many searchable pages the removals would take.
    pub fn pages_covered(&self, removals: &[Removal]) -> Result<u64> {
        let (covered, snapshot, mut count) = (Removals::of(removals), self.searcher.snapshot(), 0);
        let on_site = |removal: &Removal| match name_of(&removal.target) {
            Ok(host) if host != "file:" => Condition::Site(host),
            _ => Condition::All(Vec::new()),
        };
        snapshot.each_heading(&Condition::Any(removals.iter().map(on_site).collect()), usize::MAX, |page| {
            count += u64::from(covered.covers(&page.url));
        })?;
        Ok(count)
    }

    pub fn remove(&self, removals: Vec<Removal>) -> Result<Changed> {
        self.change(Change::Remove(removals))
    }

    pub fn restore(&self, extent: Extent, target: &str) -> Result<()> {
        self.change(Change::Restore(self.removal(extent, target)?)).map(drop)
    }

    pub fn removals(&self, offset: u64) -> Result<Listing<Removed>> {
        let all = self.catalog.removals()?.into_iter().map(|(removal, time)| Removed { removal, time });
        Ok(Listing::cut(all.collect(), offset))
    }

    pub fn submitted(&self, offset: u64) -> Result<Listing<Submitted>> {
        let all = self.library.submissions().proposals()?.into_iter();
        Ok(Listing::cut(
            all.map(|each| Submitted { url: each.url, sent: each.sent, note: each.note }).collect(),
            offset,
        ))
    }

    pub fn decide(&self, url: &str, approves: bool) -> Result<()> {
        let (url, submissions) = (self.url_meant_by(url)?, self.library.submissions());
        if submissions.proposals()?.iter().all(|proposal| proposal.url != url.as_str()) {
            return Err(Error::NotFound(format!("{url} does not wait for approval")));
        }
        if approves {
            self.change(Change::Approve(url.clone()))?;
        }
        submissions.reject(&url)
    }
}
