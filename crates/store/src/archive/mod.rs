//! The archive: WARC files that only grow, with a gzip member per record so that each can be read alone.
//!
//! Compaction copies the records in use to a newer file, and deletes the old one. A file's number is never given to
//! another, so a location that is out of date leads to the right record or to no file.

mod bucket;
mod sealed;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

pub use bucket::Bucket;
use souluo_model::{Capture, Timestamp};

use crate::database::Place;
use crate::stores::ArchivePlace;
use crate::warc::{self, Encoder};
use crate::{Catalog, Error, Page, Result};

/// The size that the WARC standard recommends for one file.
const FILE_BYTES: u64 = 1_000_000_000;

/// Records that are being moved out of a bucket are read this much at a time.
const READ_AHEAD: u64 = 4 << 20;

/// Where a record lies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: u64,
    pub offset: u64,
    pub length: u64,
    /// The length of the record right before it, if that belongs with it: the response that a rendered page came from.
    pub before: u64,
}

impl Location {
    pub fn bytes(self) -> u64 {
        self.before + self.length
    }
}

#[derive(Clone)]
pub struct Archive {
    /// Or the bucket's address, for messages.
    folder: PathBuf,
    bucket: Option<Arc<Bucket>>,
    is_sealed: bool,
    catalog_place: Place,
    /// For looking up records that have moved. The caller's own connection may be amid an older view of the catalog.
    catalog: Arc<Mutex<Option<Catalog>>>,
    /// A file, an offset in it, and the bytes from there on.
    read_ahead: Arc<Mutex<(u64, u64, Vec<u8>)>>,
}

impl Archive {
    /// `folder` is where it is unless it has a `place` of its own.
    pub(crate) fn new(folder: PathBuf, place: Option<ArchivePlace>, catalog_place: Place) -> Self {
        let is_sealed = place.is_some();
        let (folder, bucket) = match place {
            None => (folder, None),
            Some(ArchivePlace::Folder(folder)) => (folder, None),
            Some(ArchivePlace::Bucket(bucket)) => (bucket.place.clone().into(), Some(bucket)),
        };
        Self { folder, bucket, is_sealed, catalog_place, catalog: Arc::default(), read_ahead: Arc::default() }
    }

    /// Whether each batch is a file of its own.
    pub fn is_sealed(&self) -> bool {
        self.is_sealed
    }

    /// The threads per core that keep a core busy with records: a bucket takes a while to answer.
    pub fn readers(&self) -> usize {
        if self.bucket.is_some() { 8 } else { 1 }
    }

    /// For the writer, whose locations are always current. Others use [`Self::capture_of`].
    pub fn read(&self, location: Location) -> Result<Capture> {
        self.decode(&self.read_bytes(location.file, location.offset, location.length)?, location)
    }

    /// The page's record as stored: one gzip member. If compaction has taken it away, `page` becomes what the catalog
    /// says now, which may be a newer version. `None` if the page has none.
    pub fn record_of(&self, page: &mut Page) -> Result<Option<Vec<u8>>> {
        while let Some(Location { file, offset, length, .. }) = page.stored.as_ref().map(|stored| stored.location) {
            let error = match self.read_bytes(file, offset, length) {
                Ok(member) => return Ok(Some(member)),
                Err(error) => error,
            };
            let mut catalog = self.catalog.lock().unwrap_or_else(PoisonError::into_inner);
            let catalog = match &mut *catalog {
                Some(open) => open,
                none => none.insert(Catalog::open(&self.catalog_place)?),
            };
            match catalog.page(page.id())? {
                Some(now) if now.stored.as_ref().is_none_or(|stored| stored.location.file != file) => *page = now,
                _ => return Err(error),
            }
        }
        Ok(None)
    }

    /// [`Self::record_of`], decoded.
    pub fn capture_of(&self, page: &mut Page) -> Result<Option<Capture>> {
        let record = self.record_of(page)?.zip(page.stored.as_ref());
        record.map(|(member, stored)| self.decode(&member, stored.location)).transpose()
    }

