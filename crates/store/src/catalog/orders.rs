//! The operator's standing orders: sites that are paused, and pages that must stay out.

use serde::{Deserialize, Serialize};
use souluo_model::{Timestamp, coded_enum};

use super::Catalog;
use crate::Result;
use crate::database::params;

coded_enum! {
    pub enum Extent {
        Page = 0 "page",
        /// A URL, and all below it.
        Prefix = 1 "prefix",
        Site = 2 "site",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Removal {
    pub extent: Extent,
    /// A URL, or the name of a site.
    pub target: String,
}

impl Catalog {
    /// Each with its time, the newest first.
    pub fn removals(&self) -> Result<Vec<(Removal, Timestamp)>> {
        self.database.all("SELECT extent, target, made FROM removals ORDER BY made DESC, target", &[], |row| {
            Ok((Removal { extent: row.coded(Extent::from_code)?, target: row.next()? }, Timestamp(row.next()?)))
        })
    }

    pub fn save_removal(&self, removal: &Removal, now: Timestamp) -> Result<()> {
        let insert = "INSERT INTO removals VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        self.write(insert, params![removal.extent.code(), removal.target.as_str(), now])
    }

    pub fn forget_removal(&self, removal: &Removal) -> Result<()> {
        let delete = "DELETE FROM removals WHERE extent = $1 AND target = $2";
        self.write(delete, params![removal.extent.code(), removal.target.as_str()])
    }

    /// Removed sites that the operator has added again, since the last removal.
    pub fn welcomed_back(&self) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.fact("welcomed_back")?.unwrap_or_default())
            .lines()
            .map(str::to_owned)
            .collect())
    }

    pub fn set_welcomed_back(&self, sites: &[String]) -> Result<()> {
        self.set_fact("welcomed_back", sites.join("\n").as_bytes())
    }

    pub fn paused_sites(&self) -> Result<Vec<String>> {
        self.database.all("SELECT site FROM pauses", &[], |row| row.next())
    }

    pub fn set_paused(&self, site: &str, is_paused: bool) -> Result<()> {
        let statement = if is_paused {
            "INSERT INTO pauses VALUES ($1) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM pauses WHERE site = $1"
        };
        self.write(statement, params![site])
    }
}
