//! Takes in URLs, from links, listings, forms and submissions.

use std::time::Duration;

use souluo_model::{Cause, PageId, PageUrl, Reason, Status, Timestamp};
use souluo_store::{Catalog, Page, Plan, Policy, Referral, Role, Source};

use super::Frontier;
use super::known::{Memo, Place};
use super::listings;
use super::order::WEIGHT_STEP;
use crate::Result;
use crate::rules::registered_domain;

/// No link says how far a listed or submitted page is from a seed, so it is given a usual distance and weight.
pub const UNLINKED_DEPTH: u32 = 3;
pub const UNLINKED_WEIGHT: f32 = 0.01;
/// A page that was fetched this recently is not fetched again for a submission until the time is up.
const LEAST_AGE_TO_RESUBMIT: Duration = Duration::from_secs(5);

/// A URL, and how it was come by.
#[derive(Debug, Clone, Copy)]
pub struct Lead<'a> {
    pub url: &'a PageUrl,
    pub role: Role,
    pub source: Source,
    pub depth: u32,
    pub hops: u8,
    pub barren: u8,
    /// The link rank that comes with it.
    pub weight: f32,
    pub hint: Option<f32>,
    /// When the page is said to have changed.
    pub modified: Option<Timestamp>,
    /// Until when it may change again without its listing saying so.
    pub changes_until: Option<Timestamp>,
    /// The page that links to it, and its words for it.
    pub referral: Option<(PageId, &'a str)>,
}

impl<'a> Lead<'a> {
    pub fn new(url: &'a PageUrl, role: Role, source: Source, depth: u32) -> Self {
        Self {
            url,
            role,
            source,
            depth,
            hops: 0,
            barren: 0,
            weight: 0.0,
            hint: None,
            modified: None,
            changes_until: None,
            referral: None,
        }
    }
}

/// Whether the URL was taken for something other than a page, and turned out not to be that.
fn is_miscast(page: &Page) -> bool {
    let has_failed = |plan: &Plan| plan.failures > 0 && plan.history.confirmed.is_none() && plan.priority.is_none();
    page.plan.as_ref().is_some_and(|plan| plan.role != Role::Page && has_failed(plan))
        && page.cause.as_ref().is_some_and(|cause| cause.reason == Reason::UnsupportedType)
}

impl Frontier {
    /// Returns whether the URL was new to the crawler and now waits.
    pub(super) fn discover(&mut self, catalog: &Catalog, mut lead: Lead, now: Timestamp) -> Result<bool> {
        let limits_depth = |frontier: &Self| frontier.rules.rule(lead.url).settings.max_depth.is_some();
        if let Some(memo) = self.known.get(lead.url.id()) {
            memo.added_weight += lead.weight;
            let memo = *memo;
            let has_gained =
                memo.added_weight > memo.saved_weight * (WEIGHT_STEP - 1.0) && self.settings.strategy.uses_weight();
            let has_news = match memo.place {
                _ if lead.modified.is_some() || matches!(lead.source, Source::Seed | Source::Submission) => true,
                Place::Waiting => has_gained || lead.depth < memo.depth || lead.hint.is_some(),
                Place::Suspect => lead.barren == 0,
                Place::Settled => lead.depth < memo.depth && limits_depth(self),
                Place::OutOfScope => false,
                Place::MaybePage => lead.role == Role::Page,
            };
            if !has_news {
                self.count_if_outside(lead.url, memo.place);
                return Ok(false);
            }
            lead.weight = memo.added_weight;
        }
        if !self.sites.is_ours(lead.url.site()) {
            return self.send_lead(catalog, &lead).map(|()| false);
        }
        let before = catalog.page(lead.url.id())?;
        let mut page = before.clone().unwrap_or_else(|| Page::new(lead.url.clone(), now));
        let is_new = page.plan.is_none();
        let came_closer = page.plan.as_ref().is_some_and(|plan| lead.depth < plan.depth);
        self.follow(catalog, &mut page, &lead, now)?;
        if page.status == Status::Queued && page.link_text().is_empty() && !souluo_extract::names_web_page(&page.url) {
            page.referral =
                lead.referral.map(|(page, text)| Referral { page, text: text.to_owned() }).or(page.referral);
        }
        if before.as_ref() != Some(&page) {
            catalog.save_page(&page)?;
        }
        let place = self.remember(&page);
        self.count_if_outside(lead.url, place);
        if came_closer && page.stored.is_some() && limits_depth(self) {
            self.pass_on_depth(catalog, &page, now)?;
        }
        Ok(is_new && matches!(place, Place::Waiting | Place::Suspect) && page.status != Status::Excluded)
    }