    /// The record before and the record itself, as [`ArchiveWriter::append`] takes them.
    pub fn read_for_moving(&self, location: Location) -> Result<(Vec<u8>, Vec<u8>)> {
        let (file, start, length) = (location.file, location.offset - location.before, location.bytes());
        let mut ahead = self.read_ahead.lock().unwrap_or_else(PoisonError::into_inner);
        let cut = |(known, offset, bytes): &(u64, u64, Vec<u8>)| {
            let skipped = start.checked_sub(*offset).filter(|_| *known == file)?;
            Some(bytes.get(skipped as usize..)?.get(..length as usize)?.to_vec())
        };
        if let Some(bucket) = self.bucket.as_ref().filter(|_| cut(&ahead).is_none()) {
            *ahead =
                (file, start, bucket.get(&file_name(file), start..start + length.max(READ_AHEAD))?.unwrap_or_default());
        }
        let mut bytes = cut(&ahead).map_or_else(|| self.read_bytes(file, start, length), Ok)?;
        Ok((bytes.drain(..location.before as usize).collect(), bytes))
    }

    fn read_bytes(&self, file: u64, offset: u64, length: u64) -> Result<Vec<u8>> {
        let path = self.path(file);
        let read = match &self.bucket {
            Some(bucket) => match bucket.get(&file_name(file), offset..offset + length)? {
                None => Err(io::ErrorKind::NotFound.into()),
                Some(bytes) if bytes.len() as u64 == length => Ok(bytes),
                Some(_) => Err(io::ErrorKind::UnexpectedEof.into()),
            },
            None => {
                let mut bytes = vec![0; length as usize];
                File::open(&path).and_then(|file| file.read_exact_at(&mut bytes, offset)).map(|()| bytes)
            }
        };
        read.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::Damaged { path, what: "it is missing".to_owned() },
            io::ErrorKind::UnexpectedEof => Error::Damaged { path, what: "it is cut short".to_owned() },
            _ => Error::io("read a record of", &path)(error),
        })
    }

    fn decode(&self, member: &[u8], location: Location) -> Result<Capture> {
        warc::decode_member(member).map_err(|what| Error::Damaged {
            path: self.path(location.file),
            what: format!("the record at byte {} cannot be read: {what}", location.offset),
        })
    }

    /// Each writer starts a file of its own. No other may be writing to `catalog` during this call.
    pub fn writer(&self, catalog: &Catalog) -> Result<ArchiveWriter> {
        self.claim(catalog)?;
        if self.is_sealed {
            let batch = Some(sealed::Batch::of(catalog.writer().unwrap_or(0)));
            return Ok(ArchiveWriter { archive: self.clone(), last_file: 0, open: None, batch });
        }
        let (known, length) = catalog.archive_tail()?.unwrap_or_default();
        let newest = self.files()?.into_keys().last().filter(|&file| file >= known);
        if let Some(file) = newest {
            let sound = if file == known { length } else { 0 };
            self.drop_torn_record(file, sound).map_err(Error::io("repair", &self.path(file)))?;
        }
        Ok(ArchiveWriter { archive: self.clone(), last_file: newest.unwrap_or(known), open: None, batch: None })
    }

    /// Each file's number and size.
    pub fn files(&self) -> Result<BTreeMap<u64, u64>> {
        if let Some(bucket) = &self.bucket {
            return bucket.list(file_number);
        }
        let entries = fs::read_dir(&self.folder).map_err(Error::io("list", &self.folder))?;
        let file = |entry: fs::DirEntry| {
            Some((
                file_number(entry.file_name().to_str()?)?,
                entry.path().metadata().map_or(0, |metadata| metadata.len()),
            ))
        };
        Ok(entries.flatten().filter_map(file).collect())
    }

    /// The length of the `warcinfo` record that the file starts with; 0 if it has none, or cannot be read.
    pub fn preamble_bytes(&self, file: u64) -> u64 {
        let measure = || {
            let mut input = BufReader::new(File::open(self.path(file))?);
            skip_member(&mut input)
        };
        if self.is_sealed { 0 } else { measure().unwrap_or(0) }
    }

    /// A crash can leave half a record at the end of a file, which other tools would stumble over.
    fn drop_torn_record(&self, file: u64, mut sound: u64) -> io::Result<()> {
        let mut input = BufReader::new(File::options().read(true).write(true).open(self.path(file))?);
        input.seek(SeekFrom::Start(sound))?;
        while !input.fill_buf()?.is_empty() {
            match skip_member(&mut input) {
                Ok(end) => sound = end,
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return input.get_ref().set_len(sound),
                // Damage of another kind may have sound records after it, so the file stays as it is.
                Err(_) => break,
            }
        }
        Ok(())
    }

    pub fn path(&self, file: u64) -> PathBuf {
        self.folder.join(file_name(file))
    }
}

