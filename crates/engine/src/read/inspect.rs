//! All that is known about one URL.

use std::net::IpAddr;

use serde::Serialize;
use souluo_extract::{Document, Outline};
use souluo_model::{Anchor, Format, Language, PageId, PageKind, PageUrl, Published, Reason, Status, Timestamp};
use souluo_store::{Catalog, Fetch, Policy, Source};

use super::Library;
use super::terms::{self, Term};
use crate::Result;

const COPIES_LISTED: usize = 100;

/// As JSON, the output of `souluo inspect --json`.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Inspection {
    pub url: PageUrl,
    pub id: String,
    pub status: Status,
    /// Why the page is left out, or why its last visit failed.
    pub reason: Option<String>,
    pub reason_code: Option<Reason>,
    pub title: Option<String>,
    pub published: Option<Published>,
    #[serde(rename = "type")]
    pub format: Option<Format>,
    pub language: Option<Language>,
    pub category: Option<String>,
    pub kind: Option<PageKind>,
    pub found_by: Option<Source>,
    pub depth: Option<u32>,
    pub first_seen: Option<Timestamp>,
    /// When the stored version was fetched.
    pub fetched: Option<Timestamp>,
    /// When the page was last seen to be the same or new.
    pub confirmed: Option<Timestamp>,
    pub next_visit: Option<Timestamp>,
    pub next_visit_policy: Option<Policy>,
    /// The last few requests, the newest first.
    pub fetches: Vec<Fetch>,
    pub ip: Option<IpAddr>,
    pub content_type: Option<String>,
    pub size: Option<u64>,
    pub last_modified: Option<Timestamp>,
    pub private: bool,
    /// Whether it is kept from visitors outside the network: it is internal, and its site is not published.
    pub withheld: bool,
    pub redirects_to: Option<PageUrl>,
    pub duplicate_of: Option<PageUrl>,
    /// The page whose link led to this file.
    pub attached_to: Option<PageUrl>,
    pub copies: Vec<PageUrl>,
    /// The pages of other sites that this one is pieced together from.
    pub stitched_from: Vec<PageUrl>,
    pub pagerank: Option<f32>,
    pub inlinks: u32,
    /// Those of the inbound links that come from its own site.
    pub internal_inlinks: u32,
    pub outlinks: u32,
    pub penalties: Vec<PenaltyNote>,
    pub anchors: Vec<Anchor>,
    /// How many words of it are indexed.
    pub words: u32,
    /// The commonest of them.
    pub terms: Vec<Term>,
}

#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct PenaltyNote {
    pub penalty: souluo_model::Penalty,
    pub evidence: String,
    /// Whether the operator has pardoned the page.
    pub lifted: bool,
}

