//! The one way into a data folder: crawl, import and reindex all end here.
//!
//! A batch becomes durable in three steps: the archive is synced; the catalog commits, with each changed page marked
//! by the batch's revision; the index commits, noting that revision. After a crash, the pages with a later revision
//! than the index's are indexed again from the archive.

mod compact;
mod converter;
mod learn;
mod pool;
mod prepare;
mod rebuild;
mod repair;
mod templates;
mod turns;

use std::sync::Arc;

pub use compact::CompactReport;
pub use converter::{release_parsers, run_as_document_parser_if_asked};
pub use learn::LearnReport;
pub use pool::in_order;
pub use prepare::{Indexed, Prepared, Preparer, read, read_with_source, version_of};
pub use rebuild::RebuildReport;
pub use repair::{Repair, RepairReport, damage_in};
use souluo_index::{Entry, Index, Key};
use souluo_model::{Status, Timestamp};
use souluo_store::{ArchiveWriter, Catalog, DataFolder, PackedLinks, Page, Stored, Turn, WriterLock};
pub use templates::{Templates, judge};
pub use turns::wait_for_turn;

use crate::failpoint::failpoint;
use crate::{Control, Result};

const HABITS_LAST: std::time::Duration = std::time::Duration::from_secs(3600);

pub struct Writer {
    pub folder: DataFolder,
    pub catalog: Catalog,
    pub index: Index,
    pub templates: Arc<Templates>,
    archive: ArchiveWriter,
    compactor: compact::Compactor,
    /// Tests lower it.
    least_pages_for_memo: usize,
    /// They say which internal sites are published.
    crawl_settings: souluo_crawl::CrawlSettings,
    /// Taken only while a rebuild replaces it.
    indexer: Option<souluo_index::Writer>,
    /// The last revision that the catalog has, and the last that the index was told to commit.
    committed: u64,
    indexed: u64,
    /// In a cluster, the last that the catalog was told the index has.
    marked: u64,
    /// The revision of the batch that is being written, once it has changed what the index should hold.
    batch: Option<u64>,
    /// The batch's changes to a remote index, which would show them even if the catalog never committed.
    held_back: Vec<(Key, Option<Entry>)>,
    /// Set if opening the folder had to build the whole index.
    rebuilt: Option<RebuildReport>,
    _lock: WriterLock,
}

impl Writer {
    pub fn open(folder: &DataFolder, index: &Index, lock: WriterLock, control: &Control) -> Result<Self> {
        let catalog = folder.catalog()?;
        wait_for_turn(&catalog, Turn::Alone, control)?;
        folder.activity()?.discard_unfinished_jobs()?;
        if let Some(files) = Self::unclaimed_files(folder, index, &catalog)? {
            catalog.set_unclaimed_files(Some(files))?;
            catalog.commit()?;
            control.report(crate::Progress::Warning(compact::OLD_CATALOG));
        }
        let committed = catalog.revision()?;
        let templates = Arc::new(Templates::default());
        templates.replace(catalog.templates()?.into_iter());
        let mut writer = Self {
            templates,
            folder: folder.clone(),
            archive: folder.archive().writer(&catalog)?,
            compactor: compact::Compactor::open(&catalog, &folder.archive())?,
            least_pages_for_memo: learn::LEAST_PAGES_FOR_MEMO,
            crawl_settings: crate::Settings::load(folder.path()).unwrap_or_default().crawl,
            catalog,
            index: index.clone(),
            indexer: None,
            committed,
            indexed: committed,
            marked: 0,
            batch: None,
            held_back: Vec::new(),
            rebuilt: None,
            _lock: lock,
        };
        writer.catch_up(control)?;
        Ok(writer)
    }

    pub fn is_index_behind(folder: &DataFolder, index: &Index) -> Result<bool> {
        if folder.is_shared() {
            let catalog = folder.catalog()?;
            let is_missing = catalog.revision()? > 0 && (!catalog.has_index()? || index.current()?.is_none());
            // Any writer sees to it by itself, and a reader must not wait for one.
            return Ok((is_missing || catalog.first_abandoned_revision()?.is_some()) && !catalog.has_writers()?);
        }
        let indexed = index.current().and_then(|current| current.map(|generation| generation.revision()).transpose());
        Ok(rebuild::unless_unreadable(index, indexed)?.unwrap_or(0) != folder.catalog()?.revision()?)
    }

    fn indexer(&mut self) -> Result<&mut souluo_index::Writer> {
        Ok(self.indexer.as_mut().ok_or(souluo_index::Error::Stopped)?)
    }

    pub fn expect_many_pages(&mut self, is_bulk: bool) -> Result<()> {
        self.indexer().map(|index| index.set_bulk(is_bulk))
    }

    /// The revision of the batch that is being written.
    fn revision(&mut self) -> Result<u64> {
        let revision = self.batch.map_or_else(|| self.catalog.new_revision(), Ok)?;
        Ok(*self.batch.insert(revision))
    }

