//! Decides what a failed visit means: when to try again, and whether a stored page must go.

use std::time::Duration;

use souluo_model::{Cause, Reason, Timestamp};
use souluo_store::{Catalog, Page, Plan, Policy, Role, Source};

use super::Frontier;
use super::discover::Lead;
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
/// A site that gave a page this recently works, so its word that another page is gone can be believed.
const WORKS_FOR: Duration = HOUR;
/// Unless it says so of this many stored pages in a row.
const MOST_DENIALS: u32 = 20;
/// A page is dead once it has failed this often in a row, over more than a full pass.
const FAILURES_OF_A_DEAD_PAGE: u8 = 5;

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
        let was_searchable = page.status.is_searchable();
        let is_denial = matches!(cause.reason, Reason::NotFound | Reason::Refused);
        let is_in_doubt = match cause.reason {
            // A host may move to a private address for a while, or a name server may be wrong.
            Reason::Barrier | Reason::Tls | Reason::PrivateAddress | Reason::Unreadable | Reason::BadRedirect => true,
            _ if is_denial && was_searchable => !self.believes_denial(catalog, page, &cause, now)?,
            reason => reason.is_transient(),
        };
        let is_dead = plan.failures >= FAILURES_OF_A_DEAD_PAGE
            && plan.history.confirmed.is_some_and(|confirmed| now.since(confirmed) > self.schedule.full_pass());
        let is_kept = was_searchable && is_in_doubt && !is_dead;
        let is_optional = plan.source == Source::Guess;

        let attempt = usize::from(plan.failures);
        let wait = if cause.reason.follows_from_options() && !is_kept || cause.reason == Reason::Trap {
            None
        } else if (cause.reason.is_transient() && !is_optional) || (is_kept && is_denial) {
            // Waiting out a second timeout at once would hold the crawl up for little.
            let attempt = if cause.reason == Reason::Timeout && attempt > 0 { attempt + 1 } else { attempt };
            RETRIES
                .get(attempt)
                .map_or(Some(self.schedule.full_pass()), |&wait| Some(wait.max(retry_after.unwrap_or_default())))
        } else if cause.reason == Reason::CopyingSite {
            Some(DAY)
        } else if was_searchable
            || cause.reason == Reason::RobotsDisallowed && attempt == 0
            || plan.source == Source::Seed
        {
            Some(DAY)
        } else {
            Some(self.schedule.full_pass())
        };
        let is_short = wait.is_some_and(|wait| wait <= LONGEST_PAUSE);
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
            page.leave_out(cause);
            page.stored = None;
            plan.history.confirmed = None;
        }
        Ok(())
    }

    /// A page that is tried again counts in the summary by its last outcome alone.
    pub(super) fn forget_last_failure(&mut self, page: &Page) {
        if let Some((cause, was_kept)) = self.retried.remove(&page.id()) {
            self.summary.uncount(&cause, was_kept);
        }
    }

    /// A broken deployment or a firewall answers 404 or 403 for every page. So a stored page goes only while its site
    /// is seen to work; otherwise the home page is queued to find out.
    fn believes_denial(&mut self, catalog: &Catalog, page: &Page, cause: &Cause, now: Timestamp) -> Result<bool> {
        if page.url.is_file() || cause.detail == "HTTP 410" {
            return Ok(true);
        }
        let site = self.sites.get(catalog, page.url.site())?;
        site.denials += 1;
        if site.denials <= MOST_DENIALS && site.last_success.is_some_and(|time| now.since(time) < WORKS_FOR) {
            return Ok(true);
        }
        if site.last_probe.is_none_or(|time| now.since(time) > LONGEST_PAUSE) {
            site.last_probe = Some(now);
            let seed = self.seeds.iter().map(|(seed, _)| seed).find(|seed| seed.site() == page.url.site());
            if let Some(home) = seed.cloned().or_else(|| page.url.join("/").ok()).filter(|home| *home != page.url) {
                self.discover(catalog, Lead::new(&home, Role::Page, Source::Submission, u32::MAX / 2), now)?;
            }
        }
        Ok(false)
    }
}
