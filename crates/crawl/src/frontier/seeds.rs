//! Seeds and their options: adding them, following them when they move, and forgetting them.

use std::sync::Arc;

use souluo_model::{Cause, PageUrl, Reason, Status, Timestamp};
use souluo_store::{Catalog, Page, Role, Source, Turn};

use super::discover::Lead;
use super::{Frontier, redirects};
use crate::rules::options_key;
use crate::{Removals, Result, Rules, SeedRecord, SiteSettings};

/// The link rank that a seed starts with, as a multiple of the average page's.
const SEED_WEIGHT: f32 = 4.0;

impl Frontier {
    /// Remembers `seeds`, and gives `options` to them and to the other seeds on their hosts; without seeds, to all.
    /// Options that are not given stay as they were. With `refresh`, every known page is due now.
    pub fn add_seeds(
        &mut self,
        catalog: &Catalog,
        seeds: &[PageUrl],
        options: &SiteSettings,
        refresh: bool,
        now: Timestamp,
    ) -> Result<()> {
        let named = self.seeds.iter().filter(|(_, record)| matches!(record, SeedRecord::Named(_)));
        let on_host: foldhash::HashMap<_, _> = named.rev().map(|(url, record)| (options_key(url), record)).collect();
        let mut records: foldhash::HashMap<_, _> = self.seeds.iter().map(|seed| (seed.0.id(), seed.clone())).collect();
        for seed in seeds {
            let record =
                on_host.get(options_key(seed)).map_or(SeedRecord::Named(Box::default()), |&record| record.clone());
            records.insert(seed.id(), (seed.clone(), record));
        }
        let mut records: Vec<_> = records.into_values().collect();
        let keys: foldhash::HashSet<_> = seeds.iter().map(options_key).collect();
        for (url, record) in &mut records {
            if let SeedRecord::Named(remembered) = record
                && (seeds.is_empty() || keys.contains(options_key(url)))
            {
                **remembered = options.or(remembered);
            }
        }
        self.set_seeds(catalog, records)?;
        self.welcome_back(catalog, seeds)?;
        if refresh {
            catalog.set_refreshed(now)?;
            self.refreshed = Some(now);
        }
        self.review(catalog, refresh)?;
        let all: Vec<_> = self.seeds.iter().map(|(url, _)| url.clone()).collect();
        // A local folder is listed again on every run, since that costs next to nothing.
        let again = all.iter().filter(|url| seeds.is_empty() && url.is_file());
        seeds.iter().chain(again).try_for_each(|seed| self.plant(catalog, seed, now))
    }

    /// Adds a site that a visitor proposed and the operator approved.
    pub fn add_submitted_site(&mut self, catalog: &Catalog, seed: &PageUrl, now: Timestamp) -> Result<()> {
        self.add_record(catalog, seed, SeedRecord::Submitted(Box::default()))?;
        self.welcome_back(catalog, std::slice::from_ref(seed))?;
        self.plant(catalog, seed, now)
    }

    pub(super) fn adopt_redirect_target(&mut self, catalog: &Catalog, seed: &PageUrl, target: &PageUrl) -> Result<()> {
        if self.rules.is_seeded(target) || target.is_file() || self.rules.excluded_for(seed, target) {
            return Ok(());
        }
        let origin = self.origin_of(seed);
        // A site that went with its entrance comes back with it. No redirect of itself ends a removal.
        if self.rules.removals.covers(target.as_str()) && catalog.welcomed_back()?.contains(&origin) {
            if catalog.turn() == Some(Turn::Shared) {
                self.returning.push((seed.clone(), target.clone()));
                return Ok(());
            }
            self.welcome_back(catalog, std::slice::from_ref(target))?;
        }
        if self.rules.removals.covers(target.as_str()) {
            return Ok(());
        }
        let (is_followed, record) = (self.rules.follow(&origin, target), SeedRecord::RedirectFrom(origin));
        if !is_followed {
            return self.add_record(catalog, target, record);
        }
        record.save(catalog, target)?;
        let place = self.seeds.partition_point(|(seed, _)| seed.as_str() < target.as_str());
        self.seeds.insert(place, (target.clone(), record));
        self.known = super::known::Known::default();
        Ok(())
    }

    /// For [`Self::let_return`].
    pub fn take_returning(&mut self) -> Vec<(PageUrl, PageUrl)> {
        std::mem::take(&mut self.returning)
    }

    /// Ends the removal of the sites that these seeds redirect to.
    pub fn let_return(&mut self, catalog: &Catalog, redirects: &[(PageUrl, PageUrl)], now: Timestamp) -> Result<()> {
        for (seed, target) in redirects {
            self.adopt_redirect_target(catalog, seed, target)?;
            self.plant(catalog, target, now)?;
        }
        self.flush(catalog)
    }

    /// The host of the seed that `url`'s host is in scope through.
    fn origin_of(&self, url: &PageUrl) -> String {
        self.rules.moves.origin_of(url).unwrap_or_else(|| options_key(url).to_owned())
    }

    fn add_record(&mut self, catalog: &Catalog, seed: &PageUrl, record: SeedRecord) -> Result<()> {
        let mut records = self.seeds.clone();
        records.extend(records.iter().all(|(url, _)| url != seed).then(|| (seed.clone(), record)));
        self.set_seeds(catalog, records)
    }

