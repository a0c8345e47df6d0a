//! What the crawler does between pages: commits, `learn`, and the jobs of other commands.

use std::sync::Arc;
use std::time::{Duration, Instant};

use souluo_crawl::Dispatcher;
use souluo_model::Timestamp;

use super::{COMMIT_EVERY, Crawler, PUBLISH_EVERY};
use crate::jobs::Job;
use crate::{Change, Changed, CompactReport, Error, LearnReport, Result};

/// `learn` holds the crawl up, so it runs after a pause this many times as long as it took.
const LEARN_PAUSE_FACTOR: u32 = 50;
/// And while pages keep coming, no more often than this.
const LEARN_EVERY: Duration = Duration::from_secs(30);
/// How long compaction may hold the crawl up at each tick.
const COMPACT_FOR: Duration = Duration::from_millis(25);
const TAKE_SHOWN_EVERY: Duration = Duration::from_secs(30);
/// Each saving writes a few rows for every site that was asked since the last.
const SAVE_TRAFFIC_EVERY: Duration = Duration::from_secs(2);
const EXPIRE_TRAFFIC_EVERY: Duration = Duration::from_secs(600);

/// When each chore was last done.
pub struct Times {
    committed: Instant,
    published: Instant,
    learnt: Instant,
    learning_took: Duration,
    took_shown: Option<Instant>,
    saved_traffic: Instant,
    expired_traffic: Option<Instant>,
}

impl Times {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            committed: now,
            published: now,
            learnt: now,
            learning_took: Duration::ZERO,
            took_shown: None,
            saved_traffic: now,
            expired_traffic: None,
        }
    }
}

