//! The crawler as one worker of a cluster: it trades leases between its batches, and learns and compacts alone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use souluo_crawl::{Dispatcher, Frontier, Leases};
use souluo_model::Timestamp;
use souluo_store::Turn;

use super::{COMMIT_EVERY, Crawler};
use crate::Result;

/// While sites change hands, each step of that takes a round.
const TRADE_EVERY: Duration = Duration::from_millis(150);

pub struct Membership {
    leases: Leases,
    last_round: Instant,
    /// Whether it has had a turn alone since.
    owes_round: bool,
    /// That of the templates and link ranks in use.
    learnt_revision: u64,
}

impl Crawler<'_> {
    /// Does nothing outside a cluster. Until now the crawler has had the catalog to itself.
    pub(super) fn join_cluster(&mut self, dispatcher: &mut Dispatcher) -> Result<()> {
        if !self.writer.catalog.is_shared() {
            return Ok(());
        }
        self.frontier.share();
        let learnt_revision = self.writer.catalog.learnt_revision()?;
        self.membership = Some(Membership {
            leases: Leases::default(),
            last_round: Instant::now(),
            owes_round: false,
            learnt_revision,
        });
        self.hold_round(dispatcher)
    }

    /// Afterwards it has the catalog to itself again, unless it has been stopped.
    pub(super) fn leave_cluster(&mut self, dispatcher: &mut Dispatcher) -> Result<()> {
        if self.membership.is_none() {
            return Ok(());
        }
        self.save_traffic()?;
        self.publish()?;
        if let Some(membership) = self.membership.take() {
            membership.leases.leave(&mut self.frontier, dispatcher, &self.writer.catalog)?;
        }
        if self.control.is_stopped() { Ok(()) } else { self.take_turn(Turn::Alone).and_then(|()| self.take_shown()) }
    }

    pub(super) fn do_cluster_chores(&mut self, dispatcher: &mut Dispatcher) -> Result<()> {
        let Some(Membership { leases, last_round, .. }) = &self.membership else { return Ok(()) };
        let pause = if leases.is_trading() { TRADE_EVERY } else { COMMIT_EVERY };
        // What was submitted has gone out as notes, and the crawl must not look finished before they are seen.
        if last_round.elapsed() < pause && !self.submissions.is_busy() {
            return Ok(());
        }
        let returning = self.frontier.take_returning();
        if !returning.is_empty() {
            self.alone(|crawler| {
                let mut frontier = Frontier::open(&crawler.writer.catalog, &crawler.engine.settings.crawl)?;
                frontier.let_return(&crawler.writer.catalog, &returning, Timestamp::now())?;
                // Another turn, so that this worker's own frontier reads the changes too.
                crawler.take_turn(Turn::Alone)
            })?;
        }
        self.hold_round(dispatcher)?;
        if self.is_eldest() && self.writer.catalog.first_abandoned_revision()?.is_some() {
            // Whoever has a turn alone indexes what others have left.
            self.alone(|_| Ok(()))?;
        }
        Ok(())
    }

    /// Others may have given orders just before or after this worker's turn alone. Call it before fetching again.
    pub(super) fn hold_owed_round(&mut self, dispatcher: &mut Dispatcher) -> Result<()> {
        let is_owed = self.membership.as_mut().is_some_and(|membership| std::mem::take(&mut membership.owes_round));
        if is_owed { self.hold_round(dispatcher) } else { Ok(()) }
    }

    fn hold_round(&mut self, dispatcher: &mut Dispatcher) -> Result<()> {
        loop {
            self.commit()?;
            let Some(Membership { leases, last_round, .. }) = &mut self.membership else { return Ok(()) };
            let turns = self.writer.catalog.news()?.turns;
            leases.renew(&mut self.frontier, dispatcher, &self.writer.catalog)?;
            self.writer.take_turn(Turn::Shared, self.control)?;
            leases.attend(&mut self.frontier, dispatcher, &self.writer.catalog)?;
            *last_round = Instant::now();
            // An order given meanwhile comes with notes, which must be read before its pages are fetched.
            if self.writer.catalog.news()?.turns == turns {
                return self.follow_lessons();
            }
        }
    }

    /// Runs `work` while no other worker writes.
    pub(super) fn alone<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.writer.catalog.turn() != Some(Turn::Shared) {
            return work(self);
        }
        self.take_turn(Turn::Alone)?;
        let outcome = work(self)?;
        self.membership.iter_mut().for_each(|membership| membership.owes_round = true);
        self.take_turn(Turn::Shared).map(|()| outcome)
    }

    fn take_turn(&mut self, turn: Turn) -> Result<()> {
        self.commit()?;
        self.writer.take_turn(turn, self.control)?;
        self.frontier.catch_up(&self.writer.catalog)?;
        self.follow_lessons()
    }

    fn follow_lessons(&mut self) -> Result<()> {
        let (Some(membership), catalog) = (&mut self.membership, &self.writer.catalog) else { return Ok(()) };
        let learnt = catalog.learnt_revision()?;
        if std::mem::replace(&mut membership.learnt_revision, learnt) != learnt {
            self.writer.templates.replace(catalog.templates()?.into_iter());
            self.frontier.adopt_standings(Arc::new(catalog.standings()?));
        }
        Ok(())
    }

    /// Whether it is this process that does the chores which one is enough for.
    pub(super) fn is_eldest(&self) -> bool {
        self.membership.as_ref().is_none_or(|membership| membership.leases.is_eldest(&self.writer.catalog))
    }

    pub(super) fn are_others_idle(&self) -> bool {
        self.membership.as_ref().is_none_or(|membership| membership.leases.is_cluster_idle())
    }
}
