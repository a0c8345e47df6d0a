//! Keeps a small file alike in the data folders of all of a cluster's processes. It may be edited in any of them.

use std::fs;
use std::io::ErrorKind;

use crate::{Catalog, DataFolder, Error, Result};

impl DataFolder {
    /// Passes on what was changed here since the last call, and fetches what was changed elsewhere. If both have
    /// happened, the file here is kept as `NAME.replaced`. Does nothing outside a cluster.
    pub fn share_file(&self, catalog: &Catalog, name: &str) -> Result<()> {
        if !self.is_shared() {
            return Ok(());
        }
        self.create()?;
        let _turn = self.lock_files()?;
        let base_name = format!(".{name}.shared");
        let (own, base) = (self.read_file(name)?, self.read_file(&base_name)?);
        if own != base {
            catalog.swap_shared_file(name, base.as_deref(), own.as_deref())?;
        }
        // A cluster that has never had the file takes this one, whichever other cluster it was shared with.
        if own.is_some() && catalog.shared_file_version(name)? == 0 {
            catalog.swap_shared_file(name, None, own.as_deref())?;
        }
        let shared = catalog.shared_file(name)?;
        if own != shared && own != base && own.is_some() {
            self.write_file(&format!("{name}.replaced"), own.as_deref())?;
        }
        for (name, _) in [(name, own), (&base_name, base)].into_iter().filter(|(_, content)| *content != shared) {
            self.write_file(name, shared.as_deref())?;
        }
        Ok(())
    }

    /// Makes `name` here, and in the cluster if this is one, what it is in `source`.
    pub fn copy_file_from(&self, source: &Self, name: &str) -> Result<()> {
        source.share_file(&source.catalog()?, name)?;
        let (Some(content), catalog) = (source.read_file(name)?, self.catalog()?) else { return Ok(()) };
        self.share_file(&catalog, name)?;
        self.write_file(name, Some(&content))?;
        self.share_file(&catalog, name)
    }

    fn read_file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.path().join(name);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(Error::io("read", &path)),
        }
    }

    fn write_file(&self, name: &str, content: Option<&[u8]>) -> Result<()> {
        let path = self.path().join(name);
        match content {
            Some(content) => self.replace_file(name, content, 0o600),
            None => fs::remove_file(&path).map_err(Error::io("delete", &path)),
        }
    }
}
