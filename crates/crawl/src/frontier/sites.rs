//! What the frontier keeps in memory about each site.

use foldhash::{HashMap, HashSet};
use souluo_model::{PageId, PageUrl, SiteId};
use souluo_store::{Catalog, Mirroring, SiteCounts};

use super::health::Health;
use crate::Result;

/// Beyond this many, sites without work are forgotten; their counts are in the catalog.
const MOST_SITES: usize = 100_000;

#[derive(Default)]
pub struct Site {
    pub counts: SiteCounts,
    pub health: Health,
    /// Whether it mirrors another site, and the origins that mirror it. Suspects included.
    pub mirroring: Option<Mirroring>,
    pub mirrors: Vec<String>,
    /// The day, and the new pages handed out on it.
    pub new_today: (i32, u32),
    pub is_paused: bool,
    /// Leased pages included.
    waiting: u64,
    leased: Vec<PageId>,
    /// Whether it was refused pages for having too many, and so must be woken when one comes back.
    is_held: bool,
    /// In a cluster: whether this worker has leased it, and whether it must yet not fetch from it.
    is_ours: bool,
    is_barred: bool,
}

impl Site {
    fn has_work(&self) -> bool {
        self.waiting > 0 && !self.is_paused
    }
}

#[derive(Default)]
pub struct Sites {
    sites: HashMap<SiteId, Site>,
    changed: HashSet<SiteId>,
    woken: Vec<SiteId>,
    pub waiting: u64,
    pub leased: usize,
    /// Whether other workers have sites too.
    is_shared: bool,
}

impl Sites {
    pub fn load(catalog: &Catalog) -> Result<Self> {
        let mut sites = Self::default();
        // A cluster's workers count a site's pages when they lease it.
        for (site, waiting) in if catalog.is_shared() { Vec::new() } else { catalog.waiting_sites()? } {
            sites.get(catalog, site)?.waiting = waiting;
            sites.waiting += waiting;
            sites.woken.push(site);
        }
        Ok(sites)
    }

    pub fn get(&mut self, catalog: &Catalog, site: SiteId) -> Result<&mut Site> {
        Ok(match self.sites.entry(site) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => new.insert(Site {
                counts: catalog.site_counts(site)?,
                mirroring: catalog.mirroring(site)?,
                mirrors: catalog.mirrors_of(site)?,
                ..Site::default()
            }),
        })
    }

    pub fn counts(&mut self, catalog: &Catalog, site: SiteId) -> Result<&mut SiteCounts> {
        self.changed.insert(site);
        Ok(&mut self.get(catalog, site)?.counts)
    }

    pub fn add_waiting(&mut self, catalog: &Catalog, id: SiteId) -> Result<()> {
        let site = self.get(catalog, id)?;
        site.waiting += 1;
        if site.waiting == site.leased.len() as u64 + 1 {
            self.woken.push(id);
        }
        self.waiting += 1;
        Ok(())
    }

    pub fn remove_waiting(&mut self, url: &PageUrl) {
        self.release(url);
        if let Some(site) = self.sites.get_mut(&url.site()).filter(|site| site.waiting > 0) {
            site.waiting -= 1;
            self.waiting -= 1;
        }
    }

    /// A lease is kept in memory alone: after a crash, the page simply still waits.
    pub fn lease(&mut self, catalog: &Catalog, id: SiteId, wanted: usize, most: usize) -> Result<Vec<PageId>> {
        let site = self.get(catalog, id)?;
        let wanted = wanted.min(most.saturating_sub(site.leased.len()));
        site.is_held = wanted == 0;
        if site.is_held || site.is_paused || site.is_barred || site.waiting <= site.leased.len() as u64 {
            return Ok(Vec::new());
        }
        let mut pages = catalog.waiting(id, wanted + site.leased.len())?;
        pages.retain(|page| !site.leased.contains(page));
        pages.truncate(wanted);
        site.leased.extend(&pages);
        self.leased += pages.len();
        Ok(pages)
    }

    pub fn release(&mut self, url: &PageUrl) {
        let Some(site) = self.sites.get_mut(&url.site()) else { return };
        if let Some(at) = site.leased.iter().position(|&page| page == url.id()) {
            site.leased.swap_remove(at);
            self.leased -= 1;
            self.woken.extend(std::mem::take(&mut site.is_held).then(|| url.site()));
        }
    }

    pub fn is_leased(&self, url: &PageUrl) -> bool {
        self.sites.get(&url.site()).is_some_and(|site| site.leased.contains(&url.id()))
    }

    pub fn resume_all(&mut self) {
        for (&id, site) in &mut self.sites {
            self.woken.extend((std::mem::take(&mut site.is_paused) && site.waiting > 0).then_some(id));
        }
    }

    pub fn take_woken(&mut self) -> Vec<SiteId> {
        std::mem::take(&mut self.woken)
    }

    pub fn has_work(&self, site: SiteId) -> bool {
        self.sites.get(&site).is_some_and(Site::has_work)
    }

    pub fn with_work(&self) -> impl Iterator<Item = SiteId> {
        self.sites.iter().filter(|(_, site)| site.has_work()).map(|(&id, _)| id)
    }

    pub fn has_unsaved(&self) -> bool {
        !self.changed.is_empty()
    }

    pub fn flush(&mut self, catalog: &Catalog) -> Result<()> {
        for id in self.changed.drain() {
            catalog.save_site_counts(id, self.sites[&id].counts)?;
        }
        if self.sites.len() > MOST_SITES {
            self.sites.retain(|_, site| site.waiting > 0 || site.is_ours);
        }
        Ok(())
    }
}

