//! Notices that a site mirrors another, and that a site mostly copies others.
//!
//! A site whose home page is another's is *suspected*. Its pages are then compared with those at the same paths there.
//! Once enough agree it is a mirror: its other pages are left to the source, and the few that were fetched keep being
//! revisited, which is how a mirror that goes its own way is noticed.

use std::time::Duration;

use souluo_model::{Cause, PageUrl, Reason, SiteId, Timestamp};
use souluo_store::{Catalog, Mirroring, Page, Plan, Role, Source};

use super::Frontier;
use super::discover::Lead;
use super::share::{Note, send};
use crate::Result;

const AGREEMENTS_OF_A_MIRROR: u32 = 8;
/// One page in this many may differ, as when it is caught between two updates.
const AGREEMENTS_PER_DIFFERENCE: u32 = 4;
const DIFFERENCES_OF_ANOTHER_SITE: u32 = 3;
/// Requests to a suspect that may be under way or unread, so that few are wasted if it is a mirror.
const SUSPECT_LEASES: usize = 8;
/// A site with this many pages, of which this share copy other sites, gets this many new pages a day.
const PAGES_TO_JUDGE_COPYING: u64 = 20;
const COPIED_SHARE: f32 = 0.7;
const DAILY_PAGES_OF_A_COPIER: u32 = 50;
const DAY: Duration = Duration::from_secs(86_400);

fn same_path_at(origin: &str, url: &PageUrl) -> Option<PageUrl> {
    PageUrl::parse(&format!("{origin}{}", url.path_and_query())).ok()
}

/// Otherwise it is only suspected.
pub fn is_mirror(mirroring: &Mirroring) -> bool {
    mirroring.agreements >= AGREEMENTS_OF_A_MIRROR
}

impl Frontier {
    /// Takes note of a page that was just read. `outline` is a hash of all its text.
    pub(super) fn compare_with_mirrors(
        &mut self,
        catalog: &Catalog,
        url: &PageUrl,
        plan: &Plan,
        outline: u64,
        now: Timestamp,
    ) -> Result<()> {
        if url.is_file() || plan.role != Role::Page {
            return Ok(());
        }
        // What is compared must be open to all, or a public mirror would give way to a private source.
        if (url.is_home() || plan.source == Source::Seed)
            && !self.rules.is_private(url)
            && self.sites.get(catalog, url.site())?.mirroring.is_none()
        {
            return self.compare_home(catalog, url.origin(), outline);
        }
        // Whichever of the two is fetched second makes the comparison.
        let site = self.sites.get(catalog, url.site())?;
        let pairs = site
            .mirroring
            .iter()
            .map(|own| (url.site(), own.source.clone()))
            .chain(site.mirrors.iter().map(|origin| (SiteId::of(origin), origin.clone())));
        for (mirror, other_origin) in pairs.collect::<Vec<_>>() {
            let Some(other_url) = same_path_at(&other_origin, url) else { continue };
            let is_compared = self.compare_with(catalog, mirror, &other_url, plan.history.gist, now)?;
            // Another worker may be fetching it at this very moment, and then neither sees the other's page.
            if !is_compared && mirror == url.site() && !self.sites.is_ours(other_url.site()) {
                let note = Note::Compare { mirror: mirror.0, url: other_url.clone(), gist: plan.history.gist };
                send(catalog, other_url.site(), &note)?;
            }
        }
        Ok(())
    }

    /// Compares the page at `url` with one that has this gist. Returns false if it has not been fetched.
    pub(super) fn compare_with(
        &mut self,
        catalog: &Catalog,
        mirror: SiteId,
        url: &PageUrl,
        gist: u64,
        now: Timestamp,
    ) -> Result<bool> {
        let Some(other) = catalog.page(url.id())?.and_then(|page| page.plan) else { return Ok(false) };
        let Some(confirmed) = other.history.confirmed else { return Ok(false) };
        let agrees = other.history.gist == gist;
        // The other page may only be behind. If it still differs when it is fetched again, that counts.
        if !agrees && now.since(confirmed) > DAY / 24 {
            self.discover(catalog, Lead::new(url, Role::Page, Source::Submission, other.depth), now)?;
        } else {
            self.count_comparison(catalog, mirror, agrees)?;
        }
        Ok(true)
    }

    pub(super) fn compare_home(&mut self, catalog: &Catalog, origin: &str, outline: u64) -> Result<()> {
        let site = SiteId::of(origin);
        // Another worker has just met the same page. Waiting for its commit could deadlock, so this is put off.
        if !catalog.try_lock_key(outline)? {
            return send(catalog, site, &Note::Home { origin: origin.to_owned(), outline });
        }
        match catalog.claim_home(outline, origin)?.filter(|source| source != origin) {
            Some(source) if catalog.mirroring(SiteId::of(&source))?.is_none() => self.set_mirroring(
                catalog,
                site,
                Some(Mirroring { origin: origin.to_owned(), source, agreements: 0, differences: 0 }),
            ),
            _ => Ok(()),
        }
    }

