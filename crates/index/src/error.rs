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
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Tantivy(error.into())
    }
}
