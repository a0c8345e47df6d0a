//! `ranking.toml`, in the data folder. A server follows its changes.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use souluo_search::{Rules, WrittenRules};
use souluo_store::{Catalog, DataFolder};

use crate::toml_file::{read_toml, with_suggestion};
use crate::{Error, Result};

pub const FILE_NAME: &str = "ranking.toml";

pub fn path_in(data_folder: &Path) -> PathBuf {
    data_folder.join(FILE_NAME)
}

/// Keeps the file alike on a cluster's machines. One with an error stays where it is being edited.
pub fn share(folder: &DataFolder, catalog: &Catalog) -> Result<()> {
    if folder.is_shared() && of_folder(folder.path()).is_ok() {
        folder.share_file(catalog, FILE_NAME)?;
    }
    Ok(())
}

/// Changes when the file does. `None` if there is none.
pub fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

pub fn read(path: &Path) -> Result<Rules> {
    read_toml::<WrittenRules>(path)?.try_into().map_err(|what: String| Error::file(path, with_suggestion(&what)))
}

pub fn of_folder(data_folder: &Path) -> Result<Rules> {
    let path = path_in(data_folder);
    if path.exists() { read(&path) } else { Ok(Rules::default()) }
}
