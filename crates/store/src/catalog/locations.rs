//! Which records of the archive are in use, for compaction.

use souluo_model::{PageId, Reason};

use super::Catalog;
use crate::database::{Row, params};
use crate::{Location, Result};

pub(super) fn read_location(row: &mut Row) -> Result<Location> {
    Ok(Location { file: row.unsigned()?, offset: row.unsigned()?, length: row.unsigned()?, before: row.unsigned()? })
}

impl Catalog {
    pub fn each_location(&self, mut visit: impl FnMut(PageId, Location)) -> Result<()> {
        let select = "SELECT id, archive_file, archive_offset, archive_length, archive_before FROM pages
                      WHERE fetched IS NOT NULL";
        self.database.each(select, &[], |row| {
            visit(PageId(row.unsigned()?), read_location(row)?);
            Ok(())
        })
    }

    pub fn location(&self, page: PageId) -> Result<Option<Location>> {
        let select = "SELECT archive_file, archive_offset, archive_length, archive_before FROM pages
                      WHERE id = $1 AND fetched IS NOT NULL";
        self.database.one(select, params![page], read_location)
    }

    /// Points the page at a copy of its record.
    pub fn relocate(&self, page: PageId, to: Location) -> Result<()> {
        let update = "UPDATE pages SET archive_file = $1, archive_offset = $2 WHERE id = $3";
        self.write(update, params![to.file, to.offset, page])
    }

    /// Bytes of records that have fallen out of use since the last compaction.
    pub fn discarded_bytes(&self) -> Result<u64> {
        self.number("discarded_bytes").map(Option::unwrap_or_default)
    }

    pub fn change_discarded_bytes(&self, by: i64) -> Result<()> {
        self.write_late(move |catalog| {
            catalog.set_number("discarded_bytes", catalog.discarded_bytes()?.saturating_add_signed(by))
        })
    }

    /// The size of a sealed archive, which is slow to list.
    pub fn sealed_bytes(&self) -> Result<u64> {
        self.number("archive_bytes").map(Option::unwrap_or_default)
    }

    pub fn set_sealed_bytes(&self, bytes: u64) -> Result<()> {
        self.set_number("archive_bytes", bytes)
    }

    pub(crate) fn add_sealed_bytes(&self, bytes: u64) -> Result<()> {
        self.add_to_number("archive_bytes", bytes)
    }

    /// Pages that still bear the words with which a removed page linked to them.
    pub fn pages_named_by_removed(&self) -> Result<Vec<PageId>> {
        let select = "SELECT named.id FROM pages AS named JOIN pages AS naming ON naming.id = named.referrer
                      WHERE naming.reason = $1";
        self.database.all(select, params![Reason::Removed.code()], |row| row.unsigned().map(PageId))
    }

    /// Commits, and then does as [`crate::Activity::vacuum`].
    pub fn vacuum(&self) -> Result<bool> {
        self.commit()?;
        self.database.vacuum()
    }
}
