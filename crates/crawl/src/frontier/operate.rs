//! What the operator does to sites and pages while they are crawled. Sites go by their [`site_name`].

use foldhash::HashSet;
use souluo_model::{Cause, PageUrl, Reason, SiteId, Status, Timestamp};
use souluo_store::{Catalog, Extent, Page, Removal, Role};

use super::Frontier;
use crate::removals::is_same;
use crate::{Removals, Result, SeedRecord, SiteSettings, site_name};

impl Frontier {
    /// The pages of a paused site keep their places, and wait.
    pub fn pause(&mut self, catalog: &Catalog, sites: &[String], is_paused: bool) -> Result<()> {
        sites.iter().try_for_each(|site| catalog.set_paused(site, is_paused))?;
        self.follow_pauses(catalog)
    }

    pub(super) fn follow_pauses(&mut self, catalog: &Catalog) -> Result<()> {
        self.paused = catalog.paused_sites()?.into_iter().collect();
        self.sites.resume_all();
        let with_work: Vec<_> = self.sites.with_work().filter(|_| !self.paused.is_empty()).collect();
        with_work.into_iter().try_for_each(|site| self.follow_pause(catalog, site))
    }

    pub(super) fn follow_pause(&mut self, catalog: &Catalog, site: SiteId) -> Result<()> {
        let is_paused =
            !self.paused.is_empty() && Self::first_waiting(catalog, site)?.is_some_and(|url| self.is_paused(&url));
        self.sites.get(catalog, site)?.is_paused = is_paused;
        Ok(())
    }

    /// Makes every known page of the sites due now. Returns their origins.
    pub fn recrawl(&mut self, catalog: &Catalog, sites: &[String], now: Timestamp) -> Result<HashSet<SiteId>> {
        catalog.set_refreshed(now)?;
        self.refreshed = Some(now);
        let (sites, mut origins): (HashSet<_>, HashSet<_>) =
            (sites.iter().map(String::as_str).collect(), HashSet::default());
        for id in catalog.pages_where(|url| sites.contains(site_name(url)))? {
            let Some(mut page) = catalog.page(id)? else { continue };
            origins.insert(page.url.site());
            if page.plan.as_ref().is_some_and(|plan| plan.priority.is_none()) {
                self.review_page(catalog, &mut page, true)?;
                catalog.save_page(&page)?;
            }
        }
        Ok(origins)
    }

    /// Replaces the options of the site's seeds. Returns false if it has none of its own.
    pub fn set_options(&mut self, catalog: &Catalog, site: &str, options: &SiteSettings) -> Result<bool> {
        let (mut records, mut has_seed) = (self.seeds.clone(), false);
        for (_, record) in records.iter_mut().filter(|(url, _)| site_name(url.as_str()) == site) {
            if let SeedRecord::Named(remembered) | SeedRecord::Submitted(remembered) = record {
                (**remembered, has_seed) = (options.clone(), true);
            }
        }
        self.set_seeds(catalog, records)?;
        self.review(catalog, false).map(|()| has_seed)
    }

    /// Puts a page, known or not, at the head of its site's queue.
    pub fn hurry(
        &mut self,
        catalog: &Catalog,
        url: &PageUrl,
        now: Timestamp,
    ) -> Result<std::result::Result<(), Cause>> {
        let known = catalog.page(url.id())?.and_then(|page| page.plan);
        let admission = match known {
            Some(plan) if plan.role != Role::Page || self.rules.is_seed(url) => {
                self.rules.admit(url, plan.role, plan.source, plan.depth)
            }
            _ => self.submit(catalog, url, now)?,
        };
        if let Some(mut page) = catalog.page(url.id())?.filter(|_| admission.is_ok()) {
            self.enqueue(catalog, &mut page)?;
            page.plan.iter_mut().for_each(|plan| plan.priority = Some(0));
            catalog.save_page(&page)?;
        }
        Ok(admission)
    }

    /// From now on the crawler keeps off what the removals cover. The caller passes each such page to [`Self::drop_page`].
    pub fn add_removals(&mut self, catalog: &Catalog, removals: &[Removal], now: Timestamp) -> Result<()> {
        removals.iter().try_for_each(|removal| catalog.save_removal(removal, now))?;
        let sites: Vec<_> = removals
            .iter()
            .filter(|removal| removal.extent == Extent::Site)
            .map(|removal| removal.target.clone())
            .collect();
        catalog.set_welcomed_back(&[])?;
        self.pause(catalog, &sites, false)?;
        let seeds = self.seeds.iter().map(|(url, _)| url);
        let seeds: Vec<_> =
            seeds.filter(|url| sites.iter().any(|site| site == site_name(url.as_str()))).cloned().collect();
        self.remove_seeds(catalog, &seeds)?;
        self.set_seeds(catalog, self.seeds.clone())?;
        // Pages that were in scope through those seeds alone.
        if seeds.is_empty() { Ok(()) } else { self.review(catalog, false) }
    }

    /// Leaves the page out, with nothing stored and no visit planned. The caller saves it.
    pub fn drop_page(&mut self, page: &mut Page) {
        page.leave_out(Reason::Removed.into());
        (page.stored, page.referral) = (None, None);
        if let Some(plan) = &mut page.plan {
            (plan.next_visit, plan.history, plan.failures) = (None, Default::default(), 0);
            // One that is handed out leaves the queue when it comes back.
            if !self.sites.is_leased(&page.url) && plan.priority.take().is_some() {
                self.sites.remove_waiting(&page.url);
            }
        }
    }

    /// Lets the pages be fetched and imported again. Returns whether any of the removals was in force.
    pub fn lift_removals(&mut self, catalog: &Catalog, removals: &[Removal]) -> Result<bool> {
        let in_force = catalog.removals()?.into_iter().map(|(removal, _)| removal);
        let lifted: Vec<_> = in_force.filter(|kept| removals.iter().any(|named| is_same(kept, named))).collect();
        if lifted.is_empty() {
            return Ok(false);
        }
        lifted.iter().try_for_each(|removal| catalog.forget_removal(removal))?;
        self.set_seeds(catalog, self.seeds.clone())?;
        let lifted = Removals::of(&lifted);
        for id in catalog.pages_where(|url| lifted.covers(url) && !self.rules.removals.covers(url))? {
            let Some(mut page) = catalog.page(id)? else { continue };
            (page.status, page.cause) = (Status::Unknown, None);
            self.admit(catalog, &mut page, false)?;
            catalog.save_page(&page)?;
        }
        Ok(true)
    }

    /// Naming a site as a seed again ends its removal, but not that of single pages.
    pub(super) fn welcome_back(&mut self, catalog: &Catalog, seeds: &[PageUrl]) -> Result<()> {
        let removed = seeds.iter().filter(|seed| self.rules.removals.covers(seed.as_str()));
        let removals =
            removed.map(|seed| Removal { extent: Extent::Site, target: site_name(seed.as_str()).to_owned() });
        let removals: Vec<_> = removals.collect();
        if !removals.is_empty() && self.lift_removals(catalog, &removals)? {
            let sites = catalog.welcomed_back()?.into_iter().chain(removals.into_iter().map(|removal| removal.target));
            catalog.set_welcomed_back(&sites.collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
