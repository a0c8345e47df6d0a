//! The cluster's copies of the small files that an operator edits: tokens and ranking rules.

use crate::database::params;
use crate::{Catalog, Result};

impl Catalog {
    pub(crate) fn shared_file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let content =
            self.database.one("SELECT content FROM files WHERE name = $1", params![name], |row| row.next())?;
        Ok(content.flatten())
    }

    /// Changes when the file does. It is 0 outside a cluster.
    pub fn shared_file_version(&self, name: &str) -> Result<u64> {
        if !self.is_shared() {
            return Ok(0);
        }
        let select = "SELECT version FROM files WHERE name = $1";
        self.database.one(select, params![name], |row| row.unsigned()).map(Option::unwrap_or_default)
    }

    /// Does nothing if the file holds other than `expected`. `None` stands for no file.
    pub(crate) fn swap_shared_file(&self, name: &str, expected: Option<&[u8]>, content: Option<&[u8]>) -> Result<()> {
        let upsert = "INSERT INTO files VALUES ($1, $2, 1) ON CONFLICT (name) DO UPDATE
                      SET content = excluded.content, version = files.version + 1 WHERE files.content IS NOT DISTINCT FROM $3";
        self.database.execute(upsert, params![name, content, expected]).map(drop)
    }
}
