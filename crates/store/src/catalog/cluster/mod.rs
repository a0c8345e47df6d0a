//! Many writers on one catalog. Workers write side by side, each to the sites that it has leased; any other work that
//! writes does so alone. The few rows that all of them change are changed at the commit, one writer at a time.
//!
//! Turns and leases belong to the session that also writes. So a writer that has lost them cannot commit.

mod agenda;
mod files;
mod leases;

use std::cell::{Cell, RefCell};
use std::time::Duration;

use foldhash::HashMap;
pub use leases::{Colleague, Departure, LEASE_LASTS, Round, Situation};
use souluo_model::{SiteId, Timestamp};

use super::Catalog;
use crate::Result;
use crate::database::params;

pub(super) const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// The keys of advisory locks. The first number spells a part of the name, to keep clear of other programs'.
const TURN: &str = "1397641217, 1";
const COMMITTING: &str = "SELECT pg_advisory_xact_lock(1397641217, 2)";
const WRITERS: u32 = 1_397_641_218;

/// A writer that says nothing for this long has stalled, and the server ends its session.
const PATIENCE: Duration = Duration::from_secs(20);
/// A wait for a turn is broken off this often, to see whether it is still wanted.
const WAIT: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// No other process writes.
    Alone,
    /// Other workers write too.
    Shared,
}

/// Numbers that change when what a worker keeps in memory may be out of date.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct News {
    /// Somebody has written alone, and may have changed anything.
    pub turns: u64,
    /// Seeds or mirrors have changed.
    pub notices: u64,
}

type LateWrite = Box<dyn FnOnce(&Catalog) -> Result<()> + Send>;

#[derive(Default)]
pub(super) struct Membership {
    writer: Cell<Option<u64>>,
    turn: Cell<Option<Turn>>,
    late_writes: RefCell<Vec<LateWrite>>,
    /// When each site that this batch has changed next needs a worker.
    due: RefCell<HashMap<SiteId, Timestamp>>,
    has_notices: Cell<bool>,
}

impl Catalog {
    /// Whether other processes may write too.
    pub fn is_shared(&self) -> bool {
        self.database.postgres().is_some()
    }

    /// This connection's number among the cluster's writers, once it has had a turn.
    pub fn writer(&self) -> Option<u64> {
        self.membership.writer.get()
    }

    pub fn turn(&self) -> Option<Turn> {
        self.membership.turn.get()
    }

    /// Ends any earlier turn, which must be committed. Returns false if the turn did not come within a few seconds.
    pub fn try_take_turn(&self, turn: Turn) -> Result<bool> {
        let Some(postgres) = self.database.postgres() else { return Ok(true) };
        self.end_turn()?;
        if self.writer().is_none() {
            postgres.pin(PATIENCE)?;
            let writer = self.count("SELECT nextval('writers')")?;
            postgres.batch(&format!("SELECT pg_advisory_lock({WRITERS}, {writer})"))?;
            self.membership.writer.set(Some(writer));
        }
        if !postgres.try_for(WAIT, &turn.statement("lock"))? {
            return Ok(false);
        }
        self.membership.turn.set(Some(turn));
        // A worker that is silent has stalled. Work that is done alone may well compute for long.
        postgres.set_heartbeat(turn == Turn::Alone);
        if turn == Turn::Alone {
            self.add_to_number("turns", 1)?;
            // The index refuses a revision below one that it has seen, as a catalog restored from a dump would give.
            self.write("SELECT setval('revisions', GREATEST(nextval('revisions'), clock() * 1000))", &[])?;
            self.commit()?;
        }
        Ok(true)
    }

    pub fn end_turn(&self) -> Result<()> {
        debug_assert!(self.turn().is_none() || !self.has_uncommitted());
        self.membership.turn.take().map_or(Ok(()), |turn| self.database.batch(&turn.statement("unlock")))
    }

    pub fn news(&self) -> Result<News> {
        Ok(News { turns: self.number("turns")?.unwrap_or(0), notices: self.number("notices")?.unwrap_or(0) })
    }

    /// Holds `key` until the commit, unless another worker does.
    pub fn try_lock_key(&self, key: u64) -> Result<bool> {
        if self.turn() != Some(Turn::Shared) {
            return Ok(true);
        }
        self.begin()?;
        self.database
            .one("SELECT pg_try_advisory_xact_lock($1)", params![key], |row| row.next())
            .map(Option::unwrap_or_default)
    }

