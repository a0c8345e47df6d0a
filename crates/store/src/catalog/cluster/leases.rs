//! Which worker crawls which site. All sites on one IP address have the same worker.

use std::time::Duration;

use souluo_model::SiteId;

use super::COMMITTING;
use super::agenda::LONGEST_PAUSE_MILLISECONDS;
use crate::database::params;
use crate::{Catalog, Result};

/// Leases pass to others once they were not renewed for this long, and their worker's session has ended.
pub const LEASE_LASTS: Duration = Duration::from_secs(12);

/// What a worker says between two batches.
#[derive(Debug, Default)]
pub struct Round {
    /// Sites whose server is now known.
    pub located: Vec<(SiteId, String)>,
    pub departures: Vec<Departure>,
    /// How many more sites it would take.
    pub wanted: u64,
    /// How many it has work on.
    pub busy: u64,
}

/// A site that a worker gives up, with nothing under way or uncommitted.
#[derive(Debug)]
pub struct Departure {
    pub site: SiteId,
    /// Until it may be asked again.
    pub pause: Duration,
    /// The worker that gets it, with its whole server.
    pub heir: Option<u64>,
}

/// What a worker learns in return.
#[derive(Debug, Default)]
pub struct Situation {
    /// Its sites that need attention, new ones included, each with its server if that is known.
    pub called: Vec<(SiteId, Option<String>)>,
    /// Located sites that have gone to the worker that has their server.
    pub passed_on: Vec<SiteId>,
    /// The other workers, the oldest first.
    pub colleagues: Vec<Colleague>,
    /// Whether any site that is due has no worker, and whether any has not been attended to.
    pub has_unleased: bool,
    pub has_unattended: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Colleague {
    pub id: u64,
    pub busy: u64,
    /// Whether it wants sites, and finds none.
    pub is_hungry: bool,
}

impl Catalog {
    /// Renews this worker's leases, and trades some. The batch before must be committed.
    pub fn hold_round(&self, round: &Round) -> Result<Situation> {
        let (me, mut situation) = (self.writer(), Situation::default());
        self.begin_round(&round.departures)?;
        let dead = "WITH dead AS (DELETE FROM workers WHERE expires < clock() AND id NOT IN (SELECT id FROM living_writers) RETURNING id)
                    UPDATE leases SET worker = NULL, server = NULL, due = 0 WHERE worker IN (SELECT id FROM dead)";
        self.write(dead, &[])?;
        let locate =
            "UPDATE leases SET server = $1, due = CASE WHEN owner.id = $2 THEN due ELSE clock() END, worker = owner.id
                      FROM (SELECT COALESCE((SELECT worker FROM leases WHERE server = $1 LIMIT 1), $2) AS id) AS owner
                      WHERE site = $3 AND worker = $2 RETURNING worker = $2";
        for (site, server) in &round.located {
            if self.database.one(locate, params![server.as_str(), me, *site], |row| row.next())? != Some(true) {
                situation.passed_on.push(*site);
            }
        }
        let others = "SELECT id, busy, hungry <> 0 AND expires > clock() FROM workers WHERE id <> $1 ORDER BY id";
        situation.colleagues = self.database.all(others, params![me], |row| {
            Ok(Colleague { id: row.unsigned()?, busy: row.unsigned()?, is_hungry: row.next()? })
        })?;
        let free = "SELECT site FROM leases WHERE due <= clock() AND resume <= clock() AND worker IS NULL ORDER BY due LIMIT $1";
        let count = format!("SELECT COUNT(*) FROM ({free}) AS free");
        let workers = situation.colleagues.len() as u64 + 1;
        // Counting further would not change this worker's share.
        let unleased =
            self.database.one(&count, params![round.wanted * workers + 1], |row| row.unsigned())?.unwrap_or(0);
        let taken = round.wanted.min(unleased.div_ceil(workers));
        self.write(&format!("UPDATE leases SET worker = $2 WHERE site IN ({free})"), params![taken, me])?;
        situation.has_unleased = unleased > taken;
        let call = "UPDATE leases SET due = NULL WHERE worker = $1 AND due <= clock() AND resume <= clock() RETURNING site, server";
        situation.called = self.database.all(call, params![me], |row| Ok((SiteId(row.unsigned()?), row.next()?)))?;
        let unattended = "SELECT 1 FROM leases WHERE due <= clock() AND resume <= clock() + $1 LIMIT 1";
        situation.has_unattended =
            self.database.one(unattended, params![LONGEST_PAUSE_MILLISECONDS], |_| Ok(()))?.is_some();
        let renew = "INSERT INTO workers VALUES ($1, clock() + $2, $3, $4) ON CONFLICT (id)
                     DO UPDATE SET expires = excluded.expires, busy = excluded.busy, hungry = excluded.hungry";
        // Until the next round, the sites just called count as work: otherwise the crawl could look finished.
        let busy = round.busy.max(situation.called.len() as u64);
        self.write(renew, params![me, LEASE_LASTS.as_millis() as u64, busy, round.wanted > 0 && unleased == 0])?;
        self.commit().map(|()| situation)
    }

    /// Gives up all leases. `departures` need name only the sites that this worker has attended to.
    pub fn leave_cluster(&self, departures: &[Departure]) -> Result<()> {
        self.begin_round(departures)?;
        self.write("UPDATE leases SET worker = NULL, server = NULL WHERE worker = $1", params![self.writer()])?;
        self.write("DELETE FROM workers WHERE id = $1", params![self.writer()])?;
        self.commit()
    }

    fn begin_round(&self, departures: &[Departure]) -> Result<()> {
        self.begin()?;
        self.database.batch(COMMITTING)?;
        let pause = "UPDATE leases SET resume = clock() + $1, due = CASE
                         WHEN EXISTS (SELECT 1 FROM pages WHERE site = $2 AND priority IS NOT NULL) THEN clock() ELSE due END
                     WHERE site = $2";
        // The heir is called to every site, so that it gives up those without work.
        let bequeath = "UPDATE leases SET worker = workers.id, due = clock() FROM workers
                        WHERE workers.id = $1 AND worker = $2 AND server = (SELECT server FROM leases WHERE site = $3)";
        let release = "UPDATE leases SET worker = NULL, server = NULL WHERE site = $1 AND worker = $2";
        for &Departure { site, pause: length, heir } in departures {
            self.write(pause, params![length.as_millis() as u64, site])?;
            self.write(bequeath, params![heir, self.writer(), site])?;
            self.write(release, params![site, self.writer()])?;
        }
        Ok(())
    }

    pub fn has_writers(&self) -> Result<bool> {
        Ok(self.count("SELECT COUNT(*) FROM living_writers")? > 0)
    }

    /// How many processes crawl now.
    pub fn count_workers(&self) -> Result<u64> {
        self.count("SELECT COUNT(*) FROM workers WHERE id IN (SELECT id FROM living_writers)")
    }
}
