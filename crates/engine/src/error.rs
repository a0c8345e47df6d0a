//! What can go wrong in the engine.

use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] souluo_store::Error),
    #[error(transparent)]
    Index(#[from] souluo_index::Error),
    #[error(transparent)]
    Crawl(#[from] souluo_crawl::Error),
    #[error(transparent)]
    Search(#[from] souluo_search::Error),
    /// A file that the operator wrote cannot be used.
    #[error("{}: {what}", path.display())]
    File { path: PathBuf, what: String },
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
    #[error("there is nothing to crawl: name a seed, as in `souluo crawl https://www.example.edu.cn/`")]
    NoSeeds,
    #[error("another `souluo start` or `souluo crawl` is writing to {}; `souluo serve` can run beside it", .0.display())]
    Busy(PathBuf),
    #[error("the disk of {} is full: nothing stored is lost, but no more can be stored until there is room", .0.display())]
    DiskFull(PathBuf),
    #[error("the index is damaged and is being rebuilt; try again shortly")]
    IndexWithdrawn,
    #[error("the index cannot be read: `souluo check` tells whether it is damaged; if not, this is a bug in Souluo")]
    Panicked,
    /// The running writer did the job, and reported this.
    #[error("{0}")]
    HandedOver(String),
    /// What the operator asked for cannot be done.
    #[error("{0}")]
    Refused(String),
    #[error("the page cannot be fetched: {}", .0.explanation())]
    LeftOut(souluo_model::Reason),
    #[error("{0}")]
    NotFound(String),
    /// What the operator meant to change has changed meanwhile, or is being changed.
    #[error("{0}")]
    Conflict(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Whether the data folder does not exist yet.
    pub fn is_missing_data(&self) -> bool {
        matches!(self, Self::Store(souluo_store::Error::NoData(_)))
    }

    /// Whether a service cannot be reached, so that the same work may succeed later.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Index(error) | Self::Search(souluo_search::Error::Index(error)) => error.is_outage(),
            Self::Store(error) | Self::Crawl(souluo_crawl::Error::Store(error)) => error.is_outage(),
            _ => false,
        }
    }

    /// Whether the catalog, the archive or the index has failed. A writer must not commit after that.
    pub(crate) fn is_of_storage(&self) -> bool {
        matches!(self, Self::Store(_) | Self::Index(_) | Self::Crawl(souluo_crawl::Error::Store(_)) | Self::DiskFull(_))
    }

    pub(crate) fn file(path: &Path, what: impl ToString) -> Self {
        Self::File { path: path.to_owned(), what: what.to_string() }
    }
}
