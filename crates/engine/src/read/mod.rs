//! A data folder for reading. Any number of these can run beside the writer.

mod export;
mod files;
mod inspect;
mod keeper;
mod records;
mod sight;
mod snapshot;
mod stats;
mod submissions;
mod terms;
mod usage;
mod visitors;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant, SystemTime};

pub use export::ExportFormat;
pub use files::Extracted;
use foldhash::HashMap;
pub use inspect::Inspection;
pub(crate) use inspect::remove_template;
pub use records::{Record, record_name};
pub use snapshot::StoredPage;
use souluo_index::Snapshot;
use souluo_model::{PageId, Standings, Timestamp};
use souluo_search::{Clearance, Highlighter, Knowledge, Publishing, Request, Results, Rules, Searcher};
use souluo_store::{Activity, Catalog};
pub use stats::Stats;
pub(crate) use stats::bytes_in;
pub use submissions::{Refusal, Submissions};
pub use usage::Usage;

use crate::recovery::contained;
use crate::{Engine, Error, Result, Settings, rules};

/// Results up to this place count as seen, and so are revisited more often.
const TOP_RESULTS: usize = 30;
const SAVE_SHOWN_EVERY: Duration = Duration::from_secs(10);

/// After each change of the index, frequent queries are answered ahead for at most this long.
const WARM_CACHE_FOR: Duration = Duration::from_millis(100);

pub struct Library {
    visitors: visitors::Visitors,
    counters: usage::Counters,
    engine: Engine,
    catalog: Mutex<Catalog>,
    activity: Mutex<Activity>,
    /// Held through a refresh, or a slow one would put older rules and an older publication over a later one's.
    refreshing: Mutex<()>,
    current: RwLock<Current>,
    /// Counts since they were last saved, and when that was.
    shown: Mutex<(HashMap<PageId, u32>, Instant)>,
}

#[derive(Clone)]
struct Current {
    searcher: Arc<Searcher>,
    stamps: Stamps,
    learnt_revision: Option<u64>,
    grew: Option<Instant>,
    /// Whether the searcher is an empty one, in place of a damaged index.
    is_withdrawn: bool,
}