impl Library {
    pub fn inspect(&self, url: &PageUrl) -> Result<Inspection> {
        let mut document = self.stored_page(url)?.map(|page| page.document);
        // A connection of its own, so that no search waits while a long page is analysed.
        let catalog = self.engine.folder.catalog()?;
        document.iter_mut().try_for_each(|document| remove_template(&catalog, url, document))?;
        let mut analyzer = self.current().searcher.knowledge().analyzer();
        let (words, terms) = document.as_ref().map(|document| terms::of(document, &mut analyzer)).unwrap_or_default();
        let page = catalog.page(url.id())?;
        let status = page.as_ref().map_or(Status::Unknown, |page| page.status);
        let (plan, stored) =
            (page.as_ref().and_then(|page| page.plan.as_ref()), page.as_ref().and_then(|page| page.stored.as_ref()));
        let cause = page.as_ref().and_then(|page| page.cause.as_ref());
        let target = page
            .as_ref()
            .and_then(|page| page.target)
            .map(|target| catalog.page(target))
            .transpose()?
            .flatten()
            .map(|target| target.url);
        let standings = std::sync::Arc::clone(self.current().searcher.snapshot().standings());
        let standing = standings.get(url.id()).filter(|_| stored.is_some());
        let links = standing.map(|standing| standing.links).unwrap_or_default();
        let lifted = self.current().searcher.knowledge().rules.pardons(url.id(), url.as_str());
        let urls = |pages: &mut dyn Iterator<Item = PageId>| {
            pages
                .filter_map(|page| catalog.page(page).transpose())
                .map(|page| Ok(page?.url))
                .collect::<Result<Vec<_>>>()
        };
        let is_file = document.as_ref().is_some_and(|document| document.format != Format::Html);
        let referrer =
            page.as_ref().and_then(|page| page.referral.as_ref()).filter(|_| is_file).map(|referral| referral.page);
        // A page that waits is due now, whatever was planned for it.
        let next_visit = plan.and_then(|plan| plan.priority.map(|_| Timestamp::now()).or(plan.next_visit));
        Ok(Inspection {
            url: url.clone(),
            id: url.id().to_string(),
            status,
            reason: cause
                .map(ToString::to_string)
                .or_else(|| Some(format!("it has no text: {}", document.as_ref()?.lacks_text.as_ref()?))),
            reason_code: cause.map(|cause| cause.reason),
            title: stored.map(|stored| stored.title.clone()),
            published: stored.and_then(|stored| stored.published),
            kind: document.as_ref().map(|document| plan.map_or(document.kind, |plan| plan.kind)),
            found_by: plan.map(|plan| plan.source),
            depth: plan.map(|plan| plan.depth),
            first_seen: page.as_ref().map(|page| page.first_seen),
            fetched: stored.map(|stored| stored.fetched),
            confirmed: plan.and_then(|plan| plan.history.confirmed),
            next_visit,
            next_visit_policy: plan.filter(|plan| plan.next_visit.is_some()).map(|plan| plan.policy),
            fetches: page.iter().flat_map(|page| page.fetches.iter()).collect(),
            ip: stored.and_then(|stored| stored.ip),
            content_type: stored.map(|stored| stored.content_type.clone()),
            size: stored.map(|stored| stored.size),
            last_modified: stored.and_then(|stored| Timestamp::parse_rfc2822(stored.last_modified.as_deref()?)),
            private: stored.is_some_and(|stored| stored.is_private),
            withheld: page.as_ref().is_some_and(|page| page.is_withheld(self.searcher().publication())),
            redirects_to: target.clone().filter(|_| status == Status::Redirect),
            duplicate_of: target.filter(|_| status == Status::Duplicate),
            pagerank: standing.map(|standing| standing.pagerank),
            inlinks: links.inbound,
            internal_inlinks: links.internal,
            outlinks: links.outbound,
            penalties: catalog
                .findings(url.id())?
                .into_iter()
                .map(|finding| PenaltyNote { penalty: finding.penalty, evidence: finding.evidence, lifted })
                .collect(),
            anchors: catalog.anchors(url.id())?,
            words,
            terms,
            format: document.as_ref().map(|document| document.format),
            language: document.as_ref().map(|document| document.language),
            category: document
                .as_ref()
                .map(|document| document.category.clone())
                .filter(|category| !category.is_empty()),
            attached_to: urls(&mut referrer.into_iter())?.pop(),
            copies: urls(
                &mut standings
                    .iter()
                    .filter(|each| each.original == url.id() && each.page != url.id())
                    .map(|each| each.page)
                    .take(COPIES_LISTED),
            )?,
            stitched_from: urls(&mut catalog.stitched_from(url.id())?.into_iter())?,
        })
    }
}

/// Leaves the document as it is indexed: without what its site repeats.
pub(crate) fn remove_template(catalog: &Catalog, url: &PageUrl, document: &mut Document) -> Result<()> {
    let template = catalog.templates()?.remove(&url.site()).unwrap_or_default();
    Outline::of(document).remove_template(document, |part| crate::write::judge(&template, url.id(), part));
    Ok(())
}
