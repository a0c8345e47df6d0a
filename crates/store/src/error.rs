//! What can go wrong with a data folder. Each message names the place.

use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: std::io::Error },
    #[error("cannot use the database {}: {cause}", path.display())]
    Database { path: PathBuf, cause: rusqlite::Error },
    #[error("{} holds no Souluo data: run `souluo start` or `souluo import` first, or name another folder with --data", .0.display())]
    NoData(PathBuf),
    #[error("{} has format version {found}, and this Souluo reads up to {}: upgrade Souluo", path.display(), crate::FORMAT_VERSION)]
    NewerFormat { path: PathBuf, found: u32 },
    #[error("{} is damaged: {what}", path.display())]
    Damaged { path: PathBuf, what: String },
}

impl Error {
    /// For `map_err`. `action` completes "cannot …".
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}
