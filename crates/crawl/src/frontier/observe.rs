//! Takes in what a visit found: follows its links, updates the page's history, and plans the next visit.

use std::time::Duration;

use souluo_extract::{Document, Form, Gist, Sitemap};
use souluo_model::{Cause, Link, PageKind, PageUrl, Reason, Timestamp};
use souluo_store::{Catalog, Page, Plan, Policy, Role, Source};

use super::discover::Lead;
use super::{Frontier, listings, revisit};
use crate::Result;

/// As in PageRank: the share of its rank that a page passes on, and the rank that every page has of its own.
const PASSED_ON: f32 = 0.85;
const OWN_WEIGHT: f32 = 1.0 - PASSED_ON;

pub enum Observation {
    Failed { cause: Cause, retry_after: Option<Duration> },
    Unchanged,
    Redirect { target: PageUrl, is_temporary: bool },
    Listing(Sitemap),
    Content(Findings),
}

/// What the crawler needs of a document.
pub struct Findings {
    pub links: Vec<Link>,
    pub canonical: Option<PageUrl>,
    pub feeds: Vec<PageUrl>,
    pub forms: Vec<Form>,
    pub kind: PageKind,
    pub gist: Gist,
    pub text_bytes: usize,
    pub is_internal: bool,
    /// The text, if words to type into a form may be wanted from it.
    pub text: String,
}

impl Findings {
    pub fn of(document: Document, gist: Gist, role: Role, is_internal: bool) -> Self {
        let wants_words = role == Role::Results || !document.forms.is_empty();
        let text = document.content.as_str();
        Self {
            gist,
            is_internal,
            text_bytes: document.main_text_bytes(),
            text: if wants_words { text[..text.floor_char_boundary(1 << 14)].to_owned() } else { String::new() },
            links: document.links,
            canonical: document.canonical.filter(|_| !document.directives.nofollow),
            feeds: document.feeds,
            forms: if document.directives.nofollow { Vec::new() } else { document.forms },
            kind: document.kind,
        }
    }
}

/// Whether what was fetched is to become the page's stored version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Store,
    /// The stored version stays if the page still has one, and is dropped otherwise.
    Discard,
}

impl Frontier {
    /// Ends the lease of `page`. The caller stores what the verdict says, and saves the page.
    pub fn observe(
        &mut self,
        catalog: &Catalog,
        page: &mut Page,
        observation: Observation,
        now: Timestamp,
    ) -> Result<Verdict> {
        self.sites.remove_waiting(&page.url);
        let mut plan = page.plan.take().unwrap_or_else(|| Plan::new(Role::Page, Source::Link, 0));
        plan.priority = None;
        self.known.settle(page.id(), plan.depth);
        self.forget_last_failure(page);
        // It may have been removed while it was being fetched.
        let observation = if self.rules.removals.covers(page.url.as_str()) {
            Observation::Failed { cause: Reason::Removed.into(), retry_after: None }
        } else {
            self.check_redirect(catalog, page, &plan, observation, now)?
        };
        if plan.source == Source::Seed {
            match &observation {
                Observation::Redirect { target, .. } => self.demote_old_targets(catalog, page, Some(target))?,
                Observation::Failed { .. } => {}
                _ => {
                    self.demote_old_targets(catalog, page, None)?;
                    self.drop_abandoned_hosts(catalog, &page.url)?;
                }
            }
        }
        // A new page that a redirect led to may be a stand-in, and says nothing for the rest of its site.
        if plan.role == Role::Page
            && matches!(observation, Observation::Content(_) | Observation::Unchanged)
            && (plan.hops == 0 || page.stored.is_some())
        {
            self.sites.get(catalog, page.url.site())?.health.gave(page.id(), now);
        }
        let verdict = if matches!(observation, Observation::Failed { .. } | Observation::Unchanged) {
            Verdict::Discard
        } else {
            Verdict::Store
        };
        let has_changed = match observation {
            Observation::Failed { cause, retry_after } => {
                self.fail(catalog, page, &mut plan, cause, retry_after, now)?;
                None
            }
            Observation::Unchanged => {
                page.cause = page.cause.take().filter(|cause| cause.reason.status() == page.status);
                self.summary.unchanged += u64::from(plan.role == Role::Page);
                Some(false)
            }
            Observation::Redirect { target, .. } => {
                self.summary.redirects += u64::from(plan.role == Role::Page);
                self.follow_redirect(catalog, page, &plan, &target, now)?;
                Some(page.target != Some(target.id()))
            }
            Observation::Listing(listing) => {
                if page.url.is_file() {
                    self.recheck_files(catalog, page, now)?;
                }
                Some(self.add_listing(catalog, &listing, &page.url, plan.hops, now)?)
            }
            Observation::Content(findings) => Some(self.take_in(catalog, page, &mut plan, &findings, now)?),
        };
        if let Some(has_changed) = has_changed {
            self.confirm(catalog, page, &mut plan, has_changed, now)?;
        }
        page.plan = Some(plan);
        Ok(verdict)
    }