    pub(super) fn set_seeds(&mut self, catalog: &Catalog, mut records: Vec<(PageUrl, SeedRecord)>) -> Result<()> {
        records.sort_by(|(a, _), (b, _)| a.as_str().cmp(b.as_str()));
        // Bad options are refused before anything is written.
        self.rules = Arc::new(Rules::new(&records, &self.settings)?.without(Removals::load(catalog)?));
        let before: foldhash::HashMap<_, _> = self.seeds.iter().map(|(url, record)| (url.id(), record)).collect();
        for (url, record) in records.iter().filter(|(url, record)| before.get(&url.id()) != Some(&record)) {
            record.save(catalog, url)?;
        }
        self.seeds = records;
        self.known = super::known::Known::default();
        Ok(())
    }

    fn plant(&mut self, catalog: &Catalog, seed: &PageUrl, now: Timestamp) -> Result<()> {
        let role = if seed.is_file() { Role::Sitemap } else { Role::Page };
        self.discover(catalog, Lead { weight: SEED_WEIGHT, ..Lead::new(seed, role, Source::Seed, 0) }, now).map(drop)
    }

    /// Takes out of the scope the hosts that seeds no longer redirect to. `reached` is where a seed has just ended up.
    pub(super) fn drop_abandoned_hosts(&mut self, catalog: &Catalog, reached: &PageUrl) -> Result<()> {
        let origin = self.origin_of(reached);
        let mut abandoned = self.rules.moves.targets_of(&origin);
        // The origin's own seeds come first, and usually settle it.
        let own = self.rules.moves.entrances.get(&origin).into_iter().flat_map(|entrance| &entrance.seeds);
        let mut seeds = own.chain(self.seeds().filter(|seed| options_key(seed) != origin));
        while !abandoned.is_empty()
            && let Some(seed) = seeds.next()
        {
            let mut hops = redirects::chain(catalog, seed)?;
            // The catalog does not know yet that `reached` has stopped redirecting.
            let end = hops.iter().position(|hop| hop.url == *reached);
            hops.truncate(end.map_or(usize::MAX, |end| end + 1));
            let is_settled = end.is_some() || hops.last().is_some_and(|hop| hop.stored.is_some());
            if !is_settled && options_key(seed) == origin {
                return Ok(());
            }
            abandoned.retain(|url| hops.iter().all(|hop| options_key(&hop.url) != options_key(url)));
        }
        drop(seeds);
        self.remove_seeds(catalog, &abandoned)
    }

    /// Forgets those of `seeds` that look mistyped: no such host, port or page. Returns them.
    pub fn forget_unreached(&mut self, catalog: &Catalog, seeds: &[PageUrl]) -> Result<Vec<PageUrl>> {
        let mut forgotten = Vec::new();
        for seed in seeds {
            let Some(mut page) = catalog.page(seed.id())?.filter(|page| page.stored.is_none()) else { continue };
            let is_missing =
                |cause: &Cause| matches!(cause.reason, Reason::Dns | Reason::Connection | Reason::NotFound);
            // Its sitemap may have given pages, which are in scope through this seed alone.
            let is_needed = self.sites.get(catalog, seed.site())?.counts.read > 0
                && self.seeds().all(|other| other == seed || other.site() != seed.site() || forgotten.contains(other));
            if let Some(plan) = page.plan.as_mut().filter(|_| page.cause.as_ref().is_some_and(is_missing) && !is_needed)
            {
                if plan.priority.take().is_some() {
                    self.sites.remove_waiting(seed);
                }
                (plan.next_visit, plan.source) = (None, Source::Link);
                catalog.save_page(&page)?;
                forgotten.push(seed.clone());
            }
        }
        self.remove_seeds(catalog, &forgotten).map(|()| forgotten)
    }

    pub(super) fn remove_seeds(&mut self, catalog: &Catalog, seeds: &[PageUrl]) -> Result<()> {
        if seeds.is_empty() {
            return Ok(());
        }
        seeds.iter().try_for_each(|seed| catalog.forget_seed(seed.as_str()))?;
        let gone: foldhash::HashSet<_> = seeds.iter().map(PageUrl::id).collect();
        self.set_seeds(catalog, self.seeds.iter().filter(|(url, _)| !gone.contains(&url.id())).cloned().collect())
    }

    pub fn seeds(&self) -> impl Iterator<Item = &PageUrl> {
        self.seeds.iter().filter(|(_, record)| !record.is_derived()).map(|(url, _)| url)
    }

    /// Why the last attempt did not reach the seed, or where it redirects to; `None` if it did, or was not made yet.
    pub fn seed_failure(catalog: &Catalog, seed: &PageUrl) -> Result<Option<Cause>> {
        let mut page = catalog.page(seed.id())?;
        for _ in 0..20 {
            match &page {
                Some(Page { status: Status::Redirect, target: Some(target), plan: Some(plan), .. })
                    if plan.failures == 0 =>
                {
                    page = catalog.page(*target)?
                }
                _ => break,
            }
        }
        let has_failed =
            |page: &Page| page.stored.is_none() || page.plan.as_ref().is_some_and(|plan| plan.failures > 0);
        Ok(page.filter(has_failed).and_then(|page| page.cause))
    }
}
