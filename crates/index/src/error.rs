//! What can go wrong with an index. It is derived data, so `reindex` cures any damage.

use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the index {}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("the index failed: {0}; `souluo reindex` rebuilds it")]
    Tantivy(#[from] tantivy::TantivyError),
    #[error("the index is damaged: {0}; `souluo reindex` rebuilds it")]
    Damaged(&'static str),
    #[error("the index writer has stopped")]
    Stopped,
    #[error("a page has changed while it was being read")]
    Gone,
    #[error("the setting `index` (SOULUO_INDEX) cannot be used: {0}")]
    Settings(String),
    /// No node has answered, or all are overloaded.
    #[error("OpenSearch is unavailable: {0}")]
    Outage(String),
    /// Trying again would not help.
    #[error("OpenSearch refused: {0}")]
    Refused(String),
}

impl Error {
    /// Whether the same work may succeed once the service is back.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Outage(_))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Tantivy(error.into())
    }
}
