//! The crawl as a pipeline: host tasks fetch, a thread per core reads, and this thread alone stores and plans.

mod chores;
mod cluster;
mod reading;
mod rest;
mod submissions;

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};
use reading::Visit;
use serde::{Deserialize, Serialize};
use souluo_crawl::{Dispatcher, Event, Frontier, SiteSettings, Summary, Verdict};
use souluo_model::{Cause, PageUrl, Reason, Timestamp};
use souluo_store::{Activity, CrawlerLock, Page, TrafficTally};
pub use submissions::KeyProof;

use crate::write::Writer;
use crate::{Control, Engine, Error, Progress, Result};

/// How soon a fetched page is durable, and how soon searchable.
const COMMIT_EVERY: Duration = Duration::from_secs(1);
const PUBLISH_EVERY: Duration = Duration::from_secs(3);
/// How often to look for pages that are due and for jobs: while there is work, and while there is none.
const BUSY_TICK: Duration = Duration::from_millis(100);
const IDLE_TICK: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CrawlOrder {
    /// With none, the remembered seeds.
    pub seeds: Vec<PageUrl>,
    pub options: SiteSettings,
    /// Whether to revisit every known page now.
    pub refresh: bool,
}

#[derive(Debug, Clone, Default)]
pub struct CrawlReport {
    pub summary: Summary,
    pub took: Duration,
    /// Pages that wait for a later run.
    pub waiting: u64,
    pub seeds: usize,
    pub failed_seeds: Vec<(PageUrl, Cause)>,
    /// New seeds that look mistyped, and are not remembered.
    pub forgotten_seeds: Vec<PageUrl>,
    /// Patterns without a `*` that matched no URL.
    pub unmatched_patterns: Vec<String>,
    pub has_only_folders: bool,
    /// Whether any request was made or refused.
    pub has_tried: bool,
    pub reached_max_pages: bool,
    pub was_interrupted: bool,
}

#[derive(Clone, Copy)]
pub enum Until {
    /// Nothing is due.
    Done,
    /// The control says so.
    Stopped,
}

enum Message {
    Event(Event),
    Visit(Box<Visit>),
    KeyFetched { proof: KeyProof, file: std::result::Result<String, Cause> },
}

pub struct Crawler<'a> {
    _lock: CrawlerLock,
    writer: Writer,
    frontier: Frontier,
    activity: Activity,
    engine: &'a Engine,
    control: &'a Control,
    mailbox: (Sender<Message>, Receiver<Message>),
    submissions: submissions::Pending,
    chores: chores::Times,
    traffic: TrafficTally,
    rest: rest::Rest,
    membership: Option<cluster::Membership>,
    started: Instant,
    visits: u64,
    /// Requests that count towards `max_pages`.
    page_requests: u64,
    /// Whether an order has come in since the last summary.
    owes_report: bool,
}

impl<'a> Crawler<'a> {
    pub fn new(writer: Writer, engine: &'a Engine, control: &'a Control) -> Result<Self> {
        Ok(Self {
            _lock: writer.folder.lock_as_crawler()?,
            frontier: Frontier::open(&writer.catalog, &engine.settings.crawl)?,
            activity: writer.folder.activity()?,
            writer,
            engine,
            control,
            mailbox: unbounded(),
            submissions: submissions::Pending::default(),
            chores: chores::Times::new(),
            traffic: TrafficTally::default(),
            rest: rest::Rest::default(),
            membership: None,
            started: Instant::now(),
            visits: 0,
            page_requests: 0,
            owes_report: false,
        })
    }

