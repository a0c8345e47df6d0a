//! Work that a command hands to the running writer.

use souluo_model::Timestamp;

use super::{Activity, new_id};
use crate::Result;
use crate::database::params;

#[derive(Debug, PartialEq, Eq)]
pub enum JobState {
    Waiting,
    Done(String),
    /// Withdrawn, or discarded by a new writer.
    Missing,
}

impl Activity {
    pub fn send_job(&self, request: &str, now: Timestamp) -> Result<u64> {
        let id = new_id();
        self.database.execute("INSERT INTO jobs VALUES ($1, $2, $3, 0, NULL)", params![id, now, request])?;
        Ok(id)
    }

    pub fn job_state(&self, id: u64) -> Result<JobState> {
        let reply = self.database.one("SELECT reply FROM jobs WHERE id = $1", params![id], |row| row.next())?;
        Ok(reply.map_or(JobState::Missing, |reply: Option<String>| reply.map_or(JobState::Waiting, JobState::Done)))
    }

    pub fn withdraw_job(&self, id: u64) -> Result<()> {
        self.database.execute("DELETE FROM jobs WHERE id = $1", params![id]).map(drop)
    }

    /// The oldest job that nobody has taken, with its id.
    pub fn take_job(&self) -> Result<Option<(u64, String)>> {
        let oldest = "SELECT id, request FROM jobs WHERE taken = 0 ORDER BY sent LIMIT 1";
        let Some(job) = self.database.one(oldest, &[], |row| Ok((row.unsigned()?, row.next()?)))? else {
            return Ok(None);
        };
        let taken = self.database.execute("UPDATE jobs SET taken = 1 WHERE id = $1 AND taken = 0", params![job.0])?;
        Ok((taken > 0).then_some(job))
    }

    pub fn finish_job(&self, id: u64, reply: &str) -> Result<()> {
        self.database.execute("UPDATE jobs SET reply = $1 WHERE id = $2", params![reply, id]).map(drop)
    }

    /// A new writer drops unfinished jobs: a sender that still waits sends its job again.
    pub fn discard_unfinished_jobs(&self) -> Result<()> {
        self.database.execute("DELETE FROM jobs WHERE reply IS NULL", &[]).map(drop)
    }
}
