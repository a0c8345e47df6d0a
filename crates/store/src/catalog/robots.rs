//! Each origin's robots.txt, as the crawler last read it.

use souluo_model::SiteId;

use super::Catalog;
use crate::Result;
use crate::database::params;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RobotsFile {
    /// The server says that there is none.
    Missing,
    Served(Vec<u8>),
}

impl RobotsFile {
    pub fn bytes(&self) -> &[u8] {
        if let Self::Served(file) = self { file } else { &[] }
    }
}

impl Catalog {
    pub fn save_robots(&self, site: SiteId, robots: &RobotsFile) -> Result<()> {
        let upsert = "INSERT INTO robots VALUES ($1, $2) ON CONFLICT (site) DO UPDATE SET file = excluded.file";
        self.write(upsert, params![site, (*robots != RobotsFile::Missing).then(|| robots.bytes())])
    }

    /// `None` if the crawler has never got an answer.
    pub fn robots(&self, site: SiteId) -> Result<Option<RobotsFile>> {
        self.database.one("SELECT file FROM robots WHERE site = $1", params![site], |row| {
            Ok(row.next::<Option<Vec<u8>>>()?.map_or(RobotsFile::Missing, RobotsFile::Served))
        })
    }
}