    /// `on_start` is called once the order is durable.
    pub fn run(mut self, order: &CrawlOrder, until: Until, on_start: &dyn Fn()) -> Result<CrawlReport> {
        let remembered: foldhash::HashSet<_> = self.frontier.seeds().map(PageUrl::id).collect();
        let new_seeds: Vec<_> = order.seeds.iter().filter(|seed| !remembered.contains(&seed.id())).cloned().collect();
        self.take_order(order)?;
        if self.frontier.seeds().next().is_none() && matches!(until, Until::Done) {
            return Err(Error::NoSeeds);
        }
        // No channel here is bounded, but a fetch starts only with a permit that is held until its page is stored.
        let (deliveries, unread) = unbounded();
        let events = self.mailbox.0.clone();
        let mut dispatcher = Dispatcher::new(
            std::sync::Arc::clone(self.frontier.rules()),
            &self.engine.settings.crawl,
            move |delivery| drop(deliveries.send(delivery)),
            move |event| drop(events.send(Message::Event(event))),
        )?;
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            let (unread, visits, templates) =
                (unread.clone(), self.mailbox.0.clone(), std::sync::Arc::clone(&self.writer.templates));
            std::thread::spawn(move || {
                reading::read_all(&unread, &templates, |visit| visits.send(Message::Visit(Box::new(visit))).is_ok())
            });
        }
        self.commit()?;
        on_start();
        self.join_cluster(&mut dispatcher)?;
        self.steer(&mut dispatcher, order, matches!(until, Until::Done))?;
        self.leave_cluster(&mut dispatcher)?;
        drop(dispatcher);