    pub(super) fn count_comparison(&mut self, catalog: &Catalog, mirror: SiteId, agrees: bool) -> Result<()> {
        if !self.sites.is_ours(mirror) {
            return send(catalog, mirror, &Note::Compared { agrees });
        }
        let Some(mut mirroring) = self.sites.get(catalog, mirror)?.mirroring.clone() else { return Ok(()) };
        let was_mirror = is_mirror(&mirroring);
        match (agrees, was_mirror) {
            (true, true) => mirroring.differences = mirroring.differences.saturating_sub(1),
            (true, false) => mirroring.agreements += 1,
            (false, _) => mirroring.differences += 1,
        }
        let differs = mirroring.differences >= DIFFERENCES_OF_ANOTHER_SITE
            && mirroring.differences * AGREEMENTS_PER_DIFFERENCE > mirroring.agreements;
        self.set_mirroring(catalog, mirror, Some(mirroring).filter(|_| !differs))?;
        if differs && was_mirror {
            catalog.make_due(mirror, Reason::Mirror)?;
        }
        Ok(())
    }

    fn set_mirroring(&mut self, catalog: &Catalog, site: SiteId, mirroring: Option<Mirroring>) -> Result<()> {
        catalog.set_mirroring(site, mirroring.as_ref())?;
        let before = std::mem::replace(&mut self.sites.get(catalog, site)?.mirroring, mirroring.clone());
        if before.is_some() != mirroring.is_some() {
            catalog.give_notice();
        }
        for source in before.iter().chain(&mirroring).map(|each| SiteId::of(&each.source)) {
            self.sites.get(catalog, source)?.mirrors = catalog.mirrors_of(source)?;
        }
        Ok(())
    }

    pub(super) fn is_on_mirror(&mut self, catalog: &Catalog, url: &PageUrl) -> Result<bool> {
        Ok(self.sites.get(catalog, url.site())?.mirroring.as_ref().is_some_and(is_mirror))
    }

    pub(super) fn most_leases(&mut self, catalog: &Catalog, site: SiteId) -> Result<usize> {
        let is_suspect =
            self.sites.get(catalog, site)?.mirroring.as_ref().is_some_and(|mirroring| !is_mirror(mirroring));
        Ok(if is_suspect { SUSPECT_LEASES } else { usize::MAX })
    }

    /// Why a page that was never fetched should not be now: its site is a mirror, or a copier whose budget is spent.
    pub(super) fn refuse_as_copy(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        plan: &Plan,
        now: Timestamp,
    ) -> Result<Option<Cause>> {
        if page.stored.is_some() || plan.role != Role::Page || plan.source == Source::Seed {
            return Ok(None);
        }
        let site = self.sites.get(catalog, page.url.site())?;
        if let Some(source) =
            site.mirroring.as_ref().filter(|mirroring| is_mirror(mirroring)).map(|mirroring| mirroring.source.clone())
        {
            let at_source = same_path_at(&source, &page.url);
            if at_source.as_ref().is_some_and(|url| self.rules.removals.covers(url.as_str())) {
                return Ok(Some(Reason::Mirror.because(format!("of {source}"))));
            }
            // The page may be linked to only at the mirror, so the source is told of it. Unless it will not be fetched there.
            let at_source = at_source.filter(|url| self.rules.admit(url, Role::Page, Source::Link, plan.depth).is_ok());
            let Some(at_source) = at_source else { return Ok(None) };
            self.discover(
                catalog,
                Lead { weight: plan.weight, ..Lead::new(&at_source, Role::Page, Source::Link, plan.depth) },
                now,
            )?;
            return Ok(Some(Reason::Mirror.because(format!("of {source}"))));
        }
        if site.counts.judged < PAGES_TO_JUDGE_COPYING
            || (site.counts.copied as f32) < COPIED_SHARE * site.counts.judged as f32
        {
            return Ok(None);
        }
        site.new_today = if site.new_today.0 == now.day() { (now.day(), site.new_today.1 + 1) } else { (now.day(), 1) };
        Ok((site.new_today.1 > DAILY_PAGES_OF_A_COPIER).then(|| Reason::CopyingSite.into()))
    }

    /// Takes from `learn` how many pages each site has, and how many of them copy another site.
    pub fn set_copying(&mut self, catalog: &Catalog, sites: impl Iterator<Item = (SiteId, u64, u64)>) -> Result<()> {
        let copiers: foldhash::HashSet<_> = catalog.copying_sites()?.into_iter().collect();
        for (site, judged, copied) in sites {
            if copied > 0 || copiers.contains(&site) {
                let counts = self.sites.counts(catalog, site)?;
                (counts.judged, counts.copied) = (judged, copied);
            }
        }
        Ok(())
    }
}