    /// Returns whether the page has changed.
    fn take_in(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        plan: &mut Plan,
        findings: &Findings,
        now: Timestamp,
    ) -> Result<bool> {
        let barren = self.traps.observe(&page.url, findings.gist.outline, plan.barren, now);
        let authority = self.standings.get(page.id()).map_or(0.0, |standing| standing.authority);
        let followed =
            || findings.links.iter().filter(|link| !link.nofollow).map(|link| (&link.url, link.text.as_str()));
        let weight = PASSED_ON * (OWN_WEIGHT + plan.weight).max(authority) / followed().count().max(1) as f32;
        let mut has_new_links = false;
        // A private page's words must not become the title of a public file.
        let is_private = self.rules.is_private(&page.url);
        // Nor a withheld page's that of another site's file.
        let is_withheld = findings.is_internal && !self.rules.publication.covers(page.url.as_str());
        for (url, text) in followed().chain(findings.canonical.iter().map(|url| (url, ""))) {
            let may_show = || url.host() != page.url.host() || self.rules.publication.covers(url.as_str());
            let text = if is_withheld && may_show() { "" } else { text };
            let referral = (!is_private || self.rules.is_private(url)).then_some((page.id(), text));
            // Further pages of a form's results are results too.
            let is_results = plan.role == Role::Results
                && url.site() == page.url.site()
                && url.path() == page.url.path()
                && url.as_url().query().is_some();
            if is_results && !self.may_page_through(catalog, url)? {
                continue;
            }
            let role = if is_results { Role::Results } else { Role::Page };
            let source = if plan.role == Role::Results { Source::Form } else { Source::Link };
            has_new_links |= self.discover(
                catalog,
                Lead { barren, weight, referral, ..Lead::new(url, role, source, plan.depth + 1) },
                now,
            )?;
        }
        // An article's own feed holds its comments, and there is one for every article.
        let is_hub = plan.depth == 0 || matches!(findings.kind, PageKind::Home | PageKind::List);
        for feed in findings.feeds.iter().filter(|_| is_hub) {
            self.discover(catalog, Lead { barren, ..Lead::new(feed, Role::Feed, Source::Link, plan.depth + 1) }, now)?;
        }
        if plan.role == Role::Results {
            self.explore_results(catalog, &page.url, Some(findings), now)?;
        } else if self.rules.rule(&page.url).explores_forms() && !page.url.is_file() {
            self.explore_forms(catalog, findings, plan.depth, now)?;
        }

        plan.kind = if plan.source == Source::Seed && !page.url.is_file() && findings.kind == PageKind::List {
            PageKind::Home
        } else {
            findings.kind
        };
        let has_new_text = std::mem::replace(&mut plan.history.gist, findings.gist.content) != findings.gist.content;
        let has_changed = has_new_text || (has_new_links && matches!(plan.kind, PageKind::Home | PageKind::List));
        self.compare_with_mirrors(catalog, &page.url, plan, findings.gist.outline, now)?;
        if plan.role == Role::Page {
            let count = match (page.stored.is_some(), has_changed) {
                (false, _) => &mut self.summary.new,
                (true, true) => &mut self.summary.changed,
                (true, false) => &mut self.summary.unchanged,
            };
            *count += 1;
            let counts = self.sites.counts(catalog, page.url.site())?;
            (counts.read, counts.text_bytes) = (counts.read + 1, counts.text_bytes + findings.text_bytes as u64);
        }
        Ok(has_changed)
    }

    /// Counts a page that was fetched, but that asks not to be indexed.
    pub fn count_unindexed(&mut self, url: &PageUrl, cause: &Cause, was_stored: bool) {
        self.summary.new -= u64::from(!was_stored && self.summary.new > 0);
        self.summary.count(url, cause, false);
    }

    fn confirm(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        plan: &mut Plan,
        has_changed: bool,
        now: Timestamp,
    ) -> Result<()> {
        if plan.role == Role::Page && plan.history.confirmed.is_some() {
            let counts = self.sites.counts(catalog, page.url.site())?;
            (counts.revisits, counts.changes) = (counts.revisits + 1, counts.changes + u64::from(has_changed));
        }
        let was_called_for = plan.policy == Policy::Listed && !page.url.is_file();
        plan.false_alarms = if has_changed { 0 } else { plan.false_alarms.saturating_add(was_called_for.into()) };
        plan.failures = 0;
        revisit::add_visit(&mut plan.history, has_changed, now);
        let (time, policy) = self.schedule.next_visit(&page.url, plan, self.standings.get(page.id()), now);
        (plan.next_visit, plan.policy) = (Some(time), policy);
        listings::plan_recheck(plan, now);
        Ok(())
    }
}
