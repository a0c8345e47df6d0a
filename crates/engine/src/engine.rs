//! The commands that change a data folder.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use souluo_crawl::{Network, Seed, SiteSettings};
use souluo_index::{Index, Soundness};
use souluo_store::DataFolder;

use crate::crawling::{Crawler, Until};
use crate::jobs::{Job, Turn};
use crate::outage::through_outages;
use crate::write::Writer;
use crate::{
    Change, Changed, CompactReport, Control, CrawlOrder, CrawlReport, Error, ImportOrder, ImportReport, LearnReport,
    Library, Progress, RebuildReport, Repair, RepairReport, Result, Settings, jobs,
};

/// How long `start` waits for another writer, such as a search that is repairing the index, to finish.
const WAIT_FOR_WRITER: Duration = Duration::from_secs(3);

/// Of the index, whose checksums a command that only reads has time for: a few milliseconds.
const READER_CHECKS_BYTES: u64 = 8 << 20;

/// Searches go first, and a crawl still gets a tenth of a busy core.
const CRAWL_NICENESS: i32 = 10;

/// On Linux this holds for the calling thread alone, and for those that it starts. Failing costs only some latency.
pub(crate) fn yield_to_searches() {
    let _ = rustix::process::nice(CRAWL_NICENESS);
}

#[derive(Debug, Clone)]
pub struct Engine {
    pub(crate) folder: DataFolder,
    pub(crate) index: Index,
    pub settings: Settings,
}

impl Engine {
    /// Opens a data folder that exists.
    pub fn open(path: &Path) -> Result<Self> {
        Self::with_backends(path, DataFolder::open)
    }

    pub fn open_or_create(path: &Path) -> Result<Self> {
        Self::with_backends(path, DataFolder::open_or_create)
    }

    fn with_backends(path: &Path, open: fn(&Path) -> souluo_store::Result<DataFolder>) -> Result<Self> {
        let mut settings = Settings::load(path)?;
        settings.backends = settings.backends.with_environment()?;
        let folder = DataFolder::with(&settings.backends.stores(path)?, path, open)?;
        Ok(Self { index: settings.backends.index(&folder)?, folder, settings })
    }

    /// A folder for passing use, which keeps out of any cluster that the environment names.
    pub fn scratch(path: &Path) -> Result<Self> {
        let folder = DataFolder::open_or_create(path)?;
        Ok(Self { index: Index::in_folder(folder.index_path()), folder, settings: Settings::default() })
    }

    /// Whether reading waits for the network.
    pub fn is_cluster(&self) -> bool {
        self.index.is_remote() || self.folder.archive().is_sealed()
    }

    /// The folder, for reading. If the index is behind or damaged and nobody is writing, that is put right first.
    pub fn library(&self, control: &Control) -> Result<Library> {
        let soundness = self.index.inspector().look(|bytes| bytes < READER_CHECKS_BYTES);
        let is_damaged = matches!(soundness, Soundness::Damaged(_) | Soundness::CutShort(_));
        if (is_damaged || Writer::is_index_behind(&self.folder, &self.index)?)
            && let Ok(Some(lock)) = self.folder.try_lock()
        {
            let caught_up = Writer::open(&self.folder, &self.index, lock, control).and_then(Writer::close);
            match caught_up.map_err(|error| Self::explain(self.folder.path(), error)) {
                Err(error @ Error::DiskFull(_)) if soundness == Soundness::Sound => {
                    control.report(Progress::Warning(&format!("{error}. Results may lack the latest changes.")));
                }
                other => other?,
            }
        }
        match Library::open(self) {
            Err(Error::Index(_) | Error::Panicked) if !self.index.is_remote() => {
                control.report(Progress::Warning("the index is damaged: it cannot be opened; rebuilding it"));
                self.mend_index(control).and_then(|()| Library::open(self))
            }
            other => other,
        }
    }

    /// [`Self::library`] for a server, which waits for a cluster's services to come up.
    pub fn library_once_reachable(&self, control: &Control) -> Result<Library> {
        through_outages(control, || self.library(control))
    }

    /// An analyser with the operator's words and the learnt ones. The folder need not exist.
    pub fn analyzer(path: &Path) -> Result<souluo_text::Analyzer> {
        let habits = match Self::open(path) {
            Err(error) if error.is_missing_data() => souluo_model::Habits::default(),
            engine => {
                let folder = engine?.folder;
                let catalog = folder.catalog()?;
                crate::rules::share(&folder, &catalog)?;
                catalog.habits()?
            }
        };
        Ok(souluo_search::Knowledge::new(crate::rules::of_folder(path)?, habits.into(), 0).analyzer())
    }

    /// The error as the operator should hear it: with a full disk named as its cause, if it is.
    pub fn explain(path: &Path, error: Error) -> Error {
        crate::recovery::explained(error, path)
    }

    /// Settles whether each bare host is reached by HTTPS or HTTP, which takes a request.
    pub fn crawl_order(&self, seeds: &[Seed], options: SiteSettings, refresh: bool) -> Result<CrawlOrder> {
        let seeds = Network::settle_seeds(seeds, &options, &self.settings.crawl)?;
        Ok(CrawlOrder { seeds, options, refresh: refresh || self.settings.refresh })
    }