/// For a worker in a cluster.
impl Sites {
    pub fn shared() -> Self {
        Self { is_shared: true, ..Self::default() }
    }

    /// Whether its pages may be changed here.
    pub fn is_ours(&self, site: SiteId) -> bool {
        !self.is_shared || self.sites.get(&site).is_some_and(|site| site.is_ours)
    }

    pub fn take_on(&mut self, catalog: &Catalog, id: SiteId) -> Result<()> {
        let site = self.get(catalog, id)?;
        (site.is_ours, site.is_barred, site.mirroring) = (true, true, catalog.mirroring(id)?);
        self.recount(catalog, id)
    }

    pub fn give_up(&mut self, id: SiteId) {
        let Some(site) = self.sites.get_mut(&id) else { return };
        self.waiting -= std::mem::take(&mut site.waiting);
        self.leased -= std::mem::take(&mut site.leased).len();
        site.is_ours = false;
    }

    pub fn set_barred(&mut self, id: SiteId, is_barred: bool) {
        let Some(site) = self.sites.get_mut(&id) else { return };
        site.is_barred = is_barred;
        self.woken.extend((!is_barred).then_some(id));
    }

    pub fn has_leased(&self, site: SiteId) -> bool {
        self.sites.get(&site).is_some_and(|site| !site.leased.is_empty())
    }

    /// Whether nothing waits on it, or is under way.
    pub fn is_done(&self, site: SiteId) -> bool {
        self.sites.get(&site).is_none_or(|site| site.waiting == 0 && site.leased.is_empty())
    }

    /// After somebody has written alone. All changes here must have been flushed before that.
    pub fn reload(&mut self, catalog: &Catalog) -> Result<()> {
        self.sites.retain(|_, site| site.is_ours);
        self.sites.keys().copied().collect::<Vec<_>>().into_iter().try_for_each(|site| self.recount(catalog, site))
    }

    fn recount(&mut self, catalog: &Catalog, id: SiteId) -> Result<()> {
        let (counts, mut waiting) = (catalog.site_counts(id)?, catalog.count_waiting(id)?);
        let site = self.get(catalog, id)?;
        // A page that was removed while it is being fetched counts until it comes back.
        for &page in &site.leased {
            waiting += u64::from(catalog.page(page)?.and_then(|page| page.plan?.priority).is_none());
        }
        site.counts = counts;
        let earlier = std::mem::replace(&mut site.waiting, waiting);
        self.waiting = self.waiting - earlier + waiting;
        self.woken.extend((waiting > 0).then_some(id));
        Ok(())
    }

    pub fn set_mirrorings(&mut self, mirrorings: Vec<Mirroring>) {
        self.sites.values_mut().for_each(|site| (site.mirroring, site.mirrors) = (None, Vec::new()));
        for mirroring in mirrorings {
            if let Some(source) = self.sites.get_mut(&SiteId::of(&mirroring.source)) {
                source.mirrors.push(mirroring.origin.clone());
            }
            if let Some(site) = self.sites.get_mut(&SiteId::of(&mirroring.origin)) {
                site.mirroring = Some(mirroring);
            }
        }
    }
}
