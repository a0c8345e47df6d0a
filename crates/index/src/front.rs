//! One way in to both back ends: a folder on this machine, or OpenSearch.

use std::path::PathBuf;

use crate::{Entry, Key, RemoteSettings, Result, local, remote};

/// Where the generations of an index are kept.
#[derive(Debug, Clone)]
pub struct Index(Either<PathBuf, remote::Cluster>);

/// One filling of an index. A rebuild fills a new one while the current one serves.
#[derive(Clone)]
pub struct Generation(pub(crate) Either<local::Generation, remote::Generation>);

/// Dropping it abandons what is not committed. OpenSearch keeps what it has been sent by then.
pub struct Writer(Either<local::Writer, remote::Writer>);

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

    /// Changes with every commit and switch of generation, and costs little.
    pub fn stamp(&self) -> Result<u64> {
        match &self.0 {
            Local(folder) => Ok(local::Generation::stamp(folder)),
            Remote(cluster) => cluster.stamp(),
        }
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

    /// Erases what has been deleted. On a folder, no [`Writer`] may be open.
    pub fn purge(&self) -> Result<()> {
        either!(&self.0, generation => generation.purge())
    }
}

impl Writer {
    /// A folder takes one writer, and OpenSearch any number.
    pub fn open(generation: &Generation) -> Result<Self> {
        Ok(Self(match &generation.0 {
            Local(generation) => Local(local::Writer::open(generation)?),
            Remote(generation) => Remote(remote::Writer::open(generation)?),
        }))
    }

    /// Whether many entries come in one go, which are best kept in few segments.
    pub fn set_bulk(&mut self, is_bulk: bool) {
        if let Local(writer) = &mut self.0 {
            writer.is_bulk = is_bulk;
        }
    }

    /// An entry that may be there already must be deleted first. In OpenSearch, a write of a later revision stands.
    pub fn add(&mut self, entry: Entry, revision: u64) -> Result<()> {
        match &mut self.0 {
            Local(writer) => writer.add(entry),
            Remote(writer) => writer.add(entry, revision),
        }
    }

    pub fn delete(&mut self, key: Key, revision: u64) -> Result<()> {
        match &mut self.0 {
            Local(writer) => writer.delete(key),
            Remote(writer) => writer.delete(key, revision),
        }
    }

    /// Makes everything so far durable and searchable, and notes the catalog revision that it reflects.
    pub fn commit(&mut self, revision: u64) -> Result<()> {
        either!(&mut self.0, writer => writer.commit(revision))
    }

    /// The same, without waiting. A failure comes out of a later call.
    pub fn start_commit(&mut self, revision: u64) -> Result<()> {
        either!(&mut self.0, writer => writer.start_commit(revision))
    }

    /// The revision of this writer's last finished commit, or 0.
    pub fn committed(&self) -> u64 {
        either!(&self.0, writer => writer.committed())
    }

    /// Waits for the commits and merges under way.
    pub fn close(self) -> Result<()> {
        either!(self.0, writer => writer.close())
    }
}
