//! What one run of the crawler did, and what it left out.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use souluo_model::{Cause, PageUrl, Reason};

/// Hosts outside the scope that are counted. A site's partners are among the first that it links to.
const MOST_HOSTS: usize = 10_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub new: u64,
    pub changed: u64,
    pub unchanged: u64,
    pub redirects: u64,
    pub left_out: BTreeMap<Reason, LeftOut>,
    /// Stored pages that could not be fetched this time, and stay searchable.
    pub kept: BTreeMap<Reason, LeftOut>,
    /// Per host outside the scope: the links to it, and whether it shares a seed's domain.
    outside: HashMap<String, (u64, bool)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LeftOut {
    pub pages: u64,
    pub example: String,
    /// The particulars of the example.
    pub detail: String,
}

impl Summary {
    pub(super) fn count(&mut self, url: &PageUrl, cause: &Cause, is_kept: bool) {
        let list = if is_kept { &mut self.kept } else { &mut self.left_out };
        let first = || LeftOut { pages: 0, example: url.to_string(), detail: cause.detail.clone() };
        list.entry(cause.reason).or_insert_with(first).pages += 1;
    }

    /// Takes back the count of a page that is being tried again.
    pub(super) fn uncount(&mut self, cause: &Cause, is_kept: bool) {
        let list = if is_kept { &mut self.kept } else { &mut self.left_out };
        match list.get_mut(&cause.reason) {
            Some(entry) if entry.pages > 1 => entry.pages -= 1,
            _ => drop(list.remove(&cause.reason)),
        }
    }

    pub(super) fn count_outside_link(&mut self, host: &str, shares_domain: impl FnOnce() -> bool) {
        if let Some((links, _)) = self.outside.get_mut(host) {
            *links += 1;
        } else if self.outside.len() < MOST_HOSTS && !host.is_empty() {
            self.outside.insert(host.to_owned(), (1, shares_domain()));
        }
    }

    /// The hosts outside the scope that are linked to most: name, links, and whether `--scope domain` would add it.
    pub fn most_linked_outside(&self, count: usize) -> Vec<(&str, u64, bool)> {
        let mut hosts: Vec<_> =
            self.outside.iter().map(|(host, &(links, shares))| (host.as_str(), links, shares)).collect();
        hosts.sort_by_key(|&(host, links, _)| (std::cmp::Reverse(links), host));
        hosts.truncate(count);
        hosts
    }
}
