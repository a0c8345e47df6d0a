//! The hosts that seeds redirect to. A crawl finds them one by one, so each is added here without making all rules anew.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use foldhash::HashMap;
use souluo_model::PageUrl;

use crate::rules::{options_key, registered_domain};
use crate::{Rule, Scope};

/// A host with seeds of its own.
#[derive(Debug)]
pub struct Entrance {
    pub seeds: Vec<PageUrl>,
    /// What holds where they redirect to.
    pub rule: Arc<Rule>,
    pub scope: Scope,
}

/// Hosts go by their [`options_key`].
#[derive(Debug, Default)]
pub struct Moves {
    pub entrances: HashMap<String, Entrance>,
    found: RwLock<Found>,
}

#[derive(Debug, Default)]
struct Found {
    /// The entrance that leads to each host, and to each domain that came into scope with one.
    hosts: HashMap<String, String>,
    domains: HashMap<String, String>,
    targets: HashMap<String, Vec<PageUrl>>,
}

impl Moves {
    fn found(&self) -> RwLockReadGuard<'_, Found> {
        self.found.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, origin: &str, target: &PageUrl) {
        let mut found = self.found.write().unwrap_or_else(PoisonError::into_inner);
        found.targets.entry(origin.to_owned()).or_default().push(target.clone());
        if self.entrances.contains_key(options_key(target)) {
            return;
        }
        found.hosts.insert(options_key(target).to_owned(), origin.to_owned());
        if self.entrances.get(origin).is_some_and(|entrance| entrance.scope == Scope::Domain) {
            found.domains.insert(registered_domain(target).to_owned(), origin.to_owned());
        }
    }

    /// The host whose seed redirects to `url`'s, unless that has seeds of its own.
    pub fn origin_of(&self, url: &PageUrl) -> Option<String> {
        self.found().hosts.get(options_key(url)).cloned()
    }

    pub fn targets_of(&self, origin: &str) -> Vec<PageUrl> {
        self.found().targets.get(origin).cloned().unwrap_or_default()
    }

    pub fn rule_of_host(&self, url: &PageUrl) -> Option<&Arc<Rule>> {
        Some(&self.entrances.get(self.found().hosts.get(options_key(url))?)?.rule)
    }

    pub fn rule_of_domain(&self, domain: &str) -> Option<&Arc<Rule>> {
        Some(&self.entrances.get(self.found().domains.get(domain)?)?.rule)
    }
}
