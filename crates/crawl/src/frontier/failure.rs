//! Decides what a failed visit means: when to try again, and whether a stored page must go.

use std::time::Duration;

use souluo_model::{Cause, Reason, Status, Timestamp};
use souluo_store::{Catalog, Page, Plan, Policy, Role, Source};

use super::Frontier;
use crate::Result;
use crate::dispatch::pace::LONGEST_PAUSE;

const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(86_400);
/// The waits after the first failures in a row. `crawl` stays for the short ones.
const RETRIES: [Duration; 6] = [
    Duration::from_secs(1),
    Duration::from_secs(3),
    HOUR,
    Duration::from_secs(6 * 3600),
    DAY,
    Duration::from_secs(7 * 86_400),
];
const SHORT_RETRIES: usize = 2;

impl Frontier {
    pub(super) fn fail(
        &mut self,
        catalog: &Catalog,
        page: &mut Page,
        plan: &mut Plan,
        cause: Cause,
        retry_after: Option<Duration>,
        now: Timestamp,
    ) -> Result<()> {
        if plan.role != Role::Page {
            // The next link to it must be looked at, since it may be a page after all.
            self.known.forget(page.id());
        }
        if self.deserves_another_try(catalog, page, plan, &cause)? {
            (plan.next_visit, plan.policy) = (Some(now), Policy::Retry);
            plan.failures = plan.failures.saturating_add(1);
            return Ok(());
        }
        let was_searchable = page.status.is_searchable();
        let is_denial = matches!(cause.reason, Reason::NotFound | Reason::Refused);
        let is_in_doubt = match cause.reason {
            // A host may move to a private address for a while, or a name server may be wrong.
            Reason::Barrier | Reason::Tls | Reason::PrivateAddress | Reason::Unreadable | Reason::BadRedirect => true,
            Reason::Detour => true,
            _ if is_denial && was_searchable => !self.believes_denial(catalog, page, &cause, now)?,
            reason => reason.is_transient(),
        };
        let is_kept = was_searchable && is_in_doubt && !self.is_dead(catalog, page, plan, &cause, now)?;
        let is_optional = plan.source == Source::Guess;

        let attempt = usize::from(plan.failures);
        let wait = if cause.reason.follows_from_options() && !is_kept || cause.reason == Reason::Trap {
            None
        } else if (cause.reason.is_transient() && !is_optional)
            || (is_kept && (is_denial || cause.reason == Reason::Detour))
        {
            // Waiting out a second timeout at once would hold the crawl up for little.
            let attempt = if cause.reason == Reason::Timeout && attempt > 0 { attempt + 1 } else { attempt };
            RETRIES
                .get(attempt)
                .map_or(Some(self.schedule.full_pass()), |&wait| Some(wait.max(retry_after.unwrap_or_default())))
        } else if was_searchable
            || cause.reason == Reason::CopyingSite
            || cause.reason == Reason::RobotsDisallowed && attempt == 0
            || plan.source == Source::Seed
        {
            Some(DAY)
        } else {
            Some(self.schedule.full_pass())
        };
        // A short full pass makes every wait short, and `crawl` must not stay for ever.
        let is_short = attempt < SHORT_RETRIES && wait.is_some_and(|wait| wait <= LONGEST_PAUSE);
        plan.next_visit = wait.map(|wait| now + if is_short { wait } else { wait.min(self.schedule.full_pass()) });
        plan.policy = if wait < Some(self.schedule.full_pass()) { Policy::Retry } else { Policy::FullPass };
        plan.failures = plan.failures.saturating_add(1);
        if is_short {
            self.last_retry = self.last_retry.max(plan.next_visit.unwrap_or(now));
            self.retried.insert(page.id(), (cause.clone(), is_kept));
        } else if plan.role == Role::Results {
            self.explore_results(catalog, &page.url, None, now)?;
        }

        if !is_optional {
            self.summary.count(&page.url, &cause, is_kept);
        }
        if is_kept {
            page.cause = Some(cause);
        } else {
            // Where a seed led is needed once it answers again, to see whether it has moved.
            let seeds_target = page.target.filter(|_| plan.source == Source::Seed && !was_searchable);
            page.leave_out(cause);
            page.target = seeds_target;
            if is_optional {
                // A wrong guess is no page of the site, gone or otherwise.
                (page.status, page.cause) = (Status::Unknown, None);
            }
            page.stored = None;
            plan.history.confirmed = None;
        }
        Ok(())
    }

    /// Whether the failure came of a mistake of ours, which this puts right.
    fn deserves_another_try(&mut self, catalog: &Catalog, page: &Page, plan: &mut Plan, cause: &Cause) -> Result<bool> {
        let is_linked_listing = matches!(plan.role, Role::Sitemap | Role::Feed)
            && matches!(plan.source, Source::Link | Source::Seed)
            && !page.url.is_file();
        Ok(match cause.reason {
            Reason::UnsupportedType if is_linked_listing && page.stored.is_none() => {
                plan.role = Role::Page;
                true
            }
            // The site has turned out to differ since the page was handed out.
            Reason::Mirror => !self.is_on_mirror(catalog, &page.url)?,
            _ => false,
        })
    }

    /// A page that is tried again counts in the summary by its last outcome alone.
    pub(super) fn forget_last_failure(&mut self, page: &Page) {
        if let Some((cause, was_kept)) = self.retried.remove(&page.id()) {
            self.summary.uncount(&cause, was_kept);
        }
    }
}