        // `start` keeps its seeds: it may have come up before the network did.
        let forgotten_seeds = match until {
            Until::Done if !self.control.is_stopped() => {
                self.frontier.forget_unreached(&self.writer.catalog, &new_seeds)?
            }
            _ => Vec::new(),
        };
        self.frontier.flush(&self.writer.catalog)?;
        self.save_traffic()?;
        if !self.control.is_stopped() && self.writer.has_unlearnt()? {
            self.learn(false)?;
        }
        self.writer.compact_if_due(self.control)?;
        let report = self.report(order)?;
        if self.control.is_stopped() {
            self.writer.publish()?;
        } else {
            self.writer.close()?;
        }
        Ok(CrawlReport { took: self.started.elapsed(), forgotten_seeds, ..report })
    }

    fn take_order(&mut self, order: &CrawlOrder) -> Result<()> {
        self.owes_report = true;
        for site in self.writer.catalog.paused_sites()? {
            self.control.report(Progress::Warning(&format!("{site} is paused: resume it in the console")));
        }
        order.seeds.iter().try_for_each(|seed| self.writer.catalog.end_rest(seed.site()))?;
        Ok(self.frontier.add_seeds(
            &self.writer.catalog,
            &order.seeds,
            &order.options,
            order.refresh,
            Timestamp::now(),
        )?)
    }

    fn steer(&mut self, dispatcher: &mut Dispatcher, order: &CrawlOrder, ends_when_done: bool) -> Result<()> {
        let (mut next_tick, mut reported_visits) = (Instant::now(), 0);
        while !self.control.is_stopped() {
            let now = Timestamp::now();
            let has_ticked = Instant::now() >= next_tick;
            if has_ticked || (self.frontier.leased() == 0 && self.frontier.waiting() == 0) {
                self.frontier.queue_due(&self.writer.catalog, now)?;
            }
            if has_ticked {
                self.take_submissions(dispatcher)?;
                self.do_cluster_chores(dispatcher)?;
                self.do_chores(dispatcher, !ends_when_done)?;
            }
            self.hold_owed_round(dispatcher)?;
            dispatcher.supply(&mut self.frontier, &self.writer.catalog)?;
            let is_done = (dispatcher.is_idle(&self.frontier)
                && !self.frontier.awaits_retry(now)
                && !self.submissions.is_busy()
                && self.are_others_idle())
                || self.has_reached_max_pages();
            if is_done && ends_when_done {
                // A retry may have fallen due since the last tick.
                self.frontier.queue_due(&self.writer.catalog, now)?;
                if dispatcher.is_idle(&self.frontier) || self.has_reached_max_pages() {
                    break;
                }
                continue;
            }
            if is_done && has_ticked && reported_visits < self.visits {
                self.settle()?;
                // Later rounds are a page or two, all day long.
                if std::mem::take(&mut self.owes_report) {
                    self.control.report(Progress::CaughtUp(&self.report(order)?));
                }
                reported_visits = self.visits;
            }
            if is_done && has_ticked {
                self.rest(dispatcher)?;
            }
            if has_ticked {
                let crawling = Progress::Crawling { fetched: self.visits, waiting: self.frontier.waiting() };
                self.control.report(if is_done { Progress::Idle } else { crawling });
                next_tick = Instant::now() + if is_done { IDLE_TICK } else { BUSY_TICK };
            }
            let first = self.mailbox.1.recv_deadline(next_tick).ok();
            for message in first.into_iter().chain(self.mailbox.1.clone().try_iter().take(64)) {
                match message {
                    Message::Event(event) => {
                        dispatcher.handle(event, &mut self.frontier, &self.writer.catalog, Timestamp::now())?
                    }
                    Message::Visit(visit) => self.record(*visit)?,
                    Message::KeyFetched { proof, file } => self.submissions.learn(proof, file),
                }
            }
        }
        Ok(())
    }

    fn has_reached_max_pages(&self) -> bool {
        self.engine.settings.crawl.max_pages.is_some_and(|most| self.page_requests >= most)
    }

    fn record(&mut self, visit: Visit) -> Result<()> {
        let now = Timestamp::now();
        self.visits += 1;
        self.page_requests += u64::from(visit.was_counted);
        let mut page = self.writer.catalog.page(visit.url.id())?.unwrap_or_else(|| Page::new(visit.url, now));
        let was_stored = page.stored.is_some();
        if let Some(fetch) = visit.fetch {
            page.fetches.add(fetch);
            self.traffic.add(&page.url, &fetch);
        }
        let verdict = self.frontier.observe(&self.writer.catalog, &mut page, visit.observation, now)?;
        match visit.prepared.filter(|_| verdict == Verdict::Store) {
            Some(prepared) => {
                if let Some(cause) = prepared.exclusion.as_ref().filter(|cause| cause.reason == Reason::Noindex) {
                    self.frontier.count_unindexed(&page.url, cause, was_stored);
                }
                self.writer.store(&mut page, prepared, now)?;
            }
            None if was_stored && page.stored.is_none() => self.writer.forget(&mut page)?,
            None => {}
        }
        if let (Some(stored), Some((etag, last_modified))) = (&mut page.stored, visit.new_validators) {
            (stored.etag, stored.last_modified) = (etag, last_modified);
        }
        Ok(self.writer.catalog.save_page(&page)?)
    }

    fn report(&self, order: &CrawlOrder) -> Result<CrawlReport> {
        let seeds: Vec<_> =
            if order.seeds.is_empty() { self.frontier.seeds().collect() } else { order.seeds.iter().collect() };
        let mut failed_seeds = Vec::new();
        for &seed in &seeds {
            failed_seeds.extend(Frontier::seed_failure(&self.writer.catalog, seed)?.map(|cause| (seed.clone(), cause)));
        }
        Ok(CrawlReport {
            summary: self.frontier.summary().clone(),
            took: self.started.elapsed(),
            waiting: self.frontier.waiting(),
            seeds: seeds.len(),
            failed_seeds,
            forgotten_seeds: Vec::new(),
            unmatched_patterns: self.frontier.unmatched_patterns(),
            has_only_folders: !seeds.is_empty() && seeds.iter().all(|seed| seed.is_file()),
            has_tried: self.visits > 0,
            reached_max_pages: self.has_reached_max_pages(),
            was_interrupted: self.control.is_stopped(),
        })
    }
}

impl CrawlReport {
    /// Whether the crawl tried, and got through to nothing that it was sent to.
    pub fn reached_no_seed(&self) -> bool {
        let Summary { new, changed, unchanged, .. } = self.summary;
        self.has_tried && self.failed_seeds.len() == self.seeds && new + changed + unchanged == 0
    }
}
