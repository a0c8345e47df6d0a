//! Keeps `start` going through faults: the crawl pauses, search stays up, and the crawl resumes from its last commit.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use souluo_store::Error::{Damaged, NewerFormat, NoData, Service};

use crate::{Control, CrawlOrder, CrawlReport, Engine, Error, Progress, Result};

/// The pause doubles with each failure in a row, since each try fetches some pages in vain.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(100);
/// With less, a disk counts as full: a commit and a merge of small segments need about this much.
const LEAST_FREE_BYTES: u64 = 8 << 20;

pub fn is_disk_full(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|disk| {
        // Some file systems tell neither their size nor their number of files.
        (disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_FREE_BYTES)
            || (disk.f_files > 0 && disk.f_favail == 0)
    })
}

/// Names a full disk as the cause of `error`, if it is. SQLite and tantivy have many ways of saying so, or not.
pub fn explained(error: Error, folder: &Path) -> Error {
    let says_so = |error: &Error| {
        ["No space left", "StorageFull", "quota exceeded", "disk is full"]
            .iter()
            .any(|words| error.to_string().contains(words))
    };
    let is_otherwise_explained =
        matches!(error, Error::Store(Damaged { .. } | NoData(_) | NewerFormat { .. } | Service { .. }))
            || error.is_outage();
    if error.is_of_storage() && !is_otherwise_explained && (says_so(&error) || is_disk_full(folder)) {
        return Error::DiskFull(folder.to_owned());
    }
    error
}

/// Makes an error of a panic in `work`, which reads the index: damage that no checksum has shown yet may cause one.
pub fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or(Err(Error::Panicked))
}

/// The wait between tries: its last length, and when it ended.
#[derive(Default)]
pub struct Pause(Option<(Duration, Instant)>);

impl Pause {
    /// It lasts while the disk is full, and ends at once when `control` stops.
    pub fn wait(&mut self, folder: &Path, control: &Control) {
        let recent = self.0.filter(|(_, ended)| ended.elapsed() < LONGEST_PAUSE);
        let (length, began) = (recent.map_or(FIRST_PAUSE, |(last, _)| LONGEST_PAUSE.min(2 * last)), Instant::now());
        while !control.is_stopped() && (began.elapsed() < length || is_disk_full(folder)) {
            std::thread::sleep(POLL);
        }
        self.0 = Some((length, Instant::now()));
    }
}

impl Engine {
    /// Runs `crawl` until it ends well. It is given a function to call once its order is durable.
    pub(crate) fn crawl_through_faults(
        &self,
        mut order: CrawlOrder,
        control: &Control,
        on_start: &dyn Fn(),
        crawl: impl Fn(&CrawlOrder, &dyn Fn()) -> Result<CrawlReport>,
    ) -> Result<CrawlReport> {
        let (folder, has_started, mut pause) = (self.folder.path(), Cell::new(false), Pause::default());
        let start = || {
            if !has_started.replace(true) {
                on_start();
            }
        };
        let mut trouble = None;
        loop {
            let has_run = Cell::new(false);
            let on_running = || {
                has_run.set(true);
                if trouble.is_some() {
                    control.report(Progress::Resumed);
                }
                start();
            };
            let error = match crawl(&order, &on_running).map_err(|error| explained(error, folder)) {
                Err(error @ Error::DiskFull(_)) if !control.is_stopped() => error,
                Err(error) if error.is_outage() && !control.is_stopped() => error,
                // Another command may be the writer for a while.
                Err(error @ Error::Busy(_)) if has_started.get() => error,
                Err(error) if has_started.get() && error.is_of_storage() && !control.is_stopped() => error,
                outcome => return outcome,
            };
            if has_run.get() {
                (order, trouble) = (CrawlOrder::default(), None);
            }
            let message = format!("{error}. The crawl has paused, and resumes by itself; search stays up.");
            if !matches!(error, Error::Busy(_)) && trouble.as_ref() != Some(&message) {
                control.report(Progress::Warning(trouble.insert(message)));
            }
            start();
            pause.wait(folder, control);
            if control.is_stopped() {
                return Ok(CrawlReport { was_interrupted: true, ..CrawlReport::default() });
            }
        }
    }
}