    /// Crawls until nothing is due, then learns. `None` if a running crawler has taken the order.
    pub fn crawl(&self, order: CrawlOrder, control: &Control) -> Result<Option<CrawlReport>> {
        let order = RefCell::new(order);
        through_outages(control, || {
            let this_time = order.borrow().clone();
            // Every page has been made due, and need not be again after an outage.
            let on_start = || order.borrow_mut().refresh = false;
            match jobs::take_turn::<()>(self, &Job::Crawl(this_time.clone()), control)? {
                Turn::Done(()) => Ok(None),
                Turn::Ours(writer) => {
                    Crawler::new(*writer, self, control)?.run(&this_time, Until::Done, &on_start).map(Some)
                }
            }
        })
    }

    /// Crawls and keeps pages fresh until `control` stops it, doing other commands' jobs meanwhile. `on_start` runs
    /// once the folder is ours and the order is accepted. The calling thread keeps a lower priority afterwards.
    pub fn keep_crawling(&self, order: CrawlOrder, control: &Control, on_start: &dyn Fn()) -> Result<CrawlReport> {
        yield_to_searches();
        self.crawl_through_faults(order, control, on_start, |order, on_start| self.crawl_on(order, control, on_start))
    }

    fn crawl_on(&self, order: &CrawlOrder, control: &Control, on_start: &dyn Fn()) -> Result<CrawlReport> {
        let deadline = std::time::Instant::now() + WAIT_FOR_WRITER;
        let lock = loop {
            match self.folder.try_lock()? {
                Some(lock) => break lock,
                None if std::time::Instant::now() > deadline => return Err(Error::Busy(self.folder.path().to_owned())),
                None => std::thread::sleep(Duration::from_millis(100)),
            }
        };
        Crawler::new(Writer::open(&self.folder, &self.index, lock, control)?, self, control)?.run(
            order,
            Until::Stopped,
            on_start,
        )
    }

    /// Leaves the order to a cluster's workers.
    pub(crate) fn add_order(&self, order: &CrawlOrder, control: &Control) -> Result<()> {
        self.write(Job::Crawl(order.clone()), control, |writer| {
            let mut frontier = souluo_crawl::Frontier::open(&writer.catalog, &self.settings.crawl)?;
            frontier.add_seeds(
                &writer.catalog,
                &order.seeds,
                &order.options,
                order.refresh,
                souluo_model::Timestamp::now(),
            )?;
            Ok(frontier.flush(&writer.catalog)?)
        })
    }

    pub fn import(&self, order: ImportOrder, control: &Control) -> Result<ImportReport> {
        let order = order.checked()?;
        self.write(Job::Import(order.clone()), control, |writer| {
            crate::import::import(writer, &order, control).map_err(|error| match order.pipe() {
                Some(pipe) if error.is_outage() => {
                    Error::file(pipe, format!("{error}; a pipe cannot be read twice, so import it again"))
                }
                _ => error,
            })
        })
    }

    /// Unless `is_full`, it may start from what the last run found.
    pub fn learn(&self, is_full: bool, control: &Control) -> Result<LearnReport> {
        self.write(Job::Learn { is_full }, control, |writer| writer.learn_from(is_full, control))
    }

    /// Erases old versions and removed pages.
    pub fn compact(&self, control: &Control) -> Result<CompactReport> {
        self.write(Job::Compact, control, |writer| writer.compact(control))
    }

    pub fn reindex(&self, control: &Control) -> Result<RebuildReport> {
        self.write(Job::Reindex, control, |writer| {
            writer.take_rebuild_report().map_or_else(|| writer.reindex(control), Ok)
        })
    }

    /// Does what [`Self::check`] has proposed.
    pub fn repair(&self, repair: Repair, control: &Control) -> Result<RepairReport> {
        self.write(Job::Repair(repair.clone()), control, |writer| {
            let is_rebuilt = writer.take_rebuild_report().is_some();
            let report = writer.repair(&Repair { index: repair.index && !is_rebuilt, ..repair.clone() }, control)?;
            Ok(RepairReport { has_rebuilt_index: report.has_rebuilt_index || is_rebuilt, ..report })
        })
    }

    pub(crate) fn mend_index(&self, control: &Control) -> Result<()> {
        self.write(Job::MendIndex, control, |writer| writer.mend_index(control))
    }

    /// Makes a site that a visitor proposed a seed.
    pub fn approve(&self, url: &souluo_model::PageUrl, control: &Control) -> Result<()> {
        self.change(Change::Approve(url.clone()), control)?;
        Ok(self.folder.activity()?.remove_proposal(url.as_str())?)
    }

    /// Fails with [`Error::Refused`] if the change cannot be made.
    pub fn change(&self, change: Change, control: &Control) -> Result<Changed> {
        let changed = self.write(Job::Change(change.clone()), control, |writer| {
            let mut frontier = souluo_crawl::Frontier::open(&writer.catalog, &self.settings.crawl)?;
            let changed = change.apply(writer, &mut frontier)?;
            if changed.needs_learning {
                writer.learn(control)?;
            }
            Ok(changed)
        })?;
        changed.left_out.map(Error::LeftOut).or(changed.refusal.clone().map(Error::Refused)).map_or(Ok(changed), Err)
    }

    fn write<T: serde::de::DeserializeOwned>(
        &self,
        job: Job,
        control: &Control,
        work: impl Fn(&mut Writer) -> Result<T>,
    ) -> Result<T> {
        through_outages(control, || match jobs::take_turn(self, &job, control)? {
            Turn::Done(outcome) => Ok(outcome),
            Turn::Ours(mut writer) => {
                let outcome = work(&mut writer);
                if matches!(outcome, Ok(_) | Err(Error::Interrupted)) {
                    writer.close()?;
                }
                outcome
            }
        })
    }
}
