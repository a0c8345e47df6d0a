//! What the operator can order about sites and pages. The writer does it alike, whether it is crawling or not.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use souluo_crawl::{Frontier, Removals, SiteSettings};
use souluo_model::{PageUrl, Reason, SiteId, Status, Timestamp};
use souluo_store::{Extent, Removal};

use crate::write::Writer;
use crate::{Control, Result};

const MOST_TARGETS_NAMED: usize = 10;

/// Sites go by their names, as [`souluo_crawl::site_name`] gives them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Change {
    Add {
        seeds: Vec<PageUrl>,
        options: Box<SiteSettings>,
    },
    /// Makes a site that a visitor proposed a seed.
    Approve(PageUrl),
    Pause {
        sites: Vec<String>,
        is_paused: bool,
    },
    Recrawl(Vec<String>),
    SetOptions {
        site: String,
        options: Box<SiteSettings>,
    },
    Fetch(PageUrl),
    Remove(Vec<Removal>),
    Restore(Removal),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Changed {
    /// Why nothing was done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub(crate) refusal: Option<String>,
    /// Why the page is not fetched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub(crate) left_out: Option<Reason>,
    /// Searchable pages that were removed.
    pub removed: u64,
    /// Pages that copy one of those, and stay.
    pub copies_left: u64,
    /// The pages that removed URLs redirect to. They stay.
    #[serde(default)]
    pub targets_left: Vec<String>,
    /// Origins that the operator wants asked at once, however they fared before.
    #[serde(skip)]
    pub(crate) urged: HashSet<SiteId>,
    /// Whether a `learn` must follow: the words of removed pages live on in anchors and suggestions.
    #[serde(skip)]
    pub(crate) needs_learning: bool,
}

impl Change {
    pub(crate) fn apply(&self, writer: &mut Writer, frontier: &mut Frontier) -> Result<Changed> {
        let (catalog, now, mut changed) = (&writer.catalog, Timestamp::now(), Changed::default());
        match self {
            Self::Add { seeds, options } => {
                frontier.add_seeds(catalog, seeds, options, false, now)?;
                changed.urged.extend(seeds.iter().map(PageUrl::site));
            }
            Self::Approve(url) => frontier.add_submitted_site(catalog, url, now)?,
            Self::Pause { sites, is_paused } => frontier.pause(catalog, sites, *is_paused)?,
            Self::Recrawl(sites) => changed.urged = frontier.recrawl(catalog, sites, now)?,
            Self::SetOptions { site, options } => {
                let has_seed = frontier.set_options(catalog, site, options)?;
                changed.refusal = (!has_seed).then(|| format!("{site} has no seed of its own: add it first"));
                changed.needs_learning = writer.has_unlearnt_publication()?;
            }
            Self::Fetch(url) => {
                changed.left_out = frontier.hurry(catalog, url, now)?.err().map(|cause| cause.reason);
                changed.urged.insert(url.site());
            }
            Self::Remove(removals) => changed = remove(removals, writer, frontier, now)?,
            Self::Restore(removal) => {
                let was_removed = frontier.lift_removals(catalog, std::slice::from_ref(removal))?;
                changed.refusal = (!was_removed).then(|| format!("no such removal of {} is in force", removal.target));
            }
        }
        if writer.catalog.is_shared() {
            changed.urged.iter().try_for_each(|&site| Frontier::urge(&writer.catalog, site))?;
        }
        frontier.flush(&writer.catalog)?;
        Ok(changed)
    }
}

fn remove(removals: &[Removal], writer: &mut Writer, frontier: &mut Frontier, now: Timestamp) -> Result<Changed> {
    frontier.add_removals(&writer.catalog, removals, now)?;
    let (covered, mut changed, mut originals) = (Removals::of(removals), Changed::default(), HashSet::default());
    let (pages, standings) = (writer.catalog.pages_where(|url| covered.covers(url))?, writer.catalog.standings()?);
    for &id in &pages {
        let Some(mut page) = writer.catalog.page(id)? else { continue };
        if page.status.is_searchable() {
            changed.removed += 1;
            originals.insert(page.target.filter(|_| page.status == Status::Duplicate).unwrap_or(id));
        }
        let target =
            page.target.filter(|_| page.status == Status::Redirect && changed.targets_left.len() < MOST_TARGETS_NAMED);
        if let Some(target) = target.map(|target| writer.catalog.page(target)).transpose()?.flatten() {
            changed.targets_left.extend(
                (!covered.covers(target.url.as_str()) && target.stored.is_some()).then(|| target.url.to_string()),
            );
        }
        // An earlier removal may have been cut off before its `learn`.
        changed.needs_learning |= page.cause.as_ref().is_some_and(|cause| cause.reason == Reason::Removed);
        if page.stored.is_some() {
            writer.forget(&mut page)?;
            changed.needs_learning = true;
        }
        frontier.drop_page(&mut page);
        writer.catalog.save_page(&page)?;
    }
    let pages: HashSet<_> = pages.into_iter().collect();
    let copies =
        standings.iter().filter(|standing| originals.contains(&standing.original) && !pages.contains(&standing.page));
    changed.copies_left = copies.count() as u64;
    frontier.flush(&writer.catalog)?;
    writer.drop_words_of_removed(&Control::default())?;
    for site in removals.iter().filter(|removal| removal.extent == Extent::Site) {
        writer.folder.activity()?.revoke_push_tokens(&site.target)?;
    }
    writer.publish().map(|()| changed)
}
