//! One way in to both back ends: a folder on this machine, or OpenSearch.

use std::path::PathBuf;

use crate::{RemoteSettings, Result, local, remote};

/// Where the generations of an index are kept.
#[derive(Debug, Clone)]
pub struct Index(Either<PathBuf, remote::Cluster>);

/// One filling of an index. A rebuild fills a new one while the current one serves.
#[derive(Clone)]
pub struct Generation(pub(crate) Either<local::Generation, remote::Generation>);

#[derive(Debug, Clone)]
pub(crate) enum Either<L, R> {
    Local(L),
    Remote(R),
}

use Either::{Local, Remote};

/// Evaluates the same expression for whichever back end it is.
macro_rules! either {
    ($value:expr, $inner:ident => $body:expr) => {
        match $value {
            $crate::front::Either::Local($inner) => $body,
            $crate::front::Either::Remote($inner) => $body,
        }
    };
}
pub(crate) use either;

impl Index {
    pub fn in_folder(path: impl Into<PathBuf>) -> Self {
        Self(Local(path.into()))
    }

    /// Makes no request.
    pub fn remote(settings: &RemoteSettings) -> Result<Self> {
        Ok(Self(Remote(remote::Cluster::new(settings)?)))
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.0, Remote(_))
    }

    /// `None` if there is no index of this format. An outage is an error.
    pub fn current(&self) -> Result<Option<Generation>> {
        Ok(match &self.0 {
            Local(folder) => local::Generation::current(folder)?.map(Local),
            Remote(cluster) => cluster.current()?.map(Remote),
        }
        .map(Generation))
    }

    /// A new, empty generation. Nobody reads it before [`Generation::make_current`].
    pub fn create(&self) -> Result<Generation> {
        Ok(Generation(match &self.0 {
            Local(folder) => Local(local::Generation::create(folder)?),
            Remote(cluster) => Remote(cluster.create()?),
        }))
    }

    pub fn inspector(&self) -> local::Inspector {
        local::Inspector::new(if let Local(folder) = &self.0 { Some(folder.clone()) } else { None })
    }

    /// For the one writer of a folder: frees the disk of a rebuild that did not finish.
    pub fn discard_unfinished(&self) {
        if let Local(folder) = &self.0 {
            local::Generation::discard_unfinished(folder);
        }
    }

    /// Changes with every commit and switch of generation, and costs little.
    pub fn stamp(&self) -> Result<u64> {
        match &self.0 {
            Local(folder) => Ok(local::Generation::stamp(folder)),
            Remote(cluster) => cluster.stamp(),
        }
    }

    /// What it takes in OpenSearch, replicas included. `None` for a folder.
    pub fn remote_bytes(&self) -> Result<Option<u64>> {
        if let Remote(cluster) = &self.0 { cluster.bytes().map(Some) } else { Ok(None) }
    }
}

impl Generation {
    /// Switches readers and writers to this generation, and deletes the others.
    pub fn make_current(&self) -> Result<()> {
        either!(&self.0, generation => generation.make_current())
    }

    /// The revision that the last commit noted. Of several writers, it is that of any one.
    pub fn revision(&self) -> Result<u64> {
        either!(&self.0, generation => generation.revision())
    }

    /// Erases what has been deleted. On a folder, no [`crate::Writer`] may be open.
    pub fn purge(&self) -> Result<()> {
        either!(&self.0, generation => generation.purge())
    }
}