fn file_name(file: u64) -> String {
    format!("souluo-{file}.warc.gz")
}

fn file_number(name: &str) -> Option<u64> {
    name.strip_prefix("souluo-")?.strip_suffix(".warc.gz")?.parse().ok().filter(|&file| file_name(file) == name)
}

/// Returns where the member ends.
fn skip_member(input: &mut BufReader<File>) -> io::Result<u64> {
    io::copy(&mut flate2::bufread::GzDecoder::new(&mut *input), &mut io::sink())?;
    input.stream_position()
}

pub struct ArchiveWriter {
    archive: Archive,
    last_file: u64,
    open: Option<OpenFile>,
    /// In place of the open file, if the archive is sealed.
    batch: Option<sealed::Batch>,
}

struct OpenFile {
    output: BufWriter<File>,
    length: u64,
    synced: u64,
}

impl ArchiveWriter {
    /// `before` is a record that must stay with `member`, or empty. They are durable only after [`Self::sync`].
    pub fn append(&mut self, before: &[u8], member: &[u8], now: Timestamp) -> Result<Location> {
        if self.has_full_batch() {
            self.sync()?;
        }
        if let Some(batch) = &mut self.batch {
            return Ok(batch.append(before, member, now));
        }
        if self.open.as_ref().is_some_and(|open| open.length >= FILE_BYTES) {
            self.sync()?;
            self.open = None;
        }
        let open = match self.open.take() {
            Some(open) => open,
            None => self.create_file(now)?,
        };
        let open = self.open.insert(open);
        let (file, lead) = (self.last_file, before.len() as u64);
        let location = Location { file, offset: open.length + lead, length: member.len() as u64, before: lead };
        let written = open.output.write_all(before).and_then(|()| open.output.write_all(member));
        written.map_err(|cause| Error::io("write", &self.archive.path(file))(cause))?;
        open.length += location.bytes();
        Ok(location)
    }

    /// Whether enough has been appended for a sealed file of the usual size.
    pub fn has_full_batch(&self) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.bytes() >= sealed::SEALED_FILE_BYTES)
    }

    /// Nothing more goes into this file. Call it right after [`Self::sync`].
    pub fn seal(&mut self, file: u64) {
        self.open.take_if(|_| file == self.last_file);
    }

    /// The catalog, as committed, must not point into the file.
    pub fn delete(&mut self, file: u64) -> Result<()> {
        self.seal(file);
        if let Some(bucket) = &self.archive.bucket {
            return bucket.delete(&file_name(file));
        }
        let path = self.archive.path(file);
        let deleted = fs::remove_file(&path).and_then(|()| File::open(&self.archive.folder)?.sync_all());
        deleted.map_err(Error::io("delete", &path))
    }

    /// Makes all so far durable, and tells the catalog, within its transaction. Returns whether there was anything.
    pub fn save(&mut self, catalog: &Catalog) -> Result<bool> {
        let Some(tail) = self.sync()? else { return Ok(false) };
        catalog.set_archive_tail(tail)?;
        self.batch
            .as_mut()
            .map(|batch| catalog.add_sealed_bytes(std::mem::take(&mut batch.sealed_bytes)))
            .transpose()?;
        Ok(true)
    }

    /// Returns the file and its length if there was anything new to make durable.
    pub fn sync(&mut self) -> Result<Option<(u64, u64)>> {
        if let Some(batch) = &mut self.batch {
            return batch.seal(&self.archive);
        }
        let Some(open) = self.open.as_mut().filter(|open| open.synced < open.length) else { return Ok(None) };
        let synced = open.output.flush().and_then(|()| open.output.get_ref().sync_data());
        synced.map_err(Error::io("write", &self.archive.path(self.last_file)))?;
        open.synced = open.length;
        Ok(Some((self.last_file, open.length)))
    }

    fn create_file(&mut self, now: Timestamp) -> Result<OpenFile> {
        self.last_file = now.0.cast_unsigned().max(self.last_file + 1);
        let path = self.archive.path(self.last_file);
        let preamble = Encoder::default().preamble(now);
        let create = || {
            let mut file = File::create_new(&path)?;
            file.write_all(&preamble)?;
            File::open(&self.archive.folder)?.sync_all()?;
            Ok(OpenFile { output: BufWriter::with_capacity(1 << 18, file), length: preamble.len() as u64, synced: 0 })
        };
        create().map_err(Error::io("create", &path))
    }
}
