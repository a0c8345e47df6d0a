//! Small records of the console's, such as who is signed in. Any server can take the next request.

use souluo_model::Timestamp;

use super::Activity;
use crate::Result;
use crate::database::params;

impl Activity {
    /// Only the newest `most` of a kind are kept.
    pub fn add_record(&self, kind: &str, name: &str, value: &str, most: u32, now: Timestamp) -> Result<()> {
        self.database.execute("INSERT INTO console VALUES ($1, $2, $3, $4)", params![kind, name, now, value])?;
        let trim = "DELETE FROM console WHERE kind = $1 AND name NOT IN
                    (SELECT name FROM console WHERE kind = $1 ORDER BY made DESC LIMIT $2)";
        self.database.execute(trim, params![kind, most]).map(drop)
    }

    /// With `None`, it deletes. A record that has gone stays so.
    pub fn change_record(&self, kind: &str, name: &str, value: Option<&str>) -> Result<()> {
        let changed = match value {
            Some(value) => self
                .database
                .execute("UPDATE console SET value = $1 WHERE kind = $2 AND name = $3", params![value, kind, name]),
            None => self.database.execute("DELETE FROM console WHERE kind = $1 AND name = $2", params![kind, name]),
        };
        changed.map(drop)
    }

    /// Names and values, the newest first.
    pub fn records(&self, kind: &str) -> Result<Vec<(String, String)>> {
        let select = "SELECT name, value FROM console WHERE kind = $1 ORDER BY made DESC";
        self.database.all(select, params![kind], |row| Ok((row.next()?, row.next()?)))
    }
}
