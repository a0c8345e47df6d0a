//! Tells a page that is gone from a site that is broken.

use std::time::Duration;

use foldhash::HashMap;
use souluo_model::{Cause, PageId, PageUrl, Reason, Timestamp};
use souluo_store::{Catalog, Page, Plan, Role, Source};
use xxhash_rust::xxh3::xxh3_64;

use super::discover::Lead;
use super::{Frontier, redirects};
use crate::Result;
use crate::dispatch::pace::LONGEST_PAUSE;

/// A site that gave a page this recently works, so its word that another page is gone can be believed.
const WORKS_FOR: Duration = Duration::from_secs(3600);
/// Unless it says so of this many stored pages in a row.
const MOST_DENIALS: u32 = 20;
/// A page is dead once it has failed this often in a row, over more than a full pass.
const FAILURES_OF_A_DEAD_PAGE: u8 = 5;
const MOST_DETOURS: usize = 64;

#[derive(Default)]
pub struct Health {
    /// The last two pages that the site gave, and when.
    given: [Option<(PageId, Timestamp)>; 2],
    /// Stored pages in a row that it has denied having.
    denials: u32,
    /// When its home page was last queued to see whether the site works.
    last_probe: Option<Timestamp>,
    /// By a hash of where stored pages were sent for the time being: that page, or `None` if there were several.
    detours: HashMap<u64, Option<PageId>>,
}

impl Health {
    pub fn gave(&mut self, page: PageId, now: Timestamp) {
        let other = self.given.into_iter().flatten().find(|(other, _)| *other != page);
        (self.given, self.denials) = ([Some((page, now)), other], 0);
    }

    pub fn works_apart_from(&self, page: PageId, now: Timestamp) -> bool {
        self.given.iter().flatten().any(|&(given, time)| given != page && now.since(time) < WORKS_FOR)
    }

    /// Notes that `page` is sent to `place`, and returns whether another was too.
    pub fn shares_detour(&mut self, page: PageId, place: &str) -> bool {
        if self.detours.len() >= MOST_DETOURS {
            self.detours.clear();
        }
        let only = self.detours.entry(xxh3_64(place.as_bytes())).or_insert(Some(page));
        *only = only.filter(|&only| only == page);
        only.is_none()
    }
}

impl Frontier {
    /// A broken deployment or a firewall answers 404 or 403 for every page. So a stored page goes only while its site
    /// is seen to work; otherwise the home page is queued to find out.
    pub(super) fn believes_denial(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        cause: &Cause,
        now: Timestamp,
    ) -> Result<bool> {
        if page.url.is_file() || cause.detail == "HTTP 410" {
            return Ok(true);
        }
        let health = &mut self.sites.get(catalog, page.url.site())?.health;
        health.denials += 1;
        if health.denials <= MOST_DENIALS && health.works_apart_from(page.id(), now) {
            return Ok(true);
        }
        self.probe_home(catalog, &page.url, now).map(|()| false)
    }

    /// Whether a stored page has failed for too long, on a site that works.
    pub(super) fn is_dead(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        plan: &Plan,
        cause: &Cause,
        now: Timestamp,
    ) -> Result<bool> {
        let full_pass = self.schedule.full_pass();
        let is_recent = |plan: &Plan| plan.history.confirmed.is_some_and(|time| now.since(time) <= full_pass);
        if plan.failures < FAILURES_OF_A_DEAD_PAGE || is_recent(plan) {
            return Ok(false);
        }
        if page.url.is_file() {
            // That is how a folder fails that is not mounted.
            return Ok(cause.reason != Reason::Connection);
        }
        // The page that the site gave last may be the very one that stands in for all others.
        let has_stand_in = matches!(cause.reason, Reason::BadRedirect | Reason::Detour | Reason::Barrier);
        if !has_stand_in && self.sites.get(catalog, page.url.site())?.health.works_apart_from(page.id(), now) {
            return Ok(true);
        }
        // By now the page's visits are weeks apart, and may never fall within an hour of another's.
        let home = self.home_of(catalog, &page.url)?.map(|home| catalog.page(home.id())).transpose()?.flatten();
        let works = home.and_then(|home| home.plan).is_some_and(|home| home.failures == 0 && is_recent(&home));
        if !works {
            self.probe_home(catalog, &page.url, now)?;
        }
        Ok(works)
    }

    pub(super) fn probe_home(&mut self, catalog: &Catalog, url: &PageUrl, now: Timestamp) -> Result<()> {
        let health = &mut self.sites.get(catalog, url.site())?.health;
        if health.last_probe.is_none_or(|time| now.since(time) > LONGEST_PAUSE) {
            health.last_probe = Some(now);
            if let Some(home) = self.home_of(catalog, url)? {
                self.discover(catalog, Lead::new(&home, Role::Page, Source::Submission, u32::MAX / 2), now)?;
            }
        }
        Ok(())
    }

    /// Where the site's seed or root ends up within the site, unless that is `url` itself.
    fn home_of(&self, catalog: &Catalog, url: &PageUrl) -> Result<Option<PageUrl>> {
        let seed = self.seeds.iter().map(|(seed, _)| seed).find(|seed| seed.site() == url.site());
        let Some(start) = seed.cloned().or_else(|| url.join("/").ok()) else { return Ok(None) };
        let end = redirects::chain(catalog, &start)?.into_iter().rfind(|hop| hop.url.site() == url.site());
        Ok(Some(end.map_or(start, |hop| hop.url)).filter(|home| home != url))
    }
}
