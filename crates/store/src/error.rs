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
    /// PostgreSQL or S3.
    #[error("cannot use {name} at {place}: {what}")]
    Service { name: &'static str, place: String, what: String, is_outage: bool },
    #[error("the setting `{name}` (SOULUO_{}) cannot be used: {why}", name.to_uppercase())]
    Setting { name: &'static str, why: String },
}

/// An error with its causes, which libraries leave out of the message or repeat in it.
pub(crate) fn chain(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(error.source(), |error| error.source()).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") })
}

impl Error {
    /// Whether PostgreSQL or S3 has failed, which says nothing about the data.
    pub fn is_of_service(&self) -> bool {
        matches!(self, Self::Service { .. })
    }

    /// Whether a service is away or overloaded, so that the same work may succeed later.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Service { is_outage: true, .. })
    }

    /// For `map_err`. `action` completes "cannot …".
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}
