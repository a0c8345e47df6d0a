//! What any process may write: jobs for the writer, submissions, and what visitors searched for and saw.
//!
//! It has its own file, because SQLite admits one writer to a file and a crawl keeps the catalog's busy.

mod audits;
mod console;
mod jobs;
mod log;
mod submissions;

use std::path::Path;

pub use jobs::JobState;
pub use log::Logged;
use souluo_model::PageId;
pub use submissions::{Proposal, Submission};

use crate::Result;
use crate::database::{Database, Place, params};

const MIGRATIONS: &[&str] = &[include_str!("schema.sql"), include_str!("schema_2.sql"), include_str!("schema_3.sql")];

pub struct Activity {
    database: Database,
}

fn new_id() -> u64 {
    uuid::Uuid::new_v4().as_u64_pair().1
}

impl Activity {
    pub(crate) fn open(place: &Place) -> Result<Self> {
        Ok(Self { database: Database::open_at(place, "activity", MIGRATIONS)? })
    }

    /// Adds all but the jobs to `target`.
    pub fn copy_into(&self, target: &Self) -> Result<()> {
        target.database.transaction(|| {
            self.database.copy_tables(&target.database, MIGRATIONS)?;
            target.database.send("DELETE FROM jobs", &[])
        })
    }

    /// Leaves no trace of deleted rows in the file or its log. Returns false if a reader still needs the log.
    pub fn vacuum(&self) -> Result<bool> {
        self.database.vacuum()
    }

    /// Writes what is committed to a new file.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        self.database.copy_to(path)
    }

    /// Reads the whole file, and fails if it is damaged.
    pub fn verify(&self) -> Result<()> {
        self.database.verify()
    }

    /// Adds to the times that each page was among the top results.
    pub fn add_shown(&self, pages: impl IntoIterator<Item = (PageId, u32)>) -> Result<()> {
        let upsert =
            "INSERT INTO shown VALUES ($1, $2) ON CONFLICT (page) DO UPDATE SET times = shown.times + excluded.times";
        let mut pages: Vec<_> = pages.into_iter().collect();
        // In one order, so that two servers never wait for each other's rows.
        pages.sort_unstable_by_key(|(page, _)| page.0);
        self.database.transaction(|| {
            pages.into_iter().try_for_each(|(page, times)| self.database.send(upsert, params![page, times]))
        })
    }

    /// The counts since the last call.
    pub fn take_shown(&self) -> Result<Vec<(PageId, u32)>> {
        self.database
            .all("DELETE FROM shown RETURNING page, times", &[], |row| Ok((PageId(row.unsigned()?), row.next()?)))
    }
}
