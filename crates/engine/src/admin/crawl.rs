//! The crawl as it goes: its state, its requests over time, and its queue.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use souluo_model::{Timestamp, coded_enum};
use souluo_store::{Outcome, Period, Traffic};

use super::{Admin, Counts, Listing, PART, PageLine, Site};
use crate::Result;

/// The rate is that of the last so many steps of the shortest period.
const RECENT_STEPS: usize = 6;
const SITES_IN_QUEUE: usize = 10;
const UPCOMING: usize = 20;
/// How many of the next visits are looked through for those of one site.
const UPCOMING_SEARCHED: usize = 2000;

coded_enum! {
    pub enum CrawlState {
        Crawling = 0 "crawling",
        /// A crawler runs, and nothing is due.
        Idle = 1 "idle",
        /// No crawler runs.
        Stopped = 2 "stopped",
        /// All that waits is on paused sites.
        Paused = 3 "paused",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Crawling {
    pub state: CrawlState,
    #[serde(flatten)]
    pub counts: Counts,
    pub requests_last_minute: u64,
    pub next_visit: Option<Timestamp>,
    /// The pages that were last asked for.
    pub latest: Vec<PageLine>,
    /// The first of the sites.
    pub sites: Listing<Site>,
    /// Sites that visitors have proposed.
    pub proposals: usize,
    /// Sites with pages that visitors from outside the network do not see.
    pub withheld_sites: usize,
    pub disk_bytes: u64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Series {
    pub period: Period,
    /// The oldest first.
    pub steps: Vec<Step>,
    pub total: Step,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Step {
    pub start: Timestamp,
    pub requests: u64,
    pub outcomes: BTreeMap<Outcome, u64>,
    pub bytes: u64,
    pub mean_milliseconds: Option<u64>,
    /// Responses that took under 0.1, 0.3, 1 and 3 seconds, and longer.
    pub speeds: [u64; 5],
}

impl Step {
    /// Requests that got no page and no redirect.
    pub fn errors(&self) -> u64 {
        self.outcomes.range(Outcome::Denied..).map(|(_, count)| count).sum()
    }

    fn of(start: Timestamp, traffic: Traffic) -> Self {
        Self {
            start,
            requests: traffic.requests(),
            outcomes: Outcome::ALL.iter().copied().zip(traffic.outcomes).collect(),
            bytes: traffic.bytes,
            mean_milliseconds: traffic.mean_milliseconds(),
            speeds: traffic.speeds,
        }
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Queue {
    pub waiting: u64,
    /// The head of each origin's queue, for those with the longest.
    pub origins: Vec<OriginQueue>,
    /// The next visits to pages that are not due yet.
    pub upcoming: Vec<PageLine>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OriginQueue {
    pub origin: String,
    pub waiting: u64,
    pub paused: bool,
    pub next: Vec<PageLine>,
}

impl Admin<'_> {
    pub fn crawling(&self) -> Result<Crawling> {
        let census = self.census()?;
        let steps = self.catalog.traffic(None, Period::Minutes, Timestamp::now())?;
        let state = match self.has_crawler() {
            false => CrawlState::Stopped,
            true if census.waiting.is_empty() => CrawlState::Idle,
            true if census.waiting.keys().all(|site| census.paused.contains(site)) => CrawlState::Paused,
            true => CrawlState::Crawling,
        };
        Ok(Crawling {
            state,
            counts: census.counts(None),
            requests_last_minute: steps.iter().rev().take(RECENT_STEPS).map(|(_, step)| step.requests()).sum(),
            next_visit: self.catalog.next_due()?,
            latest: self.lines(self.catalog.latest_fetched()?)?,
            sites: self.sites("", 0)?,
            proposals: self.library.submissions().proposals()?.len(),
            withheld_sites: self.library.withheld_sites()?.len(),
            disk_bytes: crate::read::bytes_in(self.engine.folder.path()),
        })
    }

    pub fn counts(&self, site: Option<&str>) -> Result<Counts> {
        let census = self.census()?;
        Ok(census.counts(census.ids_of(site)?.as_deref()))
    }

    /// Without a `period`, the shortest that holds most of the last day's requests.
    pub fn traffic(&self, site: Option<&str>, period: Option<Period>) -> Result<Series> {
        let sites = if site.is_some() { self.census()?.ids_of(site)? } else { None };
        let series = |period| {
            let (steps, mut total) =
                (self.catalog.traffic(sites.as_deref(), period, Timestamp::now())?, Traffic::default());
            steps.iter().for_each(|&(_, step)| total.add(step));
            let total = Step::of(steps[0].0, total);
            Result::Ok(Series {
                period,
                steps: steps.into_iter().map(|(start, step)| Step::of(start, step)).collect(),
                total,
            })
        };
        let Some(period) = period else {
            let day = series(Period::Day)?;
            for period in [Period::Minutes, Period::Hour] {
                let shorter = series(period)?;
                if 2 * shorter.total.requests > day.total.requests {
                    return Ok(shorter);
                }
            }
            return if day.total.requests > 0 { Ok(day) } else { series(Period::Month) };
        };
        series(period)
    }

    pub fn queue(&self, site: Option<&str>) -> Result<Queue> {
        let census = self.census()?;
        let sites = census.ids_of(site)?;
        let is_wanted = |site| sites.as_ref().is_none_or(|sites| sites.contains(&site));
        let mut longest: Vec<_> = census.waiting.iter().filter(|(site, _)| is_wanted(**site)).collect();
        longest.sort_unstable_by_key(|&(&site, &waiting)| (Reverse(waiting), site));
        let mut queue = Queue {
            waiting: longest.iter().map(|(_, waiting)| **waiting).sum(),
            origins: Vec::new(),
            upcoming: Vec::new(),
        };
        longest.truncate(SITES_IN_QUEUE);
        for &(&site, &waiting) in &longest {
            let next = self.lines(self.catalog.waiting(site, PART as usize / longest.len())?)?;
            if let Some(origin) = next.first().map(|page| page.url.origin().to_owned()) {
                queue.origins.push(OriginQueue { origin, waiting, paused: census.paused.contains(&site), next });
            }
        }
        let due = self
            .catalog
            .due(Timestamp::now() + Duration::MAX, if site.is_some() { UPCOMING_SEARCHED } else { UPCOMING })?;
        queue.upcoming =
            due.into_iter().filter(|page| is_wanted(page.url.site())).take(UPCOMING).map(PageLine::from).collect();
        Ok(queue)
    }
}
