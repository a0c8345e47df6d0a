//! Compaction: gives back the space of old versions, and on request erases every trace of them.
//!
//! It goes in rounds. Each copies the records in use out of some files, to where new pages go, and commits as for any
//! page. A file is deleted only by the next survey, which finds that the committed catalog points into it no more. So
//! a crash at any step leaves at worst a second copy, which a later round takes for waste.

#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use souluo_model::{PageId, Timestamp};
use souluo_store::{Archive, Catalog, Location};

use super::Writer;
use crate::failpoint::failpoint;
use crate::read::bytes_in;
use crate::{Control, Error, Problems, Progress, Result};

/// A survey reads every page's row. It is due when this share of the archive, and this much, has fallen out of use.
const SURVEY_SHARE: u64 = 10;
const LEAST_SURVEY_BYTES: u64 = 1 << 18;
/// A file is rewritten when a third of it is waste.
const WASTE_SHARE: u64 = 3;
/// Each run of a command starts a file, so small ones are joined when they are many.
const SMALL_FILE_BYTES: u64 = 8 << 20;
const MOST_SMALL_FILES: usize = 30;
/// A round takes no further file once it has this much to copy. That bounds its memory, and the extra disk.
const ROUND_BYTES: u64 = 500_000_000;
/// A bucket has room, and each survey of it is slow.
const SEALED_ROUND_BYTES: u64 = 100 * ROUND_BYTES;
const COMMIT_EVERY: Duration = Duration::from_secs(1);

pub const OLD_CATALOG: &str = "the catalog is older than the archive, so nothing is compacted: \
    `souluo check --repair` takes in the pages that it lacks";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CompactReport {
    /// Of the whole data folder.
    pub bytes_before: u64,
    pub bytes_after: u64,
    /// What may still hold old text.
    pub problems: Problems,
}

#[derive(Default)]
pub struct Compactor {
    /// Bytes of records that have fallen out of use since the last compaction, and the figure that the catalog has.
    discarded: u64,
    saved: u64,
    due_at: u64,
    /// The rest of the round, last first.
    moves: Vec<(PageId, Location)>,
    /// Files that stay as they are, because a record in use cannot be read from them.
    damaged: HashMap<u64, String>,
    /// Files to empty, however little of them is waste.
    condemned: HashSet<u64>,
}

impl Compactor {
    pub(super) fn open(catalog: &Catalog, archive: &Archive) -> Result<Self> {
        let sizes: Vec<_> =
            if archive.is_sealed() { vec![catalog.sealed_bytes()?] } else { archive.files()?.into_values().collect() };
        let due_at = if are_scattered(sizes.iter()) { 0 } else { survey_bytes(sizes.iter().sum()) };
        let discarded = catalog.discarded_bytes()?;
        Ok(Self { discarded, saved: discarded, due_at, ..Self::default() })
    }

    /// Takes in what a cluster's other writers have discarded and compacted. Its own must be committed.
    pub(super) fn follow(&mut self, catalog: &Catalog) -> Result<()> {
        self.saved = catalog.discarded_bytes()?;
        self.discarded = self.saved;
        self.due_at = self.due_at.max(survey_bytes(catalog.sealed_bytes()?));
        Ok(())
    }

    pub(super) fn discard(&mut self, location: Option<Location>) {
        self.discarded += location.map_or(0, Location::bytes);
    }

    pub(super) fn save(&mut self, catalog: &Catalog) -> Result<()> {
        let change = self.discarded.wrapping_sub(std::mem::replace(&mut self.saved, self.discarded)).cast_signed();
        if change != 0 {
            catalog.change_discarded_bytes(change)?;
        }
        Ok(())
    }
}

fn survey_bytes(archive_bytes: u64) -> u64 {
    LEAST_SURVEY_BYTES.max(archive_bytes / SURVEY_SHARE)
}

fn are_scattered<'a>(sizes: impl Iterator<Item = &'a u64>) -> bool {
    sizes.filter(|&&size| size < SMALL_FILE_BYTES).count() > MOST_SMALL_FILES
}

