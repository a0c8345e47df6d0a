//! A note in the archive of the catalog's last revision, by which a catalog that was restored alone is known.
//!
//! Without it, the records that such a catalog lacks would look like the leavings of a crash, which compaction deletes.

use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::{Catalog, DataFolder, Result};

impl DataFolder {
    fn witness_path(&self) -> PathBuf {
        self.path().join("archive/.revision")
    }

    /// For a revision that is committed. A note that lags behind does no harm, so it is not synced and may fail.
    pub fn note_revision(&self, revision: u64) {
        if self.is_shared() {
            return;
        }
        let file = File::options().write(true).create(true).truncate(false).open(self.witness_path());
        let _ = file.and_then(|file| file.write_all_at(format!("{revision:020}\n").as_bytes(), 0));
    }

    /// The archive files that hold pages which were committed to a later state of the catalog than this one.
    pub fn unclaimed_files(&self, catalog: &Catalog) -> Result<Option<RangeInclusive<u64>>> {
        // The note first: a writer may commit meanwhile.
        let noted = fs::read_to_string(self.witness_path()).ok().and_then(|text| text.trim().parse::<u64>().ok());
        let known = catalog.unclaimed_files()?;
        if self.is_shared() || noted <= Some(catalog.revision()?) {
            return Ok(known);
        }
        let ((tail, length), files) = (catalog.archive_tail()?.unwrap_or_default(), self.archive().files()?);
        let first = known.map_or(tail + u64::from(files.get(&tail) == Some(&length)), |known| *known.start());
        Ok(files.into_keys().last().map(|newest| first..=newest))
    }
}
