//! Decides whether a redirect is believed, what its target is taken for, and which hosts a seed has moved to.

use souluo_model::{Cause, PageUrl, Reason, Status, Timestamp};
use souluo_store::{Catalog, Page, Plan, Role, Source};

use super::discover::Lead;
use super::{Frontier, Observation};
use crate::Result;
use crate::rules::options_key;

const MOST_REDIRECTS: u8 = 10;

/// What to expect where a redirect leads. A missing sitemap is often sent to the home page, and a search with one hit
/// to that hit.
fn role_of_target(role: Role, from: &PageUrl, target: &PageUrl) -> Role {
    let query = target.as_url().query();
    let is_alike = match role {
        Role::Page => true,
        Role::Results => query.is_some() && (target.path() == from.path() || query == from.as_url().query()),
        Role::Sitemap | Role::Feed => {
            let place = target.path_and_query().to_ascii_lowercase();
            let mut words = place.split(|character: char| !character.is_ascii_alphabetic());
            is_same_place(from, target)
                || words.any(|word| matches!(word, "xml" | "gz" | "txt" | "rss" | "atom" | "feed"))
        }
    };
    if is_alike { role } else { Role::Page }
}

/// Whether the two differ only in their origin or a last slash.
fn is_same_place(from: &PageUrl, target: &PageUrl) -> bool {
    from.path().trim_end_matches('/') == target.path().trim_end_matches('/')
        && from.as_url().query() == target.as_url().query()
        && (!from.is_home() || options_key(from) == options_key(target))
}

/// The pages that `start` leads through by the redirects last seen, itself first.
pub fn chain(catalog: &Catalog, start: &PageUrl) -> Result<Vec<Page>> {
    let (mut pages, mut next) = (Vec::new(), Some(start.id()));
    while let Some(page) =
        next.filter(|_| pages.len() <= MOST_REDIRECTS.into()).map(|id| catalog.page(id)).transpose()?.flatten()
    {
        next = page.target.filter(|_| page.status == Status::Redirect);
        pages.push(page);
    }
    Ok(pages)
}

impl Frontier {
    /// Turns a redirect that leads nowhere, or only to a login or a stand-in, into a failure.
    pub(super) fn check_redirect(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        plan: &Plan,
        observation: Observation,
        now: Timestamp,
    ) -> Result<Observation> {
        let Observation::Redirect { target, is_temporary } = &observation else { return Ok(observation) };
        let failed = |cause| Ok(Observation::Failed { cause, retry_after: None });
        if *is_temporary
            && target.names_login()
            && !page.url.names_login()
            && (!page.url.is_home() || page.status.is_searchable())
        {
            return failed(Reason::Barrier.because(format!("it redirects to {}{}", target.origin(), target.path())));
        }
        if plan.hops >= MOST_REDIRECTS {
            return failed(Reason::BadRedirect.because(format!("more than {MOST_REDIRECTS} in a row")));
        }
        let mut next = Some(target.id());
        for _ in 0..MOST_REDIRECTS {
            let Some(id) = next else { break };
            if id == page.id() {
                return failed(Reason::BadRedirect.because("they go in a circle"));
            }
            // A target that waits may well have stopped redirecting: sites swap two addresses now and then.
            let still_redirects = |hop: &Page| hop.status == Status::Redirect && !page.status.is_searchable();
            next = catalog.page(id)?.filter(still_redirects).and_then(|hop| hop.target);
        }
        if *is_temporary
            && page.status.is_searchable()
            && !is_same_place(&page.url, target)
            && let Some(cause) = self.doubt_detour(catalog, page, plan, target, now)?
        {
            // A site that was rebuilt is found only through its new entrance.
            if page.url.is_home() || plan.source == Source::Seed {
                self.follow_redirect(catalog, page, plan, target, now)?;
            }
            return failed(cause);
        }
        Ok(observation)
    }

    pub(super) fn follow_redirect(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        plan: &Plan,
        target: &PageUrl,
        now: Timestamp,
    ) -> Result<()> {
        let role = role_of_target(plan.role, &page.url, target);
        // Where a wrong guess is sent is an error page, or a page that links reach anyway.
        if plan.source == Source::Guess && role == Role::Page {
            return Ok(());
        }
        // A seed that sends visitors to a login service has not moved there.
        let is_seed = plan.source == Source::Seed && (!target.names_login() || target.host() == page.url.host());
        if is_seed {
            self.adopt_redirect_target(catalog, &page.url, target)?;
        }
        let source = if plan.source == Source::Seed && !is_seed { Source::Link } else { plan.source };
        // Content that moves must not be missing from the index until its new address is due.
        let modified = Some(now).filter(|_| page.status.is_searchable());
        let lead = Lead {
            hops: plan.hops + 1,
            barren: plan.barren,
            weight: plan.weight,
            modified,
            referral: page.referral.as_ref().map(|referral| (referral.page, referral.text.as_str())),
            ..Lead::new(target, role, source, plan.depth)
        };
        self.discover(catalog, lead, now)?;
        if plan.role == Role::Results {
            self.explore_results(catalog, &page.url, None, now)?;
        }
        Ok(())
    }

    /// A maintenance or captcha page stands in for every page of its site. So a stored page gives way to a temporary
    /// redirect only at the second sight, if no other goes to that place and the site is seen to work.
    fn doubt_detour(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        plan: &Plan,
        target: &PageUrl,
        now: Timestamp,
    ) -> Result<Option<Cause>> {
        // The query often names the page that the visitor came from.
        let place = if target.path() == page.url.path() {
            target.to_string()
        } else {
            format!("{}{}", target.origin(), target.path())
        };
        let shared = Reason::BadRedirect.because(format!("it and other pages are sent to {place}"));
        let health = &mut self.sites.get(catalog, page.url.site())?.health;
        if health.shares_detour(page.id(), &place) || page.cause.as_ref() == Some(&shared) {
            return Ok(Some(shared));
        }
        if !health.works_apart_from(target.id(), now) {
            self.probe_home(catalog, &page.url, now)?;
        } else if plan.failures > 0 {
            return Ok(None);
        }
        Ok(Some(Reason::Detour.because(format!("to {place}"))))
    }

    /// Makes plain pages of those that a seed no longer leads through.
    pub(super) fn demote_old_targets(
        &mut self,
        catalog: &Catalog,
        page: &Page,
        new_target: Option<&PageUrl>,
    ) -> Result<()> {
        let old = page.target.filter(|old| !page.status.is_searchable() && Some(*old) != new_target.map(PageUrl::id));
        let Some(old) = old.map(|old| catalog.page(old)).transpose()?.flatten() else { return Ok(()) };
        for hop in chain(catalog, &old.url)? {
            if self.rules.is_seed(&hop.url) {
                break;
            }
            self.demote(catalog, hop.url.site(), hop.id())?;
        }
        Ok(())
    }
}