impl Writer {
    pub fn is_compaction_due(&self) -> bool {
        self.compactor.discarded >= self.compactor.due_at
    }

    /// Works for about `time`, if compaction is due. Returns whether there is more to do.
    pub fn compact_for(&mut self, time: Duration, control: &Control) -> Result<bool> {
        Ok(self.is_compaction_due() && self.compaction_step(false, time, control)?)
    }

    /// What is left undone when the control says stop stays due.
    pub fn compact_if_due(&mut self, control: &Control) -> Result<()> {
        while !control.is_stopped() && self.compact_for(COMMIT_EVERY, control)? {
            control.report(Progress::Compacting);
            self.commit()?;
        }
        Ok(())
    }

    /// After a repair: replaces these files with a copy of their records in use, and does what damage had held up.
    pub(super) fn rewrite(&mut self, files: &[u64], control: &Control) -> Result<()> {
        self.compactor.condemned.extend(files);
        self.compactor.damaged.clear();
        self.compactor.due_at = 0;
        self.compact_if_due(control)
    }

    /// Leaves nothing of old versions and removed pages: in the archive, the index or the databases.
    pub fn compact(&mut self, control: &Control) -> Result<CompactReport> {
        let mut report = CompactReport { bytes_before: self.stored_bytes()?, ..CompactReport::default() };
        self.mend_index(control)?;
        self.drop_words_of_removed(control)?;
        // Anchors, findings and new words quote pages.
        self.learn_from(true, control)?;
        self.compactor.damaged.clear();
        while self.compaction_step(true, COMMIT_EVERY, control)? {
            control.report(Progress::Compacting);
            self.commit()?;
            control.check()?;
        }
        self.compactor.damaged.values().for_each(|problem| report.problems.add(problem.clone()));
        failpoint("compact:archive-done")?;
        self.purge_index()?;
        failpoint("compact:index-purged")?;
        self.commit()?;
        if !self.catalog.vacuum()? | !self.folder.activity()?.vacuum()? {
            let problem = "a long reader, such as an export, holds a database's log: compact again when it has ended";
            report.problems.add(problem.to_owned());
        }
        Ok(CompactReport { bytes_after: self.stored_bytes()?, ..report })
    }

    /// Of the data folder, and of the archive if that is outside it.
    fn stored_bytes(&self) -> Result<u64> {
        Ok(bytes_in(self.folder.path()) + self.catalog.sealed_bytes()?)
    }

    /// An attachment without a title of its own bears the words of the link to it.
    pub(crate) fn drop_words_of_removed(&mut self, control: &Control) -> Result<()> {
        let named = self.catalog.pages_named_by_removed()?;
        for &id in &named {
            let Some(mut page) = self.catalog.page(id)? else { continue };
            // The referrer stays until the end, so that an interrupted run finds the page again.
            page.referral.iter_mut().for_each(|referral| referral.text.clear());
            self.catalog.save_page(&page)?;
        }
        self.reread(&named, control)?;
        for id in named {
            let Some(page) = self.catalog.page(id)? else { continue };
            self.catalog.save_page(&souluo_store::Page { referral: None, ..page })?;
        }
        Ok(())
    }

    fn purge_index(&mut self) -> Result<()> {
        let generation = self.index.current()?.ok_or(souluo_index::Error::Stopped)?;
        let purged = self.indexer.take().map_or(Ok(()), souluo_index::Writer::close).and_then(|()| generation.purge());
        self.indexer = Some(souluo_index::Writer::open(&generation)?);
        purged.map_err(Error::from)
    }

