//! Takes in sitemaps, feeds and local folders, and what they say about when pages changed.

use std::time::Duration;

use souluo_extract::{Listed, Sitemap};
use souluo_model::{PageUrl, Timestamp};
use souluo_store::{Catalog, Page, Plan, Policy, Role, Source};

use super::Frontier;
use super::discover::{Lead, UNLINKED_DEPTH, UNLINKED_WEIGHT};
use crate::Result;

/// Sitemaps within sitemaps. The protocol allows one level; real sites use a few.
const MOST_NESTED_SITEMAPS: u8 = 4;
const MOST_SITEMAPS_IN_ROBOTS: usize = 1000;
const DAY_MILLISECONDS: i64 = 86_400_000;
/// From midnight in UTC until that date is over in every time zone.
const LONGEST_DATE: Duration = Duration::from_secs(36 * 3600);
/// Some sitemaps give every page the time at which they were made. One false alarm is usual after a bare date.
const FALSE_ALARMS_OF_A_LIAR: u8 = 2;

/// What a listing's date means: a time at or after which the page changed, and until when it may still change under
/// that date. A date up to a day ahead is local time passed off as UTC, or a wrong clock; a later one means nothing.
fn read_date(date: Timestamp, now: Timestamp) -> (Option<Timestamp>, Option<Timestamp>) {
    let earliest = if date > now { Timestamp(date.0 - DAY_MILLISECONDS) } else { date };
    let latest = if date.0 % DAY_MILLISECONDS == 0 { date + LONGEST_DATE } else { date };
    match (earliest > now, latest > now) {
        (true, _) => (None, None),
        (_, true) => (Some(earliest), Some(latest)),
        (_, false) => (Some(latest), None),
    }
}

pub fn believes_listings(plan: &Plan) -> bool {
    plan.false_alarms < FALSE_ALARMS_OF_A_LIAR
}

/// Brings the next visit forward to the end of the time in which the page is said to change.
pub fn plan_recheck(plan: &mut Plan, now: Timestamp) {
    plan.listed_until = plan.listed_until.filter(|&until| until > now && believes_listings(plan));
    if plan.listed_until.is_some() && plan.listed_until < plan.next_visit && plan.history.confirmed.is_some() {
        (plan.next_visit, plan.policy) = (plan.listed_until, Policy::Listed);
    }
}

impl Frontier {
    /// Takes the sitemaps that the robots.txt of `page`'s site names. A seed's site without any gets one guess.
    pub fn add_sitemaps(
        &mut self,
        catalog: &Catalog,
        page: &PageUrl,
        sitemaps: &[String],
        now: Timestamp,
    ) -> Result<()> {
        if self.rules.governing(page).is_none_or(|rule| rule.settings.max_depth.is_some()) {
            return Ok(());
        }
        let named =
            sitemaps.iter().take(MOST_SITEMAPS_IN_ROBOTS).map(|reference| (reference.as_str(), Source::Listing));
        let guess = (sitemaps.is_empty() && self.rules.is_seeded(page)).then_some(("/sitemap.xml", Source::Guess));
        for (url, source) in
            named.chain(guess).filter_map(|(reference, source)| Some((page.join(reference).ok()?, source)))
        {
            self.discover(catalog, Lead::new(&url, Role::Sitemap, source, 0), now)?;
        }
        Ok(())
    }

    /// Returns whether the listing named any new page.
    pub(super) fn add_listing(
        &mut self,
        catalog: &Catalog,
        listing: &Sitemap,
        source: &PageUrl,
        nesting: u8,
        now: Timestamp,
    ) -> Result<bool> {
        let nested =
            listing.sitemaps.iter().filter(|_| nesting < MOST_NESTED_SITEMAPS).map(|entry| (entry, Role::Sitemap));
        let mut has_new = false;
        for (Listed { url, modified, priority }, role) in
            listing.pages.iter().map(|entry| (entry, Role::Page)).chain(nested)
        {
            let (modified, changes_until) = modified.map_or((None, None), |date| read_date(date, now));
            let lead = Lead {
                hops: if role == Role::Sitemap { nesting + 1 } else { 0 },
                weight: UNLINKED_WEIGHT,
                hint: *priority,
                // Reading a local file is the cheapest way to see whether it changed.
                modified: if source.is_file() { Some(now) } else { modified },
                changes_until,
                ..Lead::new(url, role, Source::Listing, if source.is_file() { 0 } else { UNLINKED_DEPTH })
            };
            has_new |= self.discover(catalog, lead, now)?;
        }
        Ok(has_new)
    }

    /// Queues the files that a local folder held last time, so that those that are gone leave the index.
    pub(super) fn recheck_files(&mut self, catalog: &Catalog, folder: &Page, now: Timestamp) -> Result<()> {
        for file in catalog.followed_links(folder.id())? {
            if let Some(file) = catalog.page(file)?.filter(|file| file.stored.is_some()) {
                self.discover(
                    catalog,
                    Lead { modified: Some(now), ..Lead::new(&file.url, Role::Page, Source::Listing, 0) },
                    now,
                )?;
            }
        }
        Ok(())
    }
}
