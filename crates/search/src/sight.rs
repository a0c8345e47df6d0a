//! What a searcher may see: private pages need a token, and internal ones a place inside the network, until published.

use std::collections::BTreeMap;
use std::sync::Arc;

use souluo_index::{Condition, Key, Order, Retrieval, Snapshot};
use souluo_model::{Publication, without_www};

use crate::Result;

/// The folder that every local file is below, and the name of their site.
const ALL_FILES: &str = "file:/";
const FILES_SITE: &str = "file:";

/// Each sees all that the one before it does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Clearance {
    /// Sees public pages, and the internal ones that are published.
    Outside,
    /// Sees every internal page.
    Inside,
    /// Has a token, and so also sees the pages that were fetched with credentials.
    Token,
}

impl Clearance {
    /// The least with which such a page is seen.
    pub fn needed(is_private: bool, is_withheld: bool) -> Self {
        match (is_private, is_withheld) {
            (true, _) => Self::Token,
            (_, true) => Self::Inside,
            _ => Self::Outside,
        }
    }
}

/// What the operator has published.
#[derive(Debug, Clone, Default)]
pub struct Publishing {
    pub publication: Arc<Publication>,
    /// Until `learn` has followed it, the anchors of any page may hold the words of a withheld one.
    pub is_learnt: bool,
}

/// One snapshot, as it is for one clearance.
#[derive(Default)]
pub struct Sight {
    /// What the pages in sight meet. `None` if all are.
    pub(crate) condition: Option<Condition>,
    pub hidden_pages: u64,
    /// How many pages are withheld, by the name of their site.
    pub withheld: BTreeMap<String, u64>,
    pub(crate) hides_anchors: bool,
    /// Only for those outside.
    publication: Option<Arc<Publication>>,
}

impl Sight {
    pub(crate) fn new(clearance: Clearance, publishing: &Publishing, snapshot: &Snapshot) -> Result<Self> {
        let (mut sight, mut hidden) = (Self::default(), Vec::new());
        if clearance == Clearance::Outside {
            hidden = sight.withhold(&publishing.publication, snapshot)?;
            sight.hides_anchors = !hidden.is_empty() && !publishing.is_learnt;
            sight.publication = Some(Arc::clone(&publishing.publication));
        }
        if clearance < Clearance::Token && snapshot.may_have_private_pages() {
            hidden.push(Condition::Private);
        }
        if !hidden.is_empty() {
            sight.hidden_pages = snapshot.count(Condition::Any(hidden.clone()))?;
            sight.condition = Some(Condition::Not(Box::new(Condition::Any(hidden))));
        }
        Ok(sight)
    }

    /// Names the withheld sites one by one, so that the published ones cost a query nothing.
    fn withhold(&mut self, publication: &Publication, snapshot: &Snapshot) -> Result<Vec<Condition>> {
        let internal = Retrieval {
            probes: Vec::new(),
            needs: 0,
            condition: Some(Condition::Internal(None)),
            order: Order::Score,
            authority_weight: 0.0,
            limit: 1,
            anchor_limit: 0,
            favourites: Vec::new(),
            tallies: true,
        };
        let mut hidden = Vec::new();
        for (host, pages) in snapshot.retrieve(&internal)?.tallies.hosts {
            if !host.is_empty() && !publication.covers_site(without_www(host)) {
                *self.withheld.entry(without_www(host).to_owned()).or_default() += u64::from(pages);
                hidden.push(Condition::Internal(Some(host.to_owned())));
            }
        }
        let files = withheld_files(publication);
        let pages = snapshot.count(files.clone())?;
        if pages > 0 {
            self.withheld.insert(FILES_SITE.to_owned(), pages);
            hidden.push(files);
        }
        Ok(hidden)
    }

    /// Makes a withheld page one without copies, or `copies:` would confirm its URL and tell what it says.
    pub(crate) fn veil(&self, condition: &mut Condition, snapshot: &Snapshot) -> Result<()> {
        match condition {
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter_mut().try_for_each(|part| self.veil(part, snapshot))?
            }
            Condition::Not(part) => self.veil(part, snapshot)?,
            Condition::CopyOf(page) => {
                let record = snapshot.find(Key::Page(*page))?.map(|page| snapshot.record(page)).transpose()?;
                if record.is_some_and(|record| self.withholds(record.is_internal, record.url())) {
                    *condition = Condition::Any(Vec::new());
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// It needs no list of sites, so it also holds for a page that a shared index has gained a moment ago.
    pub(crate) fn withholds(&self, is_internal: bool, url: &str) -> bool {
        is_internal && self.publication.as_ref().is_some_and(|publication| !publication.covers(url))
    }
}

fn withheld_files(publication: &Publication) -> Condition {
    let named = publication.folders.iter().map(|(folder, &is_published)| (folder.as_str(), is_published));
    let folders = named.chain([(ALL_FILES, publication.by_default)]);
    let below = |folder: &str| Condition::Internal(Some(folder.to_owned()));
    let without_published = |(folder, _): (&str, bool)| {
        let published = folders.clone().filter(|&(inner, is_published)| is_published && inner.starts_with(folder));
        let others = published.map(|(inner, _)| Condition::Not(Box::new(below(inner))));
        Condition::All([below(folder)].into_iter().chain(others).collect())
    };
    Condition::Any(folders.clone().filter(|(_, is_published)| !is_published).map(without_published).collect())
}
