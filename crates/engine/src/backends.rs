//! The services that take the place of a data folder's own parts, in a cluster.

use std::fmt;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use souluo_index::{Index, RemoteSettings};
use souluo_store::{DataFolder, Stores};

use crate::{Error, Result};

/// With none set, everything is in the data folder.
#[derive(Debug, Clone, Default)]
pub struct Backends {
    pub catalog: Option<Secret>,
    pub archive: Option<String>,
    /// Its `urls` are blank unless the index is in OpenSearch.
    pub index: RemoteSettings,
}

/// A URL that may hold a password.
#[derive(Clone)]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        output.write_str("Secret")
    }
}

impl Backends {
    /// Environment variables go before `souluo.toml`.
    pub(crate) fn with_environment(self) -> Result<Self> {
        let index = RemoteSettings {
            urls: variable("SOULUO_INDEX", "text")?.unwrap_or(self.index.urls),
            extra_ca: variable::<PathBuf>("SOULUO_INDEX_CA", "a path")?.or(self.index.extra_ca),
            shards: variable::<NonZeroU16>("SOULUO_INDEX_SHARDS", "a number above 0")?.or(self.index.shards),
            replicas: variable("SOULUO_INDEX_REPLICAS", "a number from 0 to 255")?.or(self.index.replicas),
        };
        let catalog = variable("SOULUO_CATALOG", "text")?.map(Secret).or(self.catalog);
        Ok(Self { catalog, archive: variable("SOULUO_ARCHIVE", "text")?.or(self.archive), index })
    }

    pub(crate) fn stores(&self, data_folder: &Path) -> Result<Stores> {
        let catalog = self.catalog.as_ref().map(|url| &*url.0);
        if catalog.is_some() && (self.archive.is_none() || self.index.urls.trim().is_empty()) {
            let why = "a catalog in PostgreSQL is shared, so the archive and the index must be too: \
                       set `archive` and `index` (SOULUO_ARCHIVE and SOULUO_INDEX) beside `catalog`";
            return Err(Error::Refused(why.to_owned()));
        }
        Ok(Stores::parse(catalog, self.archive.as_deref(), data_folder)?)
    }

    pub(crate) fn index(&self, folder: &DataFolder) -> Result<Index> {
        let is_embedded = self.index.urls.trim().is_empty();
        Ok(if is_embedded { Index::in_folder(folder.index_path()) } else { Index::remote(&self.index)? })
    }
}

/// For a copy that holds everything itself, and must not write to the services of its original.
pub(crate) fn drop_from_settings(data_folder: &Path) -> Result<()> {
    let path = data_folder.join(crate::settings::FILE_NAME);
    if !path.exists() {
        return Ok(());
    }
    let mut settings: toml_edit::DocumentMut = crate::text_file::read_text(&path)?
        .parse()
        .map_err(|error: toml_edit::TomlError| Error::file(&path, error.message()))?;
    let before = settings.len();
    settings.retain(|key, _| !["catalog", "archive", "index"].contains(&&*key.to_lowercase()));
    if settings.len() < before {
        std::fs::write(&path, settings.to_string()).map_err(|error| Error::file(&path, error))?;
    }
    Ok(())
}

/// A blank one counts as unset. Its value may hold a password, so no error quotes it.
fn variable<T: FromStr>(name: &str, expected: &str) -> Result<Option<T>> {
    let Some(value) = std::env::var_os(name) else { return Ok(None) };
    let refusal = || Error::Refused(format!("the variable {name} must be {expected}"));
    let text = Some(value.to_str().ok_or_else(refusal)?.trim()).filter(|text| !text.is_empty());
    text.map(|text| text.parse().map_err(|_| refusal())).transpose()
}
