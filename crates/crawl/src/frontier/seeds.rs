//! Seeds and their options, and bringing the frontier in line when those change.

use std::sync::Arc;

use souluo_model::{Cause, PageUrl, Reason, Status, Timestamp};
use souluo_store::{Catalog, Page, Role, Source};

use super::discover::Lead;
use super::{BATCH, Frontier};
use crate::rules::options_key;
use crate::{Result, Rules, SeedRecord, SiteSettings};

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
        let mut records = self.seeds.clone();
        for seed in seeds {
            let on_host = records
                .iter()
                .find(|(url, record)| options_key(url) == options_key(seed) && matches!(record, SeedRecord::Named(_)));
            let record = on_host.map_or(SeedRecord::Named(Box::default()), |(_, record)| record.clone());
            records.retain(|(url, _)| url != seed);
            records.push((seed.clone(), record));
        }
        let keys: foldhash::HashSet<_> = seeds.iter().map(options_key).collect();
        for (url, record) in &mut records {
            if let SeedRecord::Named(remembered) = record
                && (seeds.is_empty() || keys.contains(options_key(url)))
            {
                **remembered = options.or(remembered);
            }
        }
        self.set_seeds(catalog, records)?;
        self.rereads |= refresh;
        self.review(catalog, refresh)?;
        let all: Vec<_> = self.seeds.iter().map(|(url, _)| url.clone()).collect();
        // A local folder is listed again on every run, since that costs next to nothing.
        let again = all.iter().filter(|url| seeds.is_empty() && url.is_file());
        seeds.iter().chain(again).try_for_each(|seed| self.plant(catalog, seed, now))
    }

    /// Adds a site that a visitor proposed and the operator approved.
    pub fn add_submitted_site(&mut self, catalog: &Catalog, seed: &PageUrl, now: Timestamp) -> Result<()> {
        self.add_record(catalog, seed, SeedRecord::Submitted)?;
        self.plant(catalog, seed, now)
    }

    pub(super) fn adopt_redirect_target(&mut self, catalog: &Catalog, seed: &PageUrl, target: &PageUrl) -> Result<()> {
        if self.rules.is_seeded(target) || target.is_file() {
            return Ok(());
        }
        let origin = self.seeds.iter().find(|(url, _)| options_key(url) == options_key(seed)).map(|(_, record)| record);
        let record = match origin {
            Some(SeedRecord::Named(_)) | None => SeedRecord::RedirectFrom(options_key(seed).to_owned()),
            Some(derived) => derived.clone(),
        };
        self.add_record(catalog, target, record)
    }

    fn add_record(&mut self, catalog: &Catalog, seed: &PageUrl, record: SeedRecord) -> Result<()> {
        let mut records = self.seeds.clone();
        records.extend(records.iter().all(|(url, _)| url != seed).then(|| (seed.clone(), record)));
        self.set_seeds(catalog, records)
    }

    fn set_seeds(&mut self, catalog: &Catalog, mut records: Vec<(PageUrl, SeedRecord)>) -> Result<()> {
        records.sort_by(|(a, _), (b, _)| a.as_str().cmp(b.as_str()));
        // Bad options are refused before anything is written.
        self.rules = Arc::new(Rules::new(&records, &self.settings)?);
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

    /// If the rules or the strategy differ from the last run's, judges every known page by the new ones.
    fn review(&mut self, catalog: &Catalog, refresh: bool) -> Result<()> {
        let seeds: Vec<_> =
            self.seeds.iter().filter(|(_, record)| !matches!(record, SeedRecord::RedirectFrom(_))).collect();
        let tables = self.settings.sites.values().chain([&self.settings.defaults]);
        let privacy: Vec<_> = tables
            .map(|table| (table.public, table.headers.is_some(), table.cookie.is_some(), table.basic_auth.is_some()))
            .collect();
        let rules = (seeds, &self.settings.defaults, &self.settings.sites, privacy, self.settings.strategy);
        let mark = xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(&rules).expect("settings are plain data"));
        if catalog.rules_mark()? == Some(mark) && !refresh {
            return Ok(());
        }
        let mut after = None;
        loop {
            let pages = catalog.planned(after, BATCH)?;
            let Some(last) = pages.last() else { return Ok(catalog.set_rules_mark(mark)?) };
            after = Some(last.id());
            for before in pages {
                let mut page = before.clone();
                self.review_page(catalog, &mut page, refresh)?;
                if page != before {
                    catalog.save_page(&page)?;
                }
            }
        }
    }

    fn review_page(&mut self, catalog: &Catalog, page: &mut Page, refresh: bool) -> Result<()> {
        let Some(plan) = &page.plan else { return Ok(()) };
        let is_refused = || self.rules.admit(&page.url, plan.role, plan.source, plan.depth).is_err();
        let is_trap = page.cause.as_ref().is_some_and(|cause| cause.reason == Reason::Trap);
        if plan.priority.is_none() && plan.next_visit.is_none() {
            if is_trap { Ok(()) } else { self.admit(catalog, page, false) }
        } else if plan.priority.is_some()
            || refresh
            || page
                .stored
                .as_ref()
                .is_some_and(|stored| is_refused() || stored.is_private != self.rules.is_private(&page.url))
        {
            // A stored page that the rules now refuse leaves the index when its turn comes, without a request.
            self.enqueue(catalog, page)
        } else {
            Ok(())
        }
    }

    pub fn seeds(&self) -> impl Iterator<Item = &PageUrl> {
        self.seeds.iter().filter(|(_, record)| !matches!(record, SeedRecord::RedirectFrom(_))).map(|(url, _)| url)
    }

    /// Why the last attempt did not reach the seed, or where it redirects to; `None` if it did, or was not made yet.
    pub fn seed_failure(&self, catalog: &Catalog, seed: &PageUrl) -> Result<Option<Cause>> {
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
