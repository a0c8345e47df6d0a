//! What to fetch next. The frontier lives in the catalog; memory holds only a bounded cache and a few counts per site.
//!
//! It has no clock and no network: each call is given the time, so a test can run months of visits in seconds.

mod discover;
mod explore;
mod failure;
mod health;
mod known;
mod listings;
mod mirrors;
mod observe;
mod operate;
mod order;
mod redirects;
mod review;
mod revisit;
mod seeds;
mod share;
mod sites;
mod summary;
mod traps;

use std::sync::Arc;

pub use mirrors::is_mirror;
pub use observe::{Findings, Observation, Verdict};
pub use redirects::chain as redirect_chain;
use souluo_model::{Cause, PageId, PageUrl, Reason, SiteId, Standings, Timestamp};
use souluo_store::{Catalog, News, Page, Role};
pub use summary::{LeftOut, Summary};

use crate::{CrawlSettings, Removals, Result, Rules, SeedRecord, site_name};

/// Pages that are read from the catalog at one time.
const BATCH: usize = 5000;

/// A page handed out for fetching.
#[derive(Debug, Clone)]
pub struct Request {
    pub url: PageUrl,
    pub role: Role,
    /// Lower goes first, across all hosts.
    pub rank: i64,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
    /// Of the stored version. A body with the same digest needs no reading.
    pub digest: Option<u64>,
    pub is_retry: bool,
    /// Whether the stored version needed a browser.
    pub was_rendered: bool,
    /// Of the link that led here, if this may be an attachment.
    pub link_text: String,
    /// Set if the page turns out not to be wanted after all. It is not fetched, but fails with this cause.
    pub refusal: Option<Cause>,
}

impl Request {
    pub fn is_conditional(&self) -> bool {
        self.etag.is_some() || self.last_modified.is_some()
    }
}

pub struct Frontier {
    settings: CrawlSettings,
    seeds: Vec<(PageUrl, SeedRecord)>,
    rules: Arc<Rules>,
    schedule: revisit::Schedule,
    standings: Arc<Standings>,
    sites: sites::Sites,
    known: known::Known,
    traps: traps::Traps,
    explorer: explore::Explorer,
    summary: Summary,
    /// Counts the pages queued so far, which orders those of equal urgency.
    arrivals: u64,
    /// The last of the short retries that a crawl waits for.
    last_retry: Timestamp,
    /// The pages that wait for such a retry: their failure, and whether they were kept.
    retried: foldhash::HashMap<PageId, (Cause, bool)>,
    /// Pages last seen before this are read again even if they are unchanged, since new options may see more in them.
    refreshed: Option<Timestamp>,
    /// Patterns without a `*` that no URL has matched since the rules changed.
    unmatched: Vec<(String, crate::patterns::Patterns)>,
    /// By [`site_name`].
    paused: foldhash::HashSet<String>,
    /// Seeds, each with a removed site that it redirects to and that is to come back. A worker cannot do that by itself.
    returning: Vec<(PageUrl, PageUrl)>,
    /// What other processes had done when this was last read.
    news: News,
}

