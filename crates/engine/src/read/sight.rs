//! What a searcher may learn of the collection as a whole, and what the operator is told about withheld sites.

use std::collections::BTreeMap;
use std::time::Duration;

use souluo_index::Condition;
use souluo_model::without_www;
use souluo_search::Clearance;

use super::Library;
use crate::Result;

/// A crawl commits more often than this.
const STILL_GROWING: Duration = Duration::from_secs(10);

impl Library {
    pub fn pages_in_sight(&self, clearance: Clearance) -> Result<u64> {
        let searcher = self.searcher();
        Ok(searcher.snapshot().statistics().living_pages.saturating_sub(searcher.sight(clearance)?.hidden_pages))
    }

    pub fn hides_pages(&self, clearance: Clearance) -> Result<bool> {
        Ok(self.searcher().sight(clearance)?.hidden_pages > 0)
    }

    /// Whether the index has just gained pages: a crawl or an import is then under way.
    pub fn is_growing(&self) -> bool {
        self.current().grew.is_some_and(|grew| grew.elapsed() < STILL_GROWING)
    }

    /// Whether the host, with or without `www.`, is indexed and not withheld from this searcher.
    pub fn has_site(&self, host: &str, clearance: Clearance) -> Result<bool> {
        let (searcher, name) = (self.searcher(), without_www(host));
        let is_indexed = searcher.snapshot().has_host(name)? || searcher.snapshot().has_host(&format!("www.{name}"))?;
        Ok(is_indexed && !searcher.sight(clearance)?.withheld.contains_key(name))
    }

    /// Whether exactly this host has served internal pages, published or not.
    pub fn is_internal_host(&self, host: &str) -> Result<bool> {
        Ok(self.searcher().snapshot().count(Condition::Internal(Some(host.to_owned())))? > 0)
    }

    /// How many pages of each site visitors from outside the network do not see. Local files are the site `file:`.
    pub fn withheld_sites(&self) -> Result<BTreeMap<String, u64>> {
        Ok(self.searcher().sight(Clearance::Outside)?.withheld.clone())
    }
}