impl Crawler<'_> {
    pub(super) fn do_chores(&mut self, dispatcher: &mut Dispatcher, learns: bool) -> Result<()> {
        // A worker may change only its own sites, so in a cluster this waits for `learn`.
        if self.membership.is_none() && self.chores.took_shown.is_none_or(|time| time.elapsed() > TAKE_SHOWN_EVERY) {
            self.take_shown()?;
        }
        if self.chores.saved_traffic.elapsed() > SAVE_TRAFFIC_EVERY {
            self.save_traffic()?;
        }
        while let Some((id, request)) = self.activity.take_job()? {
            let reply = self.do_job(&request, dispatcher)?;
            self.activity.finish_job(id, &reply)?;
        }
        if self.writer.is_compaction_due() && self.is_eldest() {
            // It may commit, and the frontier's counts belong with its pages.
            self.frontier.flush(&self.writer.catalog)?;
            match self.membership {
                Some(_) => self.alone(|crawler| crawler.writer.compact_if_due(crawler.control))?,
                None => drop(self.writer.compact_for(COMPACT_FOR, self.control)?),
            }
        }
        let is_time_to_learn = learns && self.chores.learnt.elapsed() > LEARN_EVERY.max(self.learn_pause());
        if is_time_to_learn && self.is_eldest() && self.writer.has_unlearnt()? {
            self.learn_unless_done()?;
        } else if self.chores.published.elapsed() > PUBLISH_EVERY && self.writer.has_unpublished() {
            self.publish()?;
        } else if self.chores.committed.elapsed() > COMMIT_EVERY && self.membership.is_none() {
            self.commit()?;
        }
        Ok(())
    }

    /// With nothing left to fetch, there is no reason to keep pages waiting.
    pub(super) fn settle(&mut self) -> Result<()> {
        crate::write::release_parsers();
        self.save_traffic()?;
        if self.chores.learnt.elapsed() >= self.learn_pause() && self.writer.has_unlearnt()? {
            self.learn_unless_done()
        } else {
            self.publish()
        }
    }

    /// Another worker may have been first.
    fn learn_unless_done(&mut self) -> Result<()> {
        self.alone(|crawler| {
            if crawler.membership.is_some() {
                crawler.take_shown()?;
            }
            if crawler.writer.has_unlearnt()? { crawler.learn(false).map(drop) } else { Ok(()) }
        })
    }

    pub(super) fn take_shown(&mut self) -> Result<()> {
        self.chores.took_shown = Some(Instant::now());
        for (page, times) in self.activity.take_shown()? {
            self.frontier.add_shown(&self.writer.catalog, page, times, Timestamp::now())?;
        }
        Ok(())
    }

    pub(super) fn save_traffic(&mut self) -> Result<()> {
        self.chores.saved_traffic = Instant::now();
        if self.chores.expired_traffic.is_none_or(|time| time.elapsed() > EXPIRE_TRAFFIC_EVERY) {
            self.chores.expired_traffic = Some(Instant::now());
            self.writer.catalog.expire_traffic(Timestamp::now())?;
        }
        Ok(self.writer.catalog.add_traffic(std::mem::take(&mut self.traffic))?)
    }

    fn learn_pause(&self) -> Duration {
        self.chores.learning_took * LEARN_PAUSE_FACTOR
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        self.frontier.flush(&self.writer.catalog)?;
        self.chores.committed = Instant::now();
        self.writer.commit()
    }

    pub(super) fn publish(&mut self) -> Result<()> {
        self.commit()?;
        self.chores.published = Instant::now();
        self.writer.start_publishing()
    }

    pub(super) fn learn(&mut self, is_full: bool) -> Result<LearnReport> {
        let started = Instant::now();
        self.frontier.flush(&self.writer.catalog)?;
        let report = self.writer.learn_from(is_full, self.control)?;
        let copying = report.copying.iter().map(|(&site, &(judged, copied))| (site, judged, copied));
        self.frontier.set_copying(&self.writer.catalog, copying)?;
        self.take_standings()?;
        (self.chores.learnt, self.chores.learning_took) = (Instant::now(), started.elapsed());
        Ok(report)
    }

    fn compact(&mut self) -> Result<CompactReport> {
        let report = self.writer.compact(self.control)?;
        self.take_standings().map(|()| report)
    }

    fn take_standings(&mut self) -> Result<()> {
        self.frontier.set_standings(&self.writer.catalog, Arc::new(self.writer.catalog.standings()?))?;
        self.commit()
    }

    fn change(&mut self, change: &Change, dispatcher: &mut Dispatcher) -> Result<Changed> {
        let changed = change.apply(&mut self.writer, &mut self.frontier)?;
        changed.urged.iter().for_each(|&site| dispatcher.start_afresh(site));
        self.owes_report |= matches!(change, Change::Add { .. } | Change::Recrawl(_));
        if changed.needs_learning {
            self.learn(false)?;
        }
        Ok(changed)
    }

    /// A job that fails is its sender's problem. But if the data folder is at fault, the batch may be half written: this
    /// writer then ends without committing it, and the sender tries by itself.
    fn do_job(&mut self, request: &str, dispatcher: &mut Dispatcher) -> Result<String> {
        fn reply<T: serde::Serialize>(outcome: Result<T>) -> Result<String> {
            match outcome {
                Err(error) if error.is_of_storage() => Err(error),
                outcome => Ok(crate::jobs::reply(&outcome)),
            }
        }
        self.commit()?;
        let reply = match serde_json::from_str(request) {
            Ok(Job::Crawl(order)) => reply(self.take_order(&order)),
            Ok(Job::Import(order)) => reply(crate::import::import(&mut self.writer, &order, self.control)),
            Ok(Job::Learn { is_full }) => reply(self.learn(is_full)),
            Ok(Job::Compact) => reply(self.compact()),
            Ok(Job::Reindex) => reply(self.writer.reindex(self.control)),
            Ok(Job::Repair(repair)) => reply(self.writer.repair(&repair, self.control)),
            Ok(Job::MendIndex) => reply(self.writer.mend_index(self.control)),
            Ok(Job::Change(change)) => reply(self.change(&change, dispatcher)),
            Err(_) => {
                reply::<()>(Err(Error::HandedOver("the running Souluo is of another version: restart it".to_owned())))
            }
        }?;
        self.commit()?;
        Ok(reply)
    }
}
