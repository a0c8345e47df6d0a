//! What `backup` and `check` need of the catalog.

use std::ops::RangeInclusive;
use std::path::Path;

use super::Catalog;
use crate::Result;

impl Catalog {
    /// Writes the catalog, as committed, to a new file, and opens that.
    pub fn copy_to(&self, path: &Path) -> Result<Self> {
        self.database.copy_to(path)?;
        Self::open(&crate::database::Place::File(path.to_owned()))
    }

    /// Reads the whole file, and fails if it is damaged.
    pub fn verify(&self) -> Result<()> {
        self.database.verify()
    }

    /// See [`crate::DataFolder::unclaimed_files`]. They are kept here until a repair has read them.
    pub fn unclaimed_files(&self) -> Result<Option<RangeInclusive<u64>>> {
        let ends = self.number("first_unclaimed")?.zip(self.number("last_unclaimed")?);
        Ok(ends.filter(|&(_, last)| last > 0).map(|(first, last)| first..=last))
    }

    pub fn set_unclaimed_files(&self, files: Option<RangeInclusive<u64>>) -> Result<()> {
        let (first, last) = files.map_or((0, 0), RangeInclusive::into_inner);
        self.set_number("first_unclaimed", first)?;
        self.set_number("last_unclaimed", last)
    }
}
