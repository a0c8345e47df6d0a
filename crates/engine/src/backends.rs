//! The services that take the place of a data folder's own parts, in a cluster.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::str::FromStr;

use souluo_index::{Index, RemoteSettings};
use souluo_store::DataFolder;

use crate::{Error, Result};

/// With none set, everything is in the data folder.
#[derive(Debug, Clone, Default)]
pub struct Backends {
    /// Its `urls` are blank unless the index is in OpenSearch.
    pub index: RemoteSettings,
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
        Ok(Self { index })
    }

    pub(crate) fn index(&self, folder: &DataFolder) -> Result<Index> {
        let is_embedded = self.index.urls.trim().is_empty();
        Ok(if is_embedded { Index::in_folder(folder.index_path()) } else { Index::remote(&self.index)? })
    }
}

/// A blank one counts as unset. Its value may hold a password, so no error quotes it.
fn variable<T: FromStr>(name: &str, expected: &str) -> Result<Option<T>> {
    let Some(value) = std::env::var_os(name) else { return Ok(None) };
    let refusal = || Error::Refused(format!("the variable {name} must be {expected}"));
    let text = Some(value.to_str().ok_or_else(refusal)?.trim()).filter(|text| !text.is_empty());
    text.map(|text| text.parse().map_err(|_| refusal())).transpose()
}
