//! The archive: WARC files that only grow, with a gzip member per record so that each can be read alone.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use souluo_model::{Capture, Timestamp};

use crate::warc::{self, Encoder};
use crate::{Error, Result};

/// The size that the WARC standard recommends for one file.
const FILE_BYTES: u64 = 1_000_000_000;

/// Where a record lies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: u64,
    pub offset: u64,
    pub length: u64,
}

#[derive(Debug, Clone)]
pub struct Archive {
    folder: PathBuf,
}

impl Archive {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The record as stored: one gzip member.
    pub fn read_raw(&self, location: Location) -> Result<Vec<u8>> {
        let path = self.path(location.file);
        let read = || {
            let mut file = File::open(&path)?;
            file.seek(SeekFrom::Start(location.offset))?;
            let mut member = vec![0; location.length as usize];
            file.read_exact(&mut member).map(|()| member)
        };
        read().map_err(Error::io("read a record of", &path))
    }

    pub fn read(&self, location: Location) -> Result<Capture> {
        warc::decode_member(&self.read_raw(location)?).map_err(|what| Error::Damaged {
            path: self.path(location.file),
            what: format!("the record at byte {} cannot be read: {what}", location.offset),
        })
    }

    /// `tail` is the end of the last record that the catalog knows. Each writer starts a file of its own.
    pub fn writer(&self, tail: Option<(u64, u64)>) -> Result<ArchiveWriter> {
        let newest = self.files()?.into_iter().max();
        if let Some(file) = newest {
            let sound = tail.filter(|&(known, _)| known == file).map_or(0, |(_, length)| length);
            self.drop_torn_record(file, sound).map_err(Error::io("repair", &self.path(file)))?;
        }
        Ok(ArchiveWriter { archive: self.clone(), last_file: newest.unwrap_or(0), open: None })
    }

    fn files(&self) -> Result<Vec<u64>> {
        let entries = fs::read_dir(&self.folder).map_err(Error::io("list", &self.folder))?;
        let number = |name: &str| name.strip_prefix("souluo-")?.strip_suffix(".warc.gz")?.parse().ok();
        Ok(entries.flatten().filter_map(|entry| number(entry.file_name().to_str()?)).collect())
    }

    /// A crash can leave half a record at the end of a file, which other tools would stumble over.
    fn drop_torn_record(&self, file: u64, mut sound: u64) -> io::Result<()> {
        let mut input = BufReader::new(File::options().read(true).write(true).open(self.path(file))?);
        input.seek(SeekFrom::Start(sound))?;
        while !input.fill_buf()?.is_empty() {
            match io::copy(&mut flate2::bufread::GzDecoder::new(&mut input), &mut io::sink()) {
                Ok(_) => sound = input.stream_position()?,
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return input.get_ref().set_len(sound),
                // Damage of another kind may have sound records after it, so the file stays as it is.
                Err(_) => break,
            }
        }
        Ok(())
    }

    fn path(&self, file: u64) -> PathBuf {
        self.folder.join(format!("souluo-{file}.warc.gz"))
    }
}

pub struct ArchiveWriter {
    archive: Archive,
    last_file: u64,
    open: Option<OpenFile>,
}

struct OpenFile {
    output: BufWriter<File>,
    length: u64,
    synced: u64,
}

impl ArchiveWriter {
    /// The record is durable only after [`Self::sync`].
    pub fn append(&mut self, member: &[u8], now: Timestamp) -> Result<Location> {
        if self.open.as_ref().is_some_and(|open| open.length >= FILE_BYTES) {
            self.sync()?;
            self.open = None;
        }
        let open = match self.open.take() {
            Some(open) => open,
            None => self.create_file(now)?,
        };
        let open = self.open.insert(open);
        let location = Location { file: self.last_file, offset: open.length, length: member.len() as u64 };
        open.output.write_all(member).map_err(|cause| Error::io("write", &self.archive.path(location.file))(cause))?;
        open.length += location.length;
        Ok(location)
    }

    /// Returns the file and its length if there was anything new to make durable.
    pub fn sync(&mut self) -> Result<Option<(u64, u64)>> {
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
