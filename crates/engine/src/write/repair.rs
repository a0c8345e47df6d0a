//! Mends what `check` has found, as far as the archive and the catalog allow.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use souluo_index::{Index, Snapshot, Soundness};
use souluo_model::{PageId, Reason, Status, Timestamp};
use souluo_store::{Catalog, DataFolder, Page};

use super::Writer;
use crate::failpoint::failpoint;
use crate::recovery::contained;
use crate::{Control, ImportOrder, Problems, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repair {
    /// Of the archive, with records that cannot be read.
    pub(crate) files: Vec<u64>,
    /// Whether the archive has pages that the catalog lacks.
    pub(crate) unclaimed: bool,
    pub(crate) index: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RepairReport {
    pub has_rebuilt_index: bool,
    /// Pages that the archive had beyond an old catalog; `None` if the catalog was not old.
    pub recovered: Option<u64>,
    /// Pages that the next crawl fetches again.
    pub queued: u64,
    /// Imported pages, which only another import brings back.
    pub lost: Problems,
}

/// What is wrong with a record that was to be read. Any other failure, such as a lack of permission, says nothing of it.
pub fn damage_in<T>(read: souluo_store::Result<T>) -> Result<Option<String>> {
    match read {
        Err(damage @ souluo_store::Error::Damaged { .. }) => Ok(Some(damage.to_string())),
        other => Ok(other.map(|_| None)?),
    }
}

impl Writer {
    /// As [`DataFolder::unclaimed_files`]. In a cluster it is the index that shows the catalog to have gone back in time.
    pub fn unclaimed_files(
        folder: &DataFolder,
        index: &Index,
        catalog: &Catalog,
    ) -> Result<Option<RangeInclusive<u64>>> {
        let known = folder.unclaimed_files(catalog)?;
        if !folder.is_shared() || !catalog.has_index()? {
            return Ok(known);
        }
        // The index first: a writer may commit meanwhile.
        if index.current()?.map(|generation| generation.revision()).transpose()? <= Some(catalog.revision()?) {
            return Ok(known);
        }
        let later = folder.archive().files_after(catalog)?;
        Ok(later.map(|later| *known.as_ref().unwrap_or(&later).start()..=*later.end()))
    }

    pub fn repair(&mut self, repair: &Repair, control: &Control) -> Result<RepairReport> {
        let mut report = RepairReport { has_rebuilt_index: repair.index, ..RepairReport::default() };
        if repair.index {
            self.reindex(control)?;
        }
        let lost = self.give_up_unreadable(&repair.files, control)?;
        self.publish()?;
        failpoint("repair:pages-given-up")?;
        if let Some(files) = self.catalog.unclaimed_files()?.filter(|_| repair.unclaimed) {
            let archive = self.folder.archive();
            self.folder.create()?;
            let scratch = tempfile::tempdir_in(self.folder.path())
                .map_err(|error| crate::Error::file(self.folder.path(), error))?;
            let later = archive.files()?.into_iter().filter(|(file, _)| files.contains(file));
            let paths = later
                .map(|(file, size)| archive.local_copy(file, size, scratch.path()))
                .collect::<souluo_store::Result<_>>()?;
            let imported = crate::import::import(self, &ImportOrder { paths, base_url: None }, control)?;
            report.recovered = Some(imported.pages);
            self.folder.note_revision(self.committed);
            self.catalog.set_unclaimed_files(None)?;
        }
        for id in lost {
            match self.catalog.page(id)?.filter(|page| page.stored.is_none()) {
                Some(page) if page.plan.is_none() => report.lost.add(page.url.to_string()),
                page => report.queued += u64::from(page.is_some()),
            }
        }
        if self.has_unlearnt()? {
            self.learn(control)?;
        }
        self.rewrite(&repair.files, control)?;
        Ok(report)
    }

    /// Reads the files again, since the pages may have changed after the check. Returns those that are lost.
    fn give_up_unreadable(&mut self, files: &[u64], control: &Control) -> Result<Vec<PageId>> {
        let (archive, mut suspects, mut lost) = (self.folder.archive(), Vec::new(), Vec::new());
        self.catalog.each_location(|page, at| suspects.extend(files.contains(&at.file).then_some((at, page))))?;
        suspects.sort_unstable();
        for (location, id) in suspects {
            control.check()?;
            let Some(_) = damage_in(archive.read(location))? else { continue };
            let Some(mut page) = self.catalog.page(id)? else { continue };
            self.forget(&mut page)?;
            want_again(&mut page, Timestamp::now());
            self.catalog.save_page(&page)?;
            lost.push(id);
        }
        Ok(lost)
    }

    /// Rebuilds the index if it is still damaged.
    pub fn mend_index(&mut self, control: &Control) -> Result<()> {
        if self.index.is_remote() {
            return Ok(());
        }
        let opens = || {
            let snapshot = self.index.current()?.map(|current| Snapshot::open(&current, Default::default(), None));
            Ok(snapshot.transpose()?)
        };
        if self.index.inspector().look(|_| !control.is_stopped()) != Soundness::Sound || contained(opens).is_err() {
            self.reindex(control)?.warn_of_problems(control);
        }
        Ok(())
    }
}

/// With nothing stored, the next request is unconditional.
fn want_again(page: &mut Page, now: Timestamp) {
    page.stored = None;
    match &mut page.plan {
        Some(plan) => {
            (plan.next_visit, plan.history.confirmed) = (Some(now), None);
            // A redirect is still followed meanwhile.
            if page.status != Status::Redirect {
                (page.status, page.cause, page.target) = (Status::Queued, None, None);
            }
        }
        None => page.leave_out(Reason::Unreadable.because("its record in the archive was damaged: import it again")),
    }
}