    /// Without an entry, it deletes. An entry that may be there already must be deleted first.
    fn change_index(&mut self, key: Key, entry: Option<Entry>) -> Result<()> {
        let revision = self.revision()?;
        if self.index.is_remote() {
            self.held_back.push((key, entry));
            return Ok(());
        }
        self.send_to_index(key, entry, revision)
    }

    fn send_to_index(&mut self, key: Key, entry: Option<Entry>, revision: u64) -> Result<()> {
        let indexer = self.indexer()?;
        Ok(match entry {
            Some(entry) => indexer.add(entry, revision),
            None => indexer.delete(key, revision),
        }?)
    }

    /// Makes `prepared` the page's stored version. The caller saves the page.
    pub fn store(&mut self, page: &mut Page, prepared: Prepared, now: Timestamp) -> Result<()> {
        let original = prepared.original_record.as_deref().unwrap_or_default();
        let location = self.archive.append(original, &prepared.record, now)?;
        failpoint("store:appended")?;
        self.compactor.discard(page.stored.as_ref().map(|stored| stored.location));
        self.catalog.note_change(page.id())?;
        if page.revision > 0 {
            self.change_index(Key::Page(page.id()), None)?;
        }
        if page.revision > 0 || prepared.links != PackedLinks::default() {
            self.catalog.save_links(page.id(), &prepared.links)?;
        }
        page.stored = Some(Stored { location, ..prepared.stored });
        page.revision = self.revision()?;
        page.status = prepared.exclusion.as_ref().map_or(Status::Indexed, |cause| cause.reason.status());
        (page.cause, page.target) = (prepared.exclusion, prepared.target);
        match prepared.indexed {
            Some(indexed) => self.add_to_index(page, indexed),
            None => Ok(self.catalog.delete_prints(page.id())?),
        }
    }

    /// The caller has deleted any earlier entry, and saves the page.
    fn add_to_index(&mut self, page: &mut Page, Indexed { entry, prints }: Indexed) -> Result<()> {
        page.revision = self.revision()?;
        if let Some(stored) = &mut page.stored {
            entry.record().title().clone_into(&mut stored.title);
        }
        self.catalog.save_prints(page.id(), &prints)?;
        self.change_index(Key::Page(page.id()), Some(entry))
    }

    /// Takes a page that has lost its stored version out of the index and the link graph. The caller saves it.
    pub fn forget(&mut self, page: &mut Page) -> Result<()> {
        page.revision = self.revision()?;
        self.compactor.discard(self.catalog.location(page.id())?);
        self.catalog.note_change(page.id())?;
        self.catalog.save_links(page.id(), &PackedLinks::default())?;
        self.catalog.delete_prints(page.id())?;
        self.change_index(Key::Page(page.id()), None)
    }

    /// Makes everything so far durable.
    pub fn commit(&mut self) -> Result<()> {
        failpoint("commit:begun")?;
        if self.archive.save(&self.catalog)? {
            failpoint("commit:archive-synced")?;
        }
        self.mark_indexed(self.indexer.as_ref().map_or(0, souluo_index::Writer::committed))?;
        self.compactor.save(&self.catalog)?;
        self.catalog.commit()?;
        let Some(revision) = self.batch.take() else { return Ok(()) };
        self.committed = revision;
        failpoint("commit:catalog-committed")?;
        self.folder.note_revision(revision);
        std::mem::take(&mut self.held_back)
            .into_iter()
            .try_for_each(|(key, entry)| self.send_to_index(key, entry, revision))
    }

    /// Commits, and has the index follow in the background.
    pub fn start_publishing(&mut self) -> Result<()> {
        self.commit()?;
        let revision = self.committed;
        if std::mem::replace(&mut self.indexed, revision) < revision {
            self.indexer()?.start_commit(revision)?;
            failpoint("publish:begun")?;
        }
        Ok(())
    }

    /// Commits, and returns once everything is searchable.
    pub fn publish(&mut self) -> Result<()> {
        self.commit()?;
        let revision = self.committed;
        self.indexed = revision;
        self.indexer()?.commit(revision)?;
        failpoint("publish:index-committed")?;
        self.mark_indexed(revision)?;
        Ok(self.catalog.commit()?)
    }

    pub fn has_unpublished(&self) -> bool {
        self.batch.is_some() || self.indexed < self.committed || self.catalog.has_uncommitted()
    }

    /// Whether pages have changed since the last `learn`, or visitors have had time to.
    pub fn has_unlearnt(&self) -> Result<bool> {
        let is_stale = self.catalog.habits_learnt()?.is_some_and(|learnt| Timestamp::now().since(learnt) > HABITS_LAST);
        Ok(self.batch.is_some()
            || is_stale
            || self.has_unlearnt_publication()?
            || self.catalog.learnt_revision()? < self.catalog.revision()?)
    }

    /// Publishes, and waits for the merges under way.
    pub fn close(mut self) -> Result<()> {
        self.start_publishing()?;
        self.indexer.take().map_or(Ok(()), souluo_index::Writer::close)?;
        self.mark_indexed(self.committed)?;
        Ok(self.catalog.commit()?)
    }
}