    /// Has all workers read seeds and mirrors again after the commit.
    pub fn give_notice(&self) {
        self.membership.has_notices.set(self.is_shared());
    }

    /// For rows that every worker changes. Written at once, each would hold the others up until the commit.
    pub(super) fn write_late(&self, write: impl FnOnce(&Self) -> Result<()> + Send + 'static) -> Result<()> {
        if self.turn() != Some(Turn::Shared) {
            return write(self);
        }
        self.membership.late_writes.borrow_mut().push(Box::new(write));
        self.begin()
    }

    /// The last step before a commit.
    pub(super) fn write_shared_rows(&self) -> Result<()> {
        let Membership { late_writes, due, has_notices, .. } = &self.membership;
        if late_writes.borrow().is_empty() && due.borrow().is_empty() && !has_notices.get() {
            return Ok(());
        }
        self.database.batch(COMMITTING)?;
        late_writes.take().into_iter().try_for_each(|write| write(self))?;
        if has_notices.take() {
            self.set_number("notices", self.news()?.notices + 1)?;
        }
        let upsert = "INSERT INTO leases (site, due) VALUES ($1, GREATEST($2, clock()))
                      ON CONFLICT (site) DO UPDATE SET due = excluded.due WHERE leases.due IS NULL OR leases.due > excluded.due";
        due.take().into_iter().try_for_each(|(site, time)| self.write(upsert, params![site, time]))
    }

    /// A number for the batch that is being written, above that of every batch committed so far. In a cluster the batch
    /// counts as missing from the index until [`Self::mark_indexed`].
    pub fn new_revision(&self) -> Result<u64> {
        let revision = match self.writer() {
            None => self.revision()? + 1,
            Some(writer) => {
                let revision = self.count("SELECT nextval('revisions')")?;
                self.write("INSERT INTO unindexed VALUES ($1, $2)", params![revision, writer])?;
                revision
            }
        };
        self.raise_number("revision", revision).map(|()| revision)
    }

    /// Whether an index was ever built from this catalog. If not, any that is there belongs to another.
    pub fn has_index(&self) -> Result<bool> {
        Ok(self.number("has_index")?.is_some())
    }

    pub fn set_has_index(&self) -> Result<()> {
        self.set_number("has_index", 1)
    }

    /// Of this writer's batches.
    pub fn mark_indexed(&self, up_to: u64) -> Result<()> {
        let delete = "DELETE FROM unindexed WHERE writer = $1 AND revision <= $2";
        self.writer().map_or(Ok(()), |writer| self.write(delete, params![writer, up_to]))
    }

    /// The earliest batch whose writer has gone before the index had it.
    pub fn first_abandoned_revision(&self) -> Result<Option<u64>> {
        let select = "SELECT MIN(revision) FROM unindexed WHERE writer NOT IN (SELECT id FROM living_writers)";
        self.database.one(select, &[], |row| row.optional_unsigned()).map(Option::flatten)
    }

    /// Makes the abandoned batches this writer's own, and returns the earliest.
    pub fn adopt_abandoned_revisions(&self) -> Result<Option<u64>> {
        let update =
            "UPDATE unindexed SET writer = $1 WHERE writer NOT IN (SELECT id FROM living_writers) RETURNING revision";
        Ok(self.database.all(update, params![self.writer()], |row| row.unsigned())?.into_iter().min())
    }

    /// Derives the cluster's own tables from a catalog that has just been copied in.
    pub(super) fn derive_cluster_tables(&self) -> Result<()> {
        let insert = "INSERT INTO leases (site, due)
                      SELECT site, MIN(CASE WHEN priority IS NULL THEN next_visit ELSE 0 END) FROM pages
                      WHERE priority IS NOT NULL OR next_visit IS NOT NULL GROUP BY site
                      ON CONFLICT (site) DO UPDATE SET due = excluded.due";
        self.write(insert, &[])
    }
}

impl Turn {
    fn statement(self, action: &str) -> String {
        format!("SELECT pg_advisory_{action}{}({TURN})", if self == Self::Shared { "_shared" } else { "" })
    }
}