impl Frontier {
    pub fn open(catalog: &Catalog, settings: &CrawlSettings) -> Result<Self> {
        let seeds = SeedRecord::all(catalog)?;
        let mut frontier = Self {
            rules: Arc::new(Rules::new(&seeds, settings)?.without(Removals::load(catalog)?)),
            seeds,
            schedule: revisit::Schedule::new(&settings.revisit)?,
            standings: Arc::new(catalog.standings()?),
            settings: settings.clone(),
            sites: sites::Sites::load(catalog)?,
            known: known::Known::default(),
            traps: traps::Traps::default(),
            explorer: explore::Explorer::default(),
            summary: Summary::default(),
            arrivals: catalog.arrivals()?,
            last_retry: Timestamp(0),
            retried: foldhash::HashMap::default(),
            refreshed: catalog.refreshed()?,
            unmatched: Vec::new(),
            paused: foldhash::HashSet::default(),
            returning: Vec::new(),
            news: catalog.news()?,
        };
        frontier.follow_pauses(catalog).map(|()| frontier)
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Hands out up to `wanted` of the site's waiting pages. Each must come back through [`Self::observe`].
    pub fn lease(&mut self, catalog: &Catalog, site: SiteId, wanted: usize, now: Timestamp) -> Result<Vec<Request>> {
        let most = self.most_leases(catalog, site)?;
        let mut requests = Vec::new();
        for id in self.sites.lease(catalog, site, wanted, most)? {
            let Some((page, plan)) = catalog.page(id)?.and_then(|mut page| page.plan.take().map(|plan| (page, plan)))
            else {
                continue;
            };
            // A link to what is taken for a listing must still be noted, in case it turns out to be a page.
            if matches!(plan.role, Role::Sitemap | Role::Feed) {
                self.known.forget(id);
            } else {
                self.known.settle(id, plan.depth);
            }
            self.match_patterns(&page.url);
            let (as_copy, link_text) = (self.refuse_as_copy(catalog, &page, &plan, now)?, page.link_text().to_owned());
            let was_rendered =
                page.status.is_searchable() && page.stored.as_ref().is_some_and(|stored| stored.is_rendered);
            let rule = self.rules.rule(&page.url);
            let rereads = plan.history.confirmed < self.refreshed && (rule.renders() || rule.explores_forms());
            let stored = page.stored.filter(|stored| {
                plan.history.confirmed.is_some() && !rereads && stored.is_private == self.rules.is_private(&page.url)
            });
            let (etag, last_modified, digest) =
                stored.map_or((None, None, None), |stored| (stored.etag, stored.last_modified, Some(stored.digest)));
            let is_trapped = plan.history.confirmed.is_none() && self.traps.catches(&page.url, plan.barren);
            let admission = self.rules.admit(&page.url, plan.role, plan.source, plan.depth);
            requests.push(Request {
                rank: order::rank(
                    &self.settings,
                    &page.url,
                    plan.priority.unwrap_or(0),
                    self.sites.get(catalog, site)?.counts,
                ),
                refusal: admission.err().or_else(|| is_trapped.then(|| Reason::Trap.into())).or(as_copy),
                link_text,
                was_rendered,
                url: page.url,
                role: plan.role,
                etag,
                last_modified,
                digest,
                is_retry: plan.failures > 0,
            });
        }
        Ok(requests)
    }

    /// Takes back a page that was handed out but not tried.
    pub fn take_back(&mut self, url: &PageUrl) {
        self.sites.release(url);
    }

    /// Queues the pages whose next visit has come.
    pub fn queue_due(&mut self, catalog: &Catalog, now: Timestamp) -> Result<()> {
        self.traps.expire(now);
        // A worker is called to each site instead.
        if catalog.is_shared() { Ok(()) } else { self.queue_all(catalog, || catalog.due(now, BATCH)) }
    }

    fn queue_all(&mut self, catalog: &Catalog, next_batch: impl Fn() -> souluo_store::Result<Vec<Page>>) -> Result<()> {
        loop {
            let due = next_batch()?;
            let is_last = due.len() < BATCH;
            for mut page in due {
                self.enqueue(catalog, &mut page)?;
                catalog.save_page(&page)?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    /// Makes the page wait, or moves it to its new place if it does already. The caller saves it.
    fn enqueue(&mut self, catalog: &Catalog, page: &mut Page) -> Result<()> {
        let Some(plan) = &mut page.plan else { return Ok(()) };
        let arrival = plan.priority.map_or(self.arrivals, order::arrival);
        if plan.priority.is_none() {
            self.arrivals += 1;
            self.sites.add_waiting(catalog, page.url.site())?;
            if self.is_paused(&page.url) {
                self.sites.get(catalog, page.url.site())?.is_paused = true;
            }
        }
        let authority = self.standings.get(page.url.id()).map_or(0.0, |standing| standing.authority);
        plan.priority = Some(order::priority(self.settings.strategy, &page.url, plan, authority, arrival));
        Ok(())
    }

    /// Takes new link ranks, and brings forward the visits of the pages that turn out to matter.
    pub fn set_standings(&mut self, catalog: &Catalog, standings: Arc<Standings>) -> Result<()> {
        let earlier = std::mem::replace(&mut self.standings, Arc::clone(&standings));
        let has_risen =
            |page: PageId, authority: f32| earlier.get(page).is_none_or(|earlier| authority > 1.5 * earlier.authority);
        let important = standings.iter().filter(|standing| standing.authority >= revisit::IMPORTANT);
        important
            .filter(|standing| has_risen(standing.page, standing.authority))
            .try_for_each(|standing| self.replan(catalog, standing.page, |_| {}))
    }

    /// Notes that visitors saw the page among the top results `times` times.
    pub fn add_shown(&mut self, catalog: &Catalog, page: PageId, times: u32, now: Timestamp) -> Result<()> {
        self.replan(catalog, page, |plan| revisit::add_shown(plan, times, now))
    }

    /// Changes what is known of a page, and visits it sooner if that calls for it.
    fn replan(&mut self, catalog: &Catalog, id: PageId, change: impl FnOnce(&mut souluo_store::Plan)) -> Result<()> {
        let Some(mut page) = catalog.page(id)? else { return Ok(()) };
        let Some(plan) = &mut page.plan else { return Ok(()) };
        change(plan);
        if let Some(confirmed) = plan.history.confirmed.filter(|_| page.status.is_searchable() && plan.failures == 0) {
            let (time, policy) = self.schedule.next_visit(&page.url, plan, self.standings.get(id), confirmed);
            if plan.next_visit.is_some_and(|planned| time < planned) {
                (plan.next_visit, plan.policy) = (Some(time), policy);
            }
        }
        Ok(catalog.save_page(&page)?)
    }

    /// Writes what is kept in memory. Call it before each commit.
    pub fn flush(&mut self, catalog: &Catalog) -> Result<()> {
        if catalog.has_uncommitted() || self.sites.has_unsaved() {
            catalog.set_arrivals(self.arrivals)?;
            self.sites.flush(catalog)?;
            self.explorer.flush(catalog)?;
        }
        Ok(())
    }

    /// The sites that have got waiting pages since the last call.
    pub fn take_woken_sites(&mut self) -> Vec<SiteId> {
        self.sites.take_woken()
    }

    /// The sites with pages that wait or are being fetched.
    pub fn waiting_sites(&self) -> impl Iterator<Item = SiteId> {
        self.sites.with_work()
    }

    pub fn has_work(&self, site: SiteId) -> bool {
        self.sites.has_work(site)
    }

    /// How many pages wait or are being fetched.
    pub fn waiting(&self) -> u64 {
        self.sites.waiting
    }

    pub fn leased(&self) -> usize {
        self.sites.leased
    }

    pub fn is_paused(&self, url: &PageUrl) -> bool {
        !self.paused.is_empty() && self.paused.contains(site_name(url.as_str()))
    }

    /// Whether a page that just failed is about to be tried again.
    pub fn awaits_retry(&self, now: Timestamp) -> bool {
        self.last_retry > now
    }
}
