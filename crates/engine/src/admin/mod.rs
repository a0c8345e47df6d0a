//! What the operator sees and does. The console and the admin API both show these answers, and add no logic.

mod analytics;
mod audit;
mod copies;
mod crawl;
mod lab;
mod orders;
mod page;
mod pages;
mod ranking_file;
mod site_rules;
mod sites;
mod toml_changes;

use std::cell::OnceCell;
use std::sync::Arc;

pub use analytics::{Analytics, QueryCount, USUAL_DAYS};
pub use copies::Copies;
pub use crawl::{CrawlState, Crawling, Queue, Series, Step};
pub use lab::{Comparison, Examined, LearntWord, LearntWords, Moved, Preview, RESULTS_SHOWN, Weight, WordState};
pub use orders::{Added, Removed, Submitted};
pub use page::{LinkLine, PageDetail};
pub use pages::{Counts, PageFilter};
pub use ranking_file::{RankingEdit, RankingFile};
use schemars::JsonSchema;
use serde::Serialize;
pub use site_rules::SiteRules;
pub use sites::{Site, SiteDetail, SiteState};
pub use souluo_crawl::{Scope, site_name};
use souluo_model::{PageId, PageUrl, Reason, Status, Timestamp};
use souluo_search::Searcher;
use souluo_store::{Catalog, Page};
pub use souluo_store::{Extent, Fetch, Outcome, Period, Policy, Removal, Source, Traffic, random_token};

pub use crate::read::{Record, record_name};
use crate::{Engine, Library, Result};

/// The length of every list that comes in parts.
pub const PART: u64 = 50;

/// For one request. It has a connection of its own, so that no search waits for it.
pub struct Admin<'a> {
    pub library: &'a Library,
    engine: &'a Engine,
    catalog: Catalog,
    searcher: Arc<Searcher>,
    census: OnceCell<sites::Census>,
}

/// Part of a list.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "ListOf{T}")]
pub struct Listing<T> {
    pub total: u64,
    pub offset: u64,
    pub items: Vec<T>,
}

impl<T> Listing<T> {
    fn cut(all: Vec<T>, offset: u64) -> Self {
        Self {
            total: all.len() as u64,
            offset,
            items: all.into_iter().skip(offset as usize).take(PART as usize).collect(),
        }
    }

    /// Where this part ends.
    pub fn end(&self) -> u64 {
        (self.offset + PART).min(self.total)
    }

    pub fn previous(&self) -> Option<u64> {
        (self.offset > 0).then(|| self.offset.saturating_sub(PART))
    }

    pub fn is_partial(&self) -> bool {
        self.offset > 0 || self.end() < self.total
    }

    fn try_map<U>(self, convert: impl FnMut(T) -> Result<U>) -> Result<Listing<U>> {
        let Self { total, offset, items } = self;
        Ok(Listing { total, offset, items: items.into_iter().map(convert).collect::<Result<_>>()? })
    }
}

/// A page in a list.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PageLine {
    pub url: PageUrl,
    pub title: String,
    pub status: Status,
    pub reason: Option<Reason>,
    /// The particulars of the reason.
    pub detail: String,
    pub last_fetch: Option<Fetch>,
    pub next_visit: Option<Timestamp>,
    /// Links from a seed.
    pub depth: Option<u32>,
}

impl From<Page> for PageLine {
    fn from(page: Page) -> Self {
        Self {
            last_fetch: page.fetches.last(),
            url: page.url,
            title: page.stored.map(|stored| stored.title).unwrap_or_default(),
            status: page.status,
            reason: page.cause.as_ref().map(|cause| cause.reason),
            detail: page.cause.map(|cause| cause.detail).unwrap_or_default(),
            next_visit: page.plan.as_ref().and_then(|plan| plan.next_visit),
            depth: page.plan.map(|plan| plan.depth),
        }
    }
}

impl<'a> Admin<'a> {
    pub(crate) fn new(library: &'a Library, engine: &'a Engine, searcher: Arc<Searcher>) -> Result<Self> {
        Ok(Self { library, engine, catalog: engine.folder.catalog()?, searcher, census: OnceCell::new() })
    }

    /// Whether any process crawls for this folder now. If none does, orders wait for the next.
    pub fn has_crawler(&self) -> bool {
        self.engine.folder.has_crawler()
    }

    fn lines(&self, pages: impl IntoIterator<Item = PageId>) -> Result<Vec<PageLine>> {
        let found = pages.into_iter().filter_map(|page| self.catalog.page(page).transpose());
        found.map(|page| Ok(page?.into())).collect()
    }
}
