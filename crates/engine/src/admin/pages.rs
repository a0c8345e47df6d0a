//! Counts and lists pages by site, status and reason.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use souluo_model::{Reason, SiteId, Status};
use souluo_search::{Clearance, MAX_OFFSET, Request};
use souluo_store::Group;

use super::sites::Census;
use super::{Admin, Listing, PART, PageLine};
use crate::Result;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Counts {
    /// Searchable: `indexed` or `duplicate`.
    pub pages: u64,
    /// New pages, and those that are due again.
    pub waiting: u64,
    /// `failed` or `gone`.
    pub failed: u64,
    pub by_status: BTreeMap<Status, u64>,
    /// Why the URLs that are not searchable are not.
    pub left_out: BTreeMap<Reason, u64>,
}

impl Counts {
    /// The commonest first.
    pub fn reasons(&self) -> Vec<(Reason, u64)> {
        let mut reasons: Vec<_> = self.left_out.clone().into_iter().collect();
        reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        reasons
    }
}

#[derive(Debug, Clone, Default)]
pub struct PageFilter {
    pub site: Option<String>,
    pub status: Option<Status>,
    pub reason: Option<Reason>,
    /// With words, the list is that of a search, and `status` and `reason` do not apply.
    pub words: String,
    pub offset: u64,
}

impl Census {
    /// An unknown URL is a guess at a sitemap that was wrong.
    fn groups_of<'a>(&'a self, sites: Option<&'a [SiteId]>) -> impl Iterator<Item = &'a Group> {
        let is_on_site =
            move |group: &Group| sites.is_none_or(|sites| group.site.is_some_and(|site| sites.contains(&site)));
        self.groups.iter().filter(move |group| group.status != Status::Unknown && is_on_site(group))
    }

    /// `None` stands for all sites.
    pub fn counts(&self, sites: Option<&[SiteId]>) -> Counts {
        let waiting = match sites {
            Some(sites) => sites.iter().filter_map(|site| self.waiting.get(site)).sum(),
            None => self.waiting.values().sum(),
        };
        let mut counts = Counts { waiting, ..Counts::default() };
        for &Group { status, reason, pages, .. } in self.groups_of(sites) {
            *counts.by_status.entry(status).or_default() += pages;
            counts.failed += if matches!(status, Status::Failed | Status::Gone) { pages } else { 0 };
            match reason {
                _ if status.is_searchable() => counts.pages += pages,
                Some(reason) => *counts.left_out.entry(reason).or_default() += pages,
                None => {}
            }
        }
        counts
    }
}

impl Admin<'_> {
    /// Pages that were never tried are not listed here, but in the queue.
    pub fn pages(&self, filter: &PageFilter) -> Result<Listing<PageLine>> {
        if !filter.words.trim().is_empty() {
            return self.pages_with_words(filter);
        }
        let census = self.census()?;
        let sites = census.ids_of(filter.site.as_deref())?;
        let is_wanted = |group: &&Group| {
            filter.status.is_none_or(|status| status == group.status)
                && filter.reason.is_none_or(|reason| Some(reason) == group.reason && reason.status() == group.status)
        };
        let (mut total, mut pages) = (0, Vec::new());
        for &group in census.groups_of(sites.as_deref()).filter(is_wanted) {
            let (skipped, room) = (filter.offset.saturating_sub(total), PART - pages.len() as u64);
            if skipped < group.pages && room > 0 {
                pages.extend(self.catalog.pages_of(group, skipped, room)?);
            }
            total += group.pages;
        }
        Ok(Listing { total, offset: filter.offset, items: self.lines(pages)? })
    }

    fn pages_with_words(&self, PageFilter { site, words, offset, .. }: &PageFilter) -> Result<Listing<PageLine>> {
        let site = site.as_deref().map(super::sites::name_of).transpose()?.filter(|site| site != "file:");
        let query = site.map_or_else(|| words.clone(), |site| format!("{words} site:{site}"));
        let results = self.searcher.search(&Request {
            limit: PART as usize,
            offset: *offset as usize,
            collapse: false,
            clearance: Clearance::Token,
            ..Request::new(query)
        })?;
        let items = self.lines(results.hits.iter().map(|hit| hit.page))?;
        Ok(Listing { total: results.total.min(MAX_OFFSET as u64 + PART), offset: *offset, items })
    }
}
