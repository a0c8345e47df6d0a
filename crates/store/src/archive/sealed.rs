//! An archive outside the data folder: in a bucket, or in a folder that several writers share. Each batch becomes a
//! file of its own, which is written whole and never added to.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use souluo_model::Timestamp;

use super::{Archive, Location, file_name};
use crate::{Catalog, Error, Result, random_token};

/// A batch waits in memory, and is sent in one request.
pub const SEALED_FILE_BYTES: u64 = 32 << 20;
/// Names the catalog that the archive belongs to.
const MARK: &str = "souluo.id";
/// The low bits of a file's number tell writers apart, and the rest is the time.
const WRITER_BITS: u32 = 20;
const LONGEST_BATCH_MILLISECONDS: u64 = 600_000;

#[derive(Default)]
pub struct Batch {
    writer: u64,
    file: u64,
    bytes: Vec<u8>,
    /// Of the files that the catalog has not been told of.
    pub sealed_bytes: u64,
}

impl Batch {
    pub fn of(writer: u64) -> Self {
        Self { writer, ..Self::default() }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn append(&mut self, before: &[u8], member: &[u8], now: Timestamp) -> Location {
        if self.bytes.is_empty() {
            let time = now.0.cast_unsigned().max((self.file >> WRITER_BITS) + 1);
            self.file = (time << WRITER_BITS) | (self.writer % (1 << WRITER_BITS));
        }
        self.bytes.extend(before);
        let location = Location {
            file: self.file,
            offset: self.bytes(),
            length: member.len() as u64,
            before: before.len() as u64,
        };
        self.bytes.extend(member);
        location
    }

    /// Returns the file and its length, unless it was empty.
    pub fn seal(&mut self, archive: &Archive) -> Result<Option<(u64, u64)>> {
        if self.bytes.is_empty() {
            return Ok(None);
        }
        // The bytes stay until they are stored: the catalog points at them, and must not commit without them.
        archive.put(&file_name(self.file), &self.bytes)?;
        self.sealed_bytes += self.bytes();
        Ok(Some((self.file, std::mem::take(&mut self.bytes).len() as u64)))
    }
}

impl Archive {
    /// Refuses an archive that belongs to another catalog, since compaction would delete its files. Commits.
    pub(super) fn claim(&self, catalog: &Catalog) -> Result<()> {
        let refuse =
            |why: &str| Err(Error::Setting { name: "archive", why: format!("{} {why}", self.folder.display()) });
        let is_elsewhere = "does not hold this catalog's pages: name the archive that does";
        let id = catalog.archive_id()?;
        if !self.is_sealed {
            return if id.is_some() { refuse(is_elsewhere) } else { Ok(()) };
        }
        match self.mark()? {
            Some(mark) if Some(&mark) == id.as_ref() => Ok(()),
            None if catalog.archive_tail()?.is_some() => refuse(is_elsewhere),
            None if self.files()?.is_empty() => {
                let id = id.unwrap_or_else(|| random_token().into_bytes());
                catalog.set_archive_id(&id)?;
                catalog.commit()?;
                self.put(MARK, &id)
            }
            _ => refuse("belongs to another catalog: name an empty place, or the catalog that goes with it"),
        }
    }

    /// The files that may have come after the last that `catalog` knows.
    pub fn files_after(&self, catalog: &Catalog) -> Result<Option<RangeInclusive<u64>>> {
        // A batch may have been begun well before another writer's, and committed after it.
        let first = catalog
            .archive_tail()?
            .map_or(0, |(file, _)| file.saturating_sub(LONGEST_BATCH_MILLISECONDS << WRITER_BITS));
        Ok(self.files()?.into_keys().last().map(|newest| first..=newest))
    }

    /// A path at which the file can be read. One in a bucket is copied to `scratch`.
    pub fn local_copy(&self, file: u64, size: u64, scratch: &Path) -> Result<PathBuf> {
        if self.bucket.is_none() {
            return Ok(self.path(file));
        }
        let path = scratch.join(file_name(file));
        fs::write(&path, self.read_bytes(file, 0, size)?).map_err(Error::io("write", &path))?;
        Ok(path)
    }

    fn mark(&self) -> Result<Option<Vec<u8>>> {
        let path = self.folder.join(MARK);
        match &self.bucket {
            Some(bucket) => bucket.get(MARK, 0..64),
            None => match fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    fs::create_dir_all(&self.folder).map(|()| None).map_err(Error::io("create", &self.folder))
                }
                read => read.map(Some).map_err(Error::io("read", &path)),
            },
        }
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if let Some(bucket) = &self.bucket {
            return bucket.put(name, bytes.to_vec());
        }
        let path = self.folder.join(name);
        let write = || {
            let mut file = File::create(&path)?;
            file.write_all(bytes)?;
            file.sync_all()?;
            File::open(&self.folder)?.sync_all()
        };
        write().map_err(Error::io("write", &path))
    }
}
