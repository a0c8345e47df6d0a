//! How a caller watches long work, and stops it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{CrawlReport, Error, Result};

/// Each thread and each try meets the same outage, and it is told of no more often than this.
const TELL_OF_OUTAGE_EVERY: Duration = Duration::from_secs(60);

pub enum Progress<'a> {
    Crawling {
        fetched: u64,
        waiting: u64,
    },
    /// A crawler that keeps running has nothing more to fetch for now.
    CaughtUp(&'a CrawlReport),
    /// And it still has not, so whatever was shown as under way is over.
    Idle,
    Importing {
        pages: u64,
    },
    Indexing {
        pages: u64,
    },
    Learning,
    Compacting,
    Checking {
        pages: u64,
    },
    /// A damaged index has been replaced under a server.
    Mended,
    Copying {
        bytes: u64,
    },
    /// A crawl that a fault had paused goes on.
    Resumed,
    /// Another process is the writer, and has the job or is about to finish.
    HandedOver,
    /// Another process of the cluster writes alone, as for `learn` or an import.
    AwaitingTurn,
    /// The work has paused for this, and goes on by itself.
    Outage(&'a Error),
    Warning(&'a str),
}

pub struct Control {
    is_stopped: AtomicBool,
    told_of_outage: Mutex<Option<Instant>>,
    watcher: Box<dyn Fn(Progress) + Send + Sync>,
}

impl Control {
    pub fn new(watcher: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { is_stopped: AtomicBool::new(false), told_of_outage: Mutex::default(), watcher: Box::new(watcher) }
    }

    /// Asks the work to keep what it has and return. Returns whether that had been asked before.
    pub fn stop(&self) -> bool {
        self.is_stopped.swap(true, Ordering::Relaxed)
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_stopped() { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn report_outage(&self, error: &Error) {
        let mut told = self.told_of_outage.lock().unwrap_or_else(PoisonError::into_inner);
        if told.is_none_or(|time| time.elapsed() > TELL_OF_OUTAGE_EVERY) {
            *told = Some(Instant::now());
            self.report(Progress::Outage(error));
        }
    }

    pub(crate) fn report(&self, progress: Progress) {
        (self.watcher)(progress);
    }
}

impl Default for Control {
    fn default() -> Self {
        Self::new(|_| {})
    }
}
