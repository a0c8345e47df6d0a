//! What `learn` keeps for its next run, and the pages that have changed since. Both are safe to lose.

use souluo_model::PageId;

use super::{Catalog, PackedLinks};
use crate::Result;
use crate::database::params;

/// A page that was stored or forgotten since the last `learn`, with the links that it had then.
pub struct ChangedPage {
    pub page: PageId,
    pub earlier_links: PackedLinks,
}

impl Catalog {
    /// Call before changing a page's links or prints. Without a memo there is nothing to compare with, and no note.
    pub fn note_change(&self, page: PageId) -> Result<()> {
        let insert = "INSERT INTO changes SELECT $1, (SELECT packed FROM links WHERE page = $1)
                      FROM facts WHERE name = 'memo' ON CONFLICT DO NOTHING";
        self.write(insert, params![page])
    }

    pub fn count_changes(&self) -> Result<u64> {
        self.count("SELECT COUNT(*) FROM changes")
    }

    pub fn changes(&self) -> Result<Vec<ChangedPage>> {
        self.database.all("SELECT page, links FROM changes", &[], |row| {
            let (page, links) = (PageId(row.unsigned()?), row.next::<Option<_>>()?);
            Ok(ChangedPage { page, earlier_links: PackedLinks(links.unwrap_or_default()) })
        })
    }

    /// The head that the memo was last sealed with, unless any of its rows is missing.
    pub fn memo_head(&self) -> Result<Option<Vec<u8>>> {
        if self.number("memo_rows")? == Some(self.memo_rows()?) { self.fact("memo") } else { Ok(None) }
    }

    /// Rows of one kind are read back in the order in which they were added.
    pub fn add_to_memo(&self, kind: u8, packed: &[u8]) -> Result<()> {
        let insert = "INSERT INTO memo SELECT $1, COALESCE(MAX(number), 0) + 1, $2 FROM memo WHERE kind = $1";
        self.write(insert, params![kind, packed])
    }

    pub fn each_memo_row(&self, kind: u8, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let select = "SELECT packed FROM memo WHERE kind = $1 ORDER BY number";
        self.database.each(select, params![kind], |row| row.bytes().map(&mut visit))
    }

    /// Declares that the memo takes in all changes so far.
    pub fn seal_memo(&self, head: &[u8]) -> Result<()> {
        self.set_fact("memo", head)?;
        self.set_number("memo_rows", self.memo_rows()?)?;
        self.write("DELETE FROM changes", &[])
    }

    pub fn forget_memo(&self) -> Result<()> {
        let statements = ["DELETE FROM facts WHERE name = 'memo'", "DELETE FROM memo", "DELETE FROM changes"];
        statements.into_iter().try_for_each(|statement| self.write(statement, &[]))
    }

    fn memo_rows(&self) -> Result<u64> {
        self.count("SELECT COUNT(*) FROM memo")
    }
}