/// A searcher is replaced when one of these changes.
#[derive(Clone, Copy, Default, PartialEq)]
struct Stamps {
    index: Option<u64>,
    habits: Option<Timestamp>,
    rules: Option<(SystemTime, u64)>,
    shared_rules: Option<u64>,
    day: i32,
    /// The digests of what is published, and of what `learn` has followed.
    publication: [u64; 2],
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Library {
    pub(crate) fn open(engine: &Engine) -> Result<Self> {
        let empty = Current {
            searcher: Arc::new(Searcher::new(Snapshot::default(), Arc::default(), 0)),
            stamps: Stamps::default(),
            learnt_revision: None,
            grew: None,
            is_withdrawn: false,
        };
        let library = Self {
            catalog: engine.folder.catalog()?.into(),
            activity: engine.folder.activity()?.into(),
            engine: engine.clone(),
            visitors: visitors::Visitors::default(),
            counters: usage::Counters::new(),
            current: empty.into(),
            refreshing: Mutex::default(),
            shown: Mutex::new((HashMap::default(), Instant::now())),
        };
        library.refresh()?;
        Ok(library)
    }

    fn current(&self) -> Current {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn search(&self, request: &Request) -> Result<Results> {
        let current = Some(self.current()).filter(|current| !current.is_withdrawn).ok_or(Error::IndexWithdrawn)?;
        let mut results = contained(|| Ok(current.searcher.search(request)?))?;
        for hit in &mut results.hits {
            hit.attached_to = match self.source_of(hit, request.clearance) {
                // The hit is worth more than the name of the page that it is attached to.
                Err(error) if error.is_outage() => None,
                source => source?,
            };
        }
        self.counters.note(&results);
        Ok(results)
    }

    pub fn usage(&self) -> Usage {
        self.counters.read()
    }

    pub fn has_private_pages(&self) -> bool {
        self.current().searcher.snapshot().statistics().has_private_pages
    }

    pub fn highlighter(&self, request: &Request) -> Result<Highlighter> {
        Ok(self.current().searcher.highlighter(request)?)
    }

    pub fn suggest(&self, typed: &str, site: Option<&str>, clearance: Clearance) -> Result<Vec<String>> {
        Ok(self.current().searcher.suggest(typed, site, clearance)?)
    }

    pub fn admin(&self) -> Result<crate::admin::Admin<'_>> {
        crate::admin::Admin::new(self, &self.engine, self.current().searcher)
    }

    pub fn admin_token_path(&self) -> std::path::PathBuf {
        self.engine.folder.path().join("admin.token")
    }

    /// Whether reading waits for the network.
    pub fn is_cluster(&self) -> bool {
        self.engine.is_cluster()
    }

    pub fn settings(&self) -> &Settings {
        &self.engine.settings
    }

    pub(crate) fn folder(&self) -> &souluo_store::DataFolder {
        &self.engine.folder
    }

    pub(crate) fn searcher(&self) -> Arc<Searcher> {
        self.current().searcher
    }

    /// The same index and habits under other rules, with no cache.
    pub(crate) fn searcher_with(&self, rules: Rules) -> Searcher {
        let current = self.current().searcher;
        let knowledge = Knowledge::new(rules, Arc::clone(&current.knowledge().habits), current.knowledge().today);
        Searcher::new(current.snapshot().clone(), knowledge.into(), 0)
    }

    /// Loads the dictionary, and the key, so that no query waits for them or fails with a cluster's catalog.
    pub fn warm_up(&self) {
        self.prepare_visitor_key();
        souluo_text::Analyzer::default().analyze("搜罗");
        self.load_visitor_key();
    }

    /// Notes that a visitor was shown these results.
    fn note_shown(&self, request: &Request, results: &Results) {
        let mut shown = lock(&self.shown);
        for hit in results.hits.iter().take(TOP_RESULTS.saturating_sub(request.offset)) {
            *shown.0.entry(hit.page).or_default() += 1;
        }
    }

    /// Picks up what the writer has published, and changes to `ranking.toml`. It costs next to nothing when nothing has
    /// changed. If that file has an error, the rest is still picked up, under the earlier rules.
    pub fn refresh(&self) -> Result<()> {
        let _turn = lock(&self.refreshing);
        // A rebuild may delete the generation between our reading its name and opening it.
        contained(|| match self.take_changes() {
            Err(Error::Index(_)) if !self.engine.index.is_remote() => self.take_changes(),
            outcome => outcome,
        })
    }

    fn take_changes(&self) -> Result<()> {
        let (folder, current) = (&self.engine.folder, self.current());
        let publication = souluo_crawl::publication(&lock(&self.catalog), &self.engine.settings.crawl)?;
        let digests = [publication.digest(), lock(&self.catalog).learnt_publication()?];
        let shared_rules = Some(lock(&self.catalog).shared_file_version(rules::FILE_NAME)?);
        let rules_stamp = || rules::stamp(&rules::path_in(folder.path()));
        if (shared_rules, rules_stamp()) != (current.stamps.shared_rules, current.stamps.rules) {
            rules::share(folder, &lock(&self.catalog))?;
        }
        let mut stamps = Stamps {
            shared_rules,
            index: Some(self.engine.index.stamp()?),
            habits: lock(&self.catalog).habits_learnt()?,
            rules: rules_stamp(),
            day: Timestamp::now().day(),
            publication: digests,
        };
        let earlier = current.searcher.knowledge();
        let rules = (stamps.rules != current.stamps.rules).then(|| rules::of_folder(folder.path())).transpose();
        if rules.is_err() {
            stamps.rules = current.stamps.rules;
        }
        if stamps == current.stamps {
            return rules.map(drop);
        }
        let changed_rules = rules.as_ref().ok().and_then(Option::as_ref);
        let knowledge =
            if changed_rules.is_none() && (stamps.habits, stamps.day) == (current.stamps.habits, current.stamps.day) {
                Arc::clone(earlier)
            } else {
                Knowledge::new(
                    changed_rules.unwrap_or(&earlier.rules).clone(),
                    lock(&self.catalog).habits()?.into(),
                    stamps.day,
                )
                .into()
            };
        let previous = current.searcher.snapshot();
        let learnt_revision = Some(lock(&self.catalog).learnt_revision()?);
        let standings: Arc<Standings> = if learnt_revision == current.learnt_revision {
            Arc::clone(previous.standings())
        } else {
            lock(&self.catalog).standings()?.into()
        };
        let generation = self.engine.index.current()?;
        let is_withdrawn = current.is_withdrawn && generation.is_none();
        let snapshot = match generation {
            Some(generation) => Snapshot::open(&generation, standings, Some(previous))?,
            None => previous.clone(),
        };
        let has_grown =
            current.stamps.index.is_some() && snapshot.statistics().living_pages > previous.statistics().living_pages;
        let grew = has_grown.then(Instant::now).or(current.grew);
        let publishing = Publishing { publication: publication.into(), is_learnt: digests[0] == digests[1] };
        let searcher =
            Arc::new(Searcher::new(snapshot, knowledge, self.engine.settings.cache_size).with_publishing(publishing));
        *self.current.write().unwrap_or_else(PoisonError::into_inner) =
            Current { searcher: Arc::clone(&searcher), stamps, learnt_revision, grew, is_withdrawn };
        searcher.take_over_cache(&current.searcher, WARM_CACHE_FOR)?;
        rules.map(drop)
    }

    /// Passes the counts of pages shown to the crawler, if they have waited long enough or `is_final`.
    pub fn save_shown(&self, is_final: bool) -> Result<()> {
        let mut shown = lock(&self.shown);
        if shown.0.is_empty() || (!is_final && shown.1.elapsed() < SAVE_SHOWN_EVERY) {
            return Ok(());
        }
        let (counts, _) = std::mem::replace(&mut *shown, (HashMap::default(), Instant::now()));
        drop(shown);
        Ok(lock(&self.activity).add_shown(counts)?)
    }

    /// The tokens that let a searcher see private pages: the readers', and the operator's. Both are created if missing.
    pub fn reader_tokens(&self) -> Result<[String; 2]> {
        Ok([self.engine.folder.token("reader.token")?, self.engine.folder.token("admin.token")?])
    }
}