    /// Either surveys the archive, or copies records. Returns whether there is more to do.
    fn compaction_step(&mut self, is_thorough: bool, time: Duration, control: &Control) -> Result<bool> {
        if self.compactor.moves.is_empty() {
            return self.plan_round(is_thorough, control);
        }
        let (archive, started) = (self.folder.archive(), Instant::now());
        while let Some((page, location)) = self.compactor.moves.pop() {
            // The page may have changed, or gone, since the round was planned.
            if self.catalog.location(page)? == Some(location) {
                match archive.read_for_moving(location) {
                    Ok((before, record)) => {
                        self.catalog.relocate(page, self.archive.append(&before, &record, Timestamp::now())?)?;
                        self.compactor.discard(Some(location));
                        failpoint("compact:record-moved")?;
                    }
                    Err(error) if error.is_of_service() => return Err(error.into()),
                    Err(error) => {
                        let is_news = self.compactor.damaged.insert(location.file, error.to_string()).is_none();
                        if is_news && !is_thorough {
                            control.report(Progress::Warning(&error.to_string()));
                        }
                    }
                }
            }
            // Each step ends a sealed file, and small ones would have to be joined again.
            if if archive.is_sealed() { self.archive.has_full_batch() } else { started.elapsed() >= time } {
                break;
            }
        }
        Ok(true)
    }

    /// Deletes the files that are out of use, and chooses the next to empty. Returns whether there are any.
    fn plan_round(&mut self, is_thorough: bool, control: &Control) -> Result<bool> {
        self.commit()?;
        let (archive, mut in_use) = (self.folder.archive(), HashMap::<_, u64>::default());
        self.catalog.each_location(|_, location| *in_use.entry(location.file).or_default() += location.bytes())?;
        let mut files = archive.files()?;
        if self.catalog.unclaimed_files()?.is_some() {
            self.compactor.damaged.insert(0, OLD_CATALOG.to_owned());
            self.compactor.due_at = u64::MAX;
            return Ok(false);
        }
        // The catalog may then be older than the archive, and the files that it does not know hold the only copies.
        if let Some(&lost) = in_use.keys().filter(|file| !files.contains_key(file)).min() {
            let problem = format!(
                "the catalog names archive file {lost}, which is missing, so nothing is compacted: put it back, or run `souluo check --repair`"
            );
            if !is_thorough {
                control.report(Progress::Warning(&problem));
            }
            self.compactor.damaged.insert(lost, problem);
            self.compactor.due_at = u64::MAX;
            return Ok(false);
        }
        for (file, _) in files.extract_if(.., |file, _| !in_use.contains_key(file)) {
            self.archive.delete(file)?;
            failpoint("compact:file-deleted")?;
        }
        // A sealed archive gains a small file every second, so joining them is left to the operator's word.
        let are_scattered = (is_thorough || !archive.is_sealed()) && are_scattered(files.values());
        let (mut chosen, mut bytes) = (HashSet::default(), 0);
        for (&file, &size) in files.iter().filter(|(file, _)| !self.compactor.damaged.contains_key(file)) {
            let waste = || size.saturating_sub(in_use[&file] + archive.preamble_bytes(file));
            let is_wanted = (are_scattered && size < SMALL_FILE_BYTES)
                || self.compactor.condemned.contains(&file)
                || if is_thorough { waste() > 0 } else { waste() * WASTE_SHARE >= size };
            if is_wanted && bytes < if archive.is_sealed() { SEALED_ROUND_BYTES } else { ROUND_BYTES } {
                self.archive.seal(file);
                chosen.insert(file);
                bytes += in_use[&file];
            }
        }
        if chosen.is_empty() {
            (self.compactor.discarded, self.compactor.due_at) = (0, survey_bytes(files.values().sum()));
            self.compactor.moves = Vec::new();
            archive.is_sealed().then(|| self.catalog.set_sealed_bytes(files.values().sum())).transpose()?;
            return Ok(false);
        }
        // Whatever ends this process now, the next writer finds compaction due.
        self.compactor.discarded += survey_bytes(files.values().sum());
        let moves = &mut self.compactor.moves;
        self.catalog.each_location(|page, at| moves.extend(chosen.contains(&at.file).then_some((page, at))))?;
        moves.sort_unstable_by_key(|&(_, location)| std::cmp::Reverse(location));
        Ok(true)
    }
}
