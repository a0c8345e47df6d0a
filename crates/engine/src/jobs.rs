//! One process writes to a data folder. Others become the writer when they can, and hand it their work when not.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use souluo_model::Timestamp;
use souluo_store::JobState;

use crate::write::Writer;
use crate::{Change, Control, CrawlOrder, Engine, Error, ImportOrder, Progress, Result};

const POLL: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Job {
    Crawl(CrawlOrder),
    Import(ImportOrder),
    Learn { is_full: bool },
    Compact,
    Reindex,
    Repair(crate::Repair),
    MendIndex,
    Change(Change),
}

pub enum Turn<T> {
    Ours(Box<Writer>),
    /// The running writer did the job.
    Done(T),
}

/// A job's outcome, as the writer sends it back.
pub fn reply<T: Serialize>(outcome: &Result<T>) -> String {
    serde_json::to_string(&outcome.as_ref().map_err(ToString::to_string)).expect("reports are plain data")
}

pub fn take_turn<T: DeserializeOwned>(engine: &Engine, job: &Job, control: &Control) -> Result<Turn<T>> {
    let Engine { folder, index, .. } = engine;
    if let Some(lock) = folder.try_lock()? {
        return Ok(Turn::Ours(Box::new(Writer::open(folder, index, lock, control)?)));
    }
    // Nobody has asked for that one, and the writer may be this very process.
    if !matches!(job, Job::MendIndex) {
        control.report(Progress::HandedOver);
    }
    let activity = folder.activity()?;
    let request = serde_json::to_string(job).map_err(|error| Error::HandedOver(error.to_string()))?;
    let mut id = activity.send_job(&request, Timestamp::now())?;
    loop {
        std::thread::sleep(POLL);
        // The lock first: a writer that has gone can no longer change the job's state.
        let lock = folder.try_lock()?;
        let state = activity.job_state(id)?;
        if lock.is_some() || control.is_stopped() || matches!(state, JobState::Done(_)) {
            activity.withdraw_job(id)?;
        }
        match (state, lock) {
            (JobState::Done(reply), _) => {
                let outcome = serde_json::from_str::<std::result::Result<T, String>>(&reply)
                    .unwrap_or_else(|error| Err(error.to_string()));
                return outcome.map(Turn::Done).map_err(Error::HandedOver);
            }
            _ if control.is_stopped() => return Err(Error::Interrupted),
            (_, Some(lock)) => return Ok(Turn::Ours(Box::new(Writer::open(folder, index, lock, control)?))),
            (JobState::Missing, None) => id = activity.send_job(&request, Timestamp::now())?,
            (JobState::Waiting, None) => {}
        }
    }
}
