//! Where the catalog and the archive are, when they are not in the data folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::Bucket;
use crate::database::Server;
use crate::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Stores {
    pub(crate) catalog: Option<Arc<Server>>,
    pub(crate) archive: Option<ArchivePlace>,
}

#[derive(Debug, Clone)]
pub(crate) enum ArchivePlace {
    Folder(PathBuf),
    Bucket(Arc<Bucket>),
}

impl Stores {
    /// Makes no request. A relative folder counts from `base`.
    pub fn parse(catalog: Option<&str>, archive: Option<&str>, base: &Path) -> Result<Self> {
        let place = |text: &str| match text.split_once("://") {
            None => Ok(ArchivePlace::Folder(base.join(text))),
            Some((scheme, place)) if scheme.eq_ignore_ascii_case("s3") => {
                Ok(ArchivePlace::Bucket(Bucket::new(place)?.into()))
            }
            Some(_) => Err(Error::Setting {
                name: "archive",
                why: "write it as s3://bucket/prefix, or name a folder".to_owned(),
            }),
        };
        Ok(Self {
            catalog: catalog.map(Server::parse).transpose()?.map(Arc::new),
            archive: archive.map(str::trim).map(place).transpose()?,
        })
    }

    /// Whether the catalog is one that many processes write to.
    pub fn is_shared(&self) -> bool {
        self.catalog.is_some()
    }
}