    /// Adds what the lead says to the page's plan, and queues the page if it is now wanted.
    fn follow(&mut self, catalog: &Catalog, page: &mut Page, lead: &Lead, now: Timestamp) -> Result<()> {
        let is_new = page.plan.is_none();
        let is_recast = lead.role == Role::Page && is_miscast(page);
        let plan = page.plan.get_or_insert_with(|| Plan {
            hops: lead.hops,
            barren: lead.barren,
            ..Plan::new(lead.role, lead.source, lead.depth)
        });
        let is_unvisited = plan.history.confirmed.is_none();
        plan.depth = plan.depth.min(lead.depth);
        plan.barren = plan.barren.min(lead.barren);
        plan.hint = lead.hint.unwrap_or(plan.hint);
        if is_unvisited {
            plan.weight += lead.weight;
        }
        // A link or a seed outranks the ways of finding a page that come later in the order.
        if lead.source == Source::Seed || (is_unvisited && lead.source.code() < plan.source.code()) {
            plan.source = lead.source;
        }
        let is_untried = is_unvisited && plan.failures == 0;
        if is_recast || (is_untried && plan.role == Role::Page && matches!(lead.role, Role::Sitemap | Role::Feed)) {
            plan.role = lead.role;
        }
        plan.listed_until = plan.listed_until.max(lead.changes_until);
        listings::plan_recheck(plan, now);
        let was_refused = plan.priority.is_none() && plan.next_visit.is_none();
        let is_said_to_have_changed =
            lead.modified.zip(plan.history.confirmed).is_some_and(|(modified, confirmed)| modified > confirmed);
        let is_wanted_now = match lead.source {
            // A seed that failed is tried again at once: the operator has probably just fixed something.
            Source::Seed => {
                !page.status.is_searchable() && plan.role == Role::Page || plan.failures > 0 || page.url.is_file()
            }
            Source::Submission => {
                let earliest = plan.history.confirmed.map_or(now, |confirmed| confirmed + LEAST_AGE_TO_RESUBMIT);
                plan.next_visit = plan.next_visit.map(|planned| planned.min(earliest));
                earliest <= now
            }
            // A local file that was missing or unreadable costs nothing to try again.
            _ if page.url.is_file() => lead.modified.is_some(),
            _ => is_said_to_have_changed && listings::believes_listings(plan),
        };
        if is_wanted_now && is_said_to_have_changed {
            plan.policy = Policy::Listed;
        }
        if plan.priority.is_some() {
            self.enqueue(catalog, page)
        } else if is_new || was_refused || is_wanted_now || is_recast {
            self.admit(catalog, page, is_new)
        } else {
            Ok(())
        }
    }

    /// Queues a page that does not wait, or else notes why not.
    pub(super) fn admit(&mut self, catalog: &Catalog, page: &mut Page, is_new: bool) -> Result<()> {
        self.match_patterns(&page.url);
        let Some(plan) = &page.plan else { return Ok(()) };
        let is_trapped = || plan.history.confirmed.is_none() && self.traps.catches(&page.url, plan.barren);
        let refusal = self.rules.admit(&page.url, plan.role, plan.source, plan.depth).err();
        match refusal.or_else(|| is_trapped().then(|| Reason::Trap.into())) {
            // An imported page stays searchable, although the crawler will not go there.
            Some(_) if page.stored.is_some() => {}
            Some(cause) => {
                if is_new && plan.role == Role::Page {
                    self.summary.count(&page.url, &cause, false);
                }
                page.leave_out(cause);
            }
            None => {
                if plan.next_visit.is_none() {
                    self.sites.counts(catalog, page.url.site())?.known += 1;
                }
                if page.stored.is_none() {
                    (page.status, page.cause) = (Status::Queued, None);
                }
                self.enqueue(catalog, page)?;
            }
        }
        Ok(())
    }

    fn remember(&mut self, page: &Page) -> Place {
        let Some(plan) = &page.plan else { return Place::Settled };
        let is_listing = matches!(plan.role, Role::Sitemap | Role::Feed);
        let place = match page.cause.as_ref().map(|cause| cause.reason) {
            Some(Reason::OutOfScope) => Place::OutOfScope,
            Some(Reason::Trap) => Place::Suspect,
            _ if is_miscast(page) || (is_listing && plan.priority.is_some()) => Place::MaybePage,
            _ if plan.priority.is_none() || plan.history.confirmed.is_some() => Place::Settled,
            _ if plan.barren > 0 => Place::Suspect,
            _ => Place::Waiting,
        };
        self.known.put(page.id(), Memo { place, depth: plan.depth, saved_weight: plan.weight, added_weight: 0.0 });
        place
    }

    fn count_if_outside(&mut self, url: &PageUrl, place: Place) {
        if place == Place::OutOfScope {
            let shares_domain = || self.rules.seeded_domains.contains(registered_domain(url));
            self.summary.count_outside_link(url.host(), shares_domain);
        }
    }

    /// A page first reached the long way round may have had links refused as too deep.
    fn pass_on_depth(&mut self, catalog: &Catalog, page: &Page, now: Timestamp) -> Result<()> {
        let depth = page.plan.as_ref().map_or(0, |plan| plan.depth);
        let redirect = page.target.filter(|_| page.status == Status::Redirect).map(|target| (target, depth));
        let linked = catalog.followed_links(page.id())?.into_iter().map(|target| (target, depth + 1));
        for (target, depth) in linked.chain(redirect) {
            if let Some(target) = catalog.page(target)? {
                self.discover(catalog, Lead::new(&target.url, Role::Page, Source::Link, depth), now)?;
            }
        }
        Ok(())
    }

    /// Takes a URL that its site's owner says is new, changed or deleted.
    pub fn submit(
        &mut self,
        catalog: &Catalog,
        url: &PageUrl,
        now: Timestamp,
    ) -> Result<std::result::Result<(), Cause>> {
        let depth = UNLINKED_DEPTH.min(self.rules.rule(url).settings.max_depth.unwrap_or(u32::MAX));
        let admission = self.rules.admit(url, Role::Page, Source::Submission, depth);
        if admission.is_ok() {
            self.discover(
                catalog,
                Lead { weight: UNLINKED_WEIGHT, ..Lead::new(url, Role::Page, Source::Submission, depth) },
                now,
            )?;
        }
        Ok(admission)
    }
}
