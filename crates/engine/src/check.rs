//! `check`: reads the whole data folder beside any writer, and says what is wrong with it and what would cure that.

use std::collections::BTreeMap;

use souluo_index::{Key, Snapshot, Soundness};
use souluo_store::{Catalog, Page};

use crate::recovery::{contained, explained, is_disk_full};
use crate::write::{Repair, damage_in, in_order};
use crate::{Control, Engine, Error, Progress, Result};

#[derive(Debug, Clone, Default)]
pub struct CheckReport {
    /// The archive's records that were read.
    pub records: u64,
    pub faults: Vec<String>,
    /// For [`Engine::repair`]. `None` if that can do nothing.
    pub repair: Option<Repair>,
}

/// The records of one file that cannot be read.
struct Loss {
    pages: u64,
    first: String,
}

impl Engine {
    pub fn check(&self, control: &Control) -> Result<CheckReport> {
        let (mut report, mut repair) = (CheckReport::default(), Repair::default());
        let full = is_disk_full(self.folder.path()).then(|| Error::DiskFull(self.folder.path().to_owned()));
        report.faults.extend(full.map(|error| error.to_string()));
        let catalog = self.folder.catalog().and_then(|catalog| catalog.verify());
        let activity = self.folder.activity().and_then(|activity| activity.verify());
        let remedies = [
            "restore a backup, or `souluo import` the folder's archive/ into a new one",
            "stop Souluo and delete activity.db*, which loses the search log, submissions and push tokens",
        ];
        let are_sound = catalog.is_ok() && activity.is_ok();
        for (outcome, remedy) in [catalog, activity].into_iter().zip(remedies) {
            match outcome.map_err(|error| explained(error.into(), self.folder.path())) {
                Err(error @ Error::Store(_)) if !error.is_outage() => report.faults.push(format!("{error}; {remedy}")),
                other => other?,
            }
        }
        if !are_sound {
            return Ok(report);
        }

        let catalog = self.folder.catalog()?;
        repair.unclaimed = crate::write::Writer::unclaimed_files(&self.folder, &self.index, &catalog)?.is_some();
        if repair.unclaimed {
            report.faults.push("the catalog is older than the archive, and lacks its later pages".to_owned());
        }
        let index = self.check_index(&catalog, control)?;
        let (losses, mismatches) =
            self.check_pages(index.as_ref().ok().and_then(Option::as_ref), &mut report, control)?;
        for (file, Loss { pages, first }) in losses {
            report.faults.push(format!("{first} (pages lost: {pages})"));
            repair.files.push(file);
        }
        let mismatch = (mismatches > 0).then(|| format!("it disagrees with the catalog (pages: {mismatches})"));
        if let Some(what) = index.err().or(mismatch) {
            report.faults.push(format!("the index is damaged: {what}"));
            repair.index = true;
        }
        Ok(CheckReport { repair: (repair != Repair::default()).then_some(repair), ..report })
    }

    /// What is wrong with it; or else the index and its revision, if its pages are to be compared with the catalog's.
    fn check_index(&self, catalog: &Catalog, control: &Control) -> Result<CheckedIndex> {
        let soundness = self.index.inspector().look(|_| !control.is_stopped());
        control.check()?;
        if let Soundness::Damaged(what) | Soundness::CutShort(what) = soundness {
            return Ok(Err(what));
        }
        let open = || {
            let Some(generation) = self.index.current()? else { return Ok(None) };
            let revision = generation.revision()?;
            Ok(Some((Snapshot::open(&generation, Default::default(), None)?, revision)))
        };
        // A rebuild may delete the generation between our reading its name and opening it.
        Ok(match contained(open).or_else(|_| contained(open)) {
            Err(error) if self.index.is_remote() => return Err(error),
            Err(_) => Err("it cannot be opened".to_owned()),
            Ok(None) if catalog.revision()? > 0 => Err("it is missing, or was made by another version".to_owned()),
            Ok(Some((_, revision))) if revision > catalog.revision()? => Err("it is newer than the catalog".to_owned()),
            // A request for each page would take hours.
            Ok(opened) => Ok(opened.filter(|_| !self.index.is_remote())),
        })
    }

    /// Returns the losses by file, and the number of pages that the index has but should not, or lacks.
    fn check_pages(
        &self,
        index: Option<&(Snapshot, u64)>,
        report: &mut CheckReport,
        control: &Control,
    ) -> Result<(BTreeMap<u64, Loss>, u64)> {
        let archive = self.folder.archive();
        archive.files()?;
        let produce = |send: &mut dyn FnMut(Page, usize) -> bool| {
            self.folder.catalog()?.each_page_since(0, |page| {
                let size = page.stored.as_ref().map_or(0, |stored| stored.size as usize);
                if send(page, size) { Ok(()) } else { Err(Error::Interrupted) }
            })
        };
        let work = |_: &mut _, mut page: Page| {
            let is_mismatch = index.is_some_and(|(snapshot, revision)| {
                page.revision <= *revision
                    && matches!(snapshot.find(Key::Page(page.id())), Ok(Some(_))) != page.status.is_searchable()
            });
            let damage = damage_in(archive.capture_of(&mut page));
            (page, damage, is_mismatch)
        };
        let (mut losses, mut mismatches) = (BTreeMap::new(), 0);
        in_order(archive.readers(), produce, work, |(page, damage, is_mismatch)| {
            control.check()?;
            match (damage?, page.stored) {
                (Some(what), Some(stored)) => {
                    losses.entry(stored.location.file).or_insert(Loss { pages: 0, first: what }).pages += 1;
                }
                (_, stored) => {
                    mismatches += u64::from(is_mismatch);
                    report.records += u64::from(stored.is_some());
                }
            }
            control.report(Progress::Checking { pages: report.records });
            Ok(())
        })?;
        Ok((losses, mismatches))
    }
}

type CheckedIndex = std::result::Result<Option<(Snapshot, u64)>, String>;
