//! Brings the index up to the catalog from the archive: after a crash, and for `reindex`.

use serde::{Deserialize, Serialize};
use souluo_index::{Entry, Index, Key, Soundness};
use souluo_model::{Anchor, PageId};
use souluo_store::Page;

use super::{Preparer, Writer, in_order};
use crate::failpoint::failpoint;
use crate::outage::through_outages;
use crate::{Control, Error, Problems, Progress, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RebuildReport {
    pub pages: u64,
    /// Pages that the archive no longer yields.
    pub problems: Problems,
}

impl RebuildReport {
    pub(super) fn warn_of_problems(&self, control: &Control) {
        let advice = (self.problems.count > 0).then(|| "those pages cannot be found: see `souluo check`".to_owned());
        self.problems.lines().chain(advice).for_each(|line| control.report(Progress::Warning(&line)));
    }
}

/// Of the index, whose checksums a writer reads first: a merge would give damaged bytes a new one. It takes the small
/// segments, which are merged soonest.
const WRITER_CHECKS_BYTES: u64 = 256 << 20;

enum Change {
    Page(Box<Page>),
    Anchors(PageId, Vec<Anchor>),
}

/// A folder that cannot be read is as good as missing. A service that fails or refuses is not.
pub(super) fn unless_unreadable<T>(index: &Index, opened: souluo_index::Result<Option<T>>) -> Result<Option<T>> {
    Ok(if index.is_remote() { opened? } else { opened.ok().flatten() })
}

impl Writer {
    /// Opens the index. One that is missing, damaged or of another format is built anew.
    pub(super) fn catch_up(&mut self, control: &Control) -> Result<()> {
        let is_foreign = self.catalog.is_shared() && !self.catalog.has_index()?;
        // A process that lacks the setting of the cluster's catalog would replace the cluster's index with an empty one.
        if self.index.is_remote()
            && (self.committed == 0 || is_foreign)
            && self.index.current()?.map(|generation| generation.revision()).transpose()? > Some(0)
        {
            let advice = "name that catalog too, or another index, or delete this one in OpenSearch";
            return Err(Error::Refused(format!("the index was built from another catalog than this one: {advice}")));
        }
        self.index.discard_unfinished();
        let open = || {
            if let Soundness::Damaged(what) | Soundness::CutShort(what) =
                self.index.inspector().look(|bytes| bytes < WRITER_CHECKS_BYTES)
            {
                control.report(Progress::Warning(&format!("the index is damaged: {what}; rebuilding it")));
                return Ok(None);
            }
            let Some(generation) = self.index.current()? else { return Ok(None) };
            // An index ahead of the catalog belongs to another catalog, as after restoring a backup.
            let revision = Some(generation.revision()?).filter(|&revision| revision <= self.committed);
            // In a cluster, the catalog lists what the index lacks.
            let revision = revision.map(|revision| if self.catalog.is_shared() { self.committed } else { revision });
            revision.map(|revision| Ok((souluo_index::Writer::open(&generation)?, revision))).transpose()
        };
        let report = match unless_unreadable(&self.index, open())?.filter(|_| !is_foreign) {
            Some((mut index, revision)) => {
                let report = (revision < self.committed)
                    .then(|| self.replay(&mut index, revision, true, control))
                    .transpose()?;
                self.indexer = Some(index);
                report.unwrap_or_default()
            }
            None => {
                let report = self.reindex(control)?;
                self.rebuilt.insert(report).clone()
            }
        };
        report.warn_of_problems(control);
        if self.catalog.is_shared() { self.index_abandoned(control) } else { Ok(()) }
    }

    /// Indexes the batches of a cluster's writers that have gone before the index had them.
    pub(super) fn index_abandoned(&mut self, control: &Control) -> Result<()> {
        let Some(first) = self.catalog.adopt_abandoned_revisions()? else { return Ok(()) };
        let mut index = self.indexer.take().ok_or(souluo_index::Error::Stopped)?;
        let report = self.replay(&mut index, first - 1, true, control)?;
        self.indexer = Some(index);
        report.warn_of_problems(control);
        self.marked = 0;
        self.commit()
    }

    /// The report of the rebuild that opening the folder needed, if it needed one.
    pub fn take_rebuild_report(&mut self) -> Option<RebuildReport> {
        self.rebuilt.take()
    }

    /// Builds a new generation while the current one serves, then switches.
    pub fn reindex(&mut self, control: &Control) -> Result<RebuildReport> {
        self.rebuild(control).inspect_err(|_| self.index.discard_unfinished())
    }

    fn rebuild(&mut self, control: &Control) -> Result<RebuildReport> {
        self.commit()?;
        let generation = self.index.create()?;
        failpoint("reindex:created")?;
        let mut index = souluo_index::Writer::open(&generation)?;
        index.set_bulk(true);
        let report = self.replay(&mut index, 0, false, control)?;
        index.set_bulk(false);
        // The old writer ends first, so that nothing writes to the files that are about to go.
        self.indexer = Some(index);
        self.indexed = self.committed;
        failpoint("reindex:filled")?;
        generation.make_current()?;
        failpoint("reindex:switched")?;
        if self.catalog.is_shared() {
            self.catalog.set_has_index()?;
            self.catalog.adopt_abandoned_revisions()?;
            self.marked = 0;
            self.commit()?;
        }
        Ok(report)
    }

    /// Indexes stored pages again, as they read now.
    pub(super) fn reread(&mut self, pages: &[PageId], control: &Control) -> Result<()> {
        if pages.is_empty() {
            return Ok(());
        }
        // Noted first, so that the next `learn` finds those that an interruption leaves over.
        pages.iter().try_for_each(|&page| self.catalog.note_change(page))?;
        // The readers need the records, and the pages, to be on disk.
        self.commit()?;
        let (folder, archive, templates) =
            (self.folder.clone(), self.folder.archive(), std::sync::Arc::clone(&self.templates));
        let produce = |send: &mut dyn FnMut(_, usize) -> bool| {
            let catalog = folder.catalog()?;
            for &page in pages {
                let Some(page) = catalog.page(page)?.filter(|page| page.status.is_searchable()) else { continue };
                let size = page.stored.as_ref().map_or(0, |stored| stored.size as usize);
                if !send(page, size) {
                    break;
                }
            }
            Ok(())
        };
        let work = |preparer: &mut Preparer, page| {
            (through_outages(control, || preparer.reread(&page, &archive, &templates)), page)
        };
        in_order(archive.readers(), produce, work, |(indexed, mut page)| {
            control.check()?;
            // A page that the archive no longer yields stays as it was indexed.
            let Ok(indexed) = indexed? else { return Ok(()) };
            self.change_index(Key::Page(page.id()), None)?;
            self.add_to_index(&mut page, indexed)?;
            Ok(self.catalog.save_page(&page)?)
        })
    }

    /// Indexes all that changed after `revision`, and commits.
    fn replay(
        &self,
        index: &mut souluo_index::Writer,
        revision: u64,
        may_be_there: bool,
        control: &Control,
    ) -> Result<RebuildReport> {
        let (folder, archive, templates) = (&self.folder, self.folder.archive(), &*self.templates);
        let produce = |send: &mut dyn FnMut(Change, usize) -> bool| {
            let catalog = folder.catalog()?;
            let mut send = |change, size| if send(change, size) { Ok(()) } else { Err(Error::Interrupted) };
            catalog.each_page_since(revision, |page| {
                let size = page.stored.as_ref().map_or(0, |stored| stored.size as usize);
                send(Change::Page(Box::new(page)), size)
            })?;
            catalog.each_anchor_list_since(revision, |page, anchors| send(Change::Anchors(page, anchors), 0))
        };
        let committed = self.committed;
        let work = |preparer: &mut Preparer, change| match change {
            Change::Anchors(page, anchors) => {
                let entry = (!anchors.is_empty()).then(|| Entry::of_anchors(&mut preparer.analyzer, page, &anchors));
                Result::Ok((Key::Anchors(page), committed, Ok(entry)))
            }
            Change::Page(page) => {
                let read = page
                    .status
                    .is_searchable()
                    .then(|| through_outages(control, || preparer.reread(&page, &archive, templates)))
                    .transpose()?;
                let entry = read.transpose().map_err(|cause| format!("{}: {cause}", page.url));
                Ok((Key::Page(page.id()), page.revision, entry.map(|indexed| indexed.map(|indexed| indexed.entry))))
            }
        };
        let mut report = RebuildReport::default();
        in_order(archive.readers(), produce, work, |change| {
            let (key, revision, entry) = change?;
            control.check()?;
            if may_be_there {
                index.delete(key, revision)?;
            }
            match entry {
                Ok(None) => {}
                Ok(Some(entry)) => {
                    index.add(entry, revision)?;
                    report.pages += u64::from(matches!(key, Key::Page(_)));
                    control.report(Progress::Indexing { pages: report.pages });
                }
                Err(problem) => report.problems.add(problem),
            }
            Ok(())
        })?;
        failpoint("replay:indexed")?;
        index.commit(self.committed)?;
        Ok(report)
    }
}
