//! Runs a frontier against a function that stands for the web.

use souluo_crawl::{CrawlSettings, Findings, Frontier, Observation, Request, SiteSettings, Verdict};
use souluo_extract::Gist;
use souluo_model::{Link, PageKind, PageUrl, Status, Timestamp};
use souluo_store::{Catalog, Stored};

pub const START: Timestamp = Timestamp(1_700_000_000_000);

pub struct Driver {
    pub catalog: Catalog,
    pub frontier: Frontier,
    leased: Vec<Request>,
}

pub fn url(text: &str) -> PageUrl {
    PageUrl::parse(&format!("http://{text}")).unwrap()
}

/// A page whose content differs with `version`, and from every other page's.
pub fn content(page: &PageUrl, kind: PageKind, version: u64, links: impl IntoIterator<Item = PageUrl>) -> Observation {
    let gist = Gist { content: page.id().0 ^ version, outline: page.id().0 };
    let links = links.into_iter().map(Link::bare).collect();
    Observation::Content(Findings {
        is_internal: false,
        links,
        canonical: None,
        feeds: Vec::new(),
        forms: Vec::new(),
        kind,
        gist,
        text_bytes: 1000,
        text: String::new(),
    })
}

impl Driver {
    pub fn new(seeds: &[PageUrl], settings: &CrawlSettings) -> Self {
        let catalog = Catalog::in_memory().unwrap();
        let mut frontier = Frontier::open(&catalog, settings).unwrap();
        frontier.add_seeds(&catalog, seeds, &SiteSettings::default(), false, START).unwrap();
        Self { catalog, frontier, leased: Vec::new() }
    }

    /// Visits the most urgent page of all sites, as one connection would. `None` if none is due.
    pub fn visit_next(&mut self, now: Timestamp, web: impl FnOnce(&PageUrl) -> Observation) -> Option<PageUrl> {
        self.frontier.queue_due(&self.catalog, now).unwrap();
        for site in self.frontier.waiting_sites().collect::<Vec<_>>() {
            self.leased.extend(self.frontier.lease(&self.catalog, site, 1, now).unwrap());
        }
        self.leased.sort_by_key(|request| std::cmp::Reverse(request.rank));
        let request = self.leased.pop()?;
        self.leased.drain(..).for_each(|other| self.frontier.take_back(&other.url));
        let mut page = self.catalog.page(request.url.id()).unwrap().unwrap();
        if self.frontier.observe(&self.catalog, &mut page, web(&request.url), now).unwrap() == Verdict::Store {
            (page.status, page.cause, page.stored) = (Status::Indexed, None, Some(Stored::default()));
        }
        self.catalog.save_page(&page).unwrap();
        Some(request.url)
    }
}
