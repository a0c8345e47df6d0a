//! Which sites mirror which.

use souluo_model::{Reason, SiteId};

use super::Catalog;
use crate::Result;
use crate::database::{Row, params};

/// A site that mirrors another, or may. Both are named by their origins.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mirroring {
    pub origin: String,
    pub source: String,
    /// Of the pages that were compared.
    pub agreements: u32,
    pub differences: u32,
}

fn read_mirroring(row: &mut Row) -> Result<Mirroring> {
    Ok(Mirroring { origin: row.next()?, source: row.next()?, agreements: row.next()?, differences: row.next()? })
}

impl Catalog {
    /// Notes that `origin` has a home page with this hash. Returns the origin that had such a home page first.
    pub fn claim_home(&self, outline: u64, origin: &str) -> Result<Option<String>> {
        self.write("DELETE FROM homes WHERE origin = $1 AND outline <> $2", params![origin, outline])?;
        self.write("INSERT INTO homes VALUES ($1, $2) ON CONFLICT (outline) DO NOTHING", params![outline, origin])?;
        self.database.one("SELECT origin FROM homes WHERE outline = $1", params![outline], |row| row.next())
    }

    pub fn mirroring(&self, site: SiteId) -> Result<Option<Mirroring>> {
        let select = "SELECT origin, source, agreements, differences FROM mirrors WHERE site = $1";
        self.database.one(select, params![site], read_mirroring)
    }

    pub fn mirrorings(&self) -> Result<Vec<Mirroring>> {
        let select = "SELECT origin, source, agreements, differences FROM mirrors ORDER BY source, origin";
        self.database.all(select, &[], read_mirroring)
    }

    /// The origins that mirror this site, or may.
    pub fn mirrors_of(&self, source: SiteId) -> Result<Vec<String>> {
        self.database.all("SELECT origin FROM mirrors WHERE source_site = $1", params![source], |row| row.next())
    }

    pub fn set_mirroring(&self, site: SiteId, mirroring: Option<&Mirroring>) -> Result<()> {
        self.write("DELETE FROM mirrors WHERE site = $1", params![site])?;
        let Some(Mirroring { origin, source, agreements, differences }) = mirroring else { return Ok(()) };
        let row = params![site, origin.as_str(), SiteId::of(source), source.as_str(), *agreements, *differences];
        self.write("INSERT INTO mirrors VALUES ($1, $2, $3, $4, $5, $6)", row)
    }

    /// Makes the site's pages that were left out for `reason` due now.
    pub fn make_due(&self, site: SiteId, reason: Reason) -> Result<()> {
        self.call_worker(site, souluo_model::Timestamp(0));
        self.write(
            "UPDATE pages SET next_visit = 0 WHERE status <> 1 AND status = $1 AND reason = $2 AND site = $3",
            params![reason.status().code(), reason.code(), site],
        )
    }
}
