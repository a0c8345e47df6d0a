//! Finds damage in an index folder, by the checksum that ends each file. It reads them without mapping them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;
use tantivy::HasLen;
use tantivy::directory::FileSlice;
use tantivy::directory::footer::Footer;
use tantivy::index::SegmentComponent;

use super::Generation;
use super::generation::retry_if_changed;

/// Far more than a footer takes.
const TAIL_BYTES: u64 = 1024;
const CHUNK_BYTES: usize = 1 << 17;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Soundness {
    Sound,
    /// There is no index of this format.
    Absent,
    Damaged(String),
    /// Reading a snapshot that has mapped this file may end the process.
    CutShort(String),
}

/// Remembers the files that it has found sound, and reads them again only if they have been written to.
pub struct Inspector {
    /// `None` for an index that a service looks after.
    folder: Option<PathBuf>,
    sound: HashMap<PathBuf, Version>,
}

/// A file's length, and when it was written.
type Version = (u64, SystemTime);

impl Inspector {
    pub(crate) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, sound: HashMap::default() }
    }

    /// Looks at the end of every file. Then it reads them whole, the smallest first, for as long as `goes_on` agrees
    /// to the number of bytes read. A writer may be at work meanwhile.
    pub fn look(&mut self, goes_on: impl Fn(u64) -> bool) -> Soundness {
        let Some(folder) = self.folder.clone() else { return Soundness::Sound };
        retry_if_changed(&folder, || self.look_once(&folder, &goes_on)).err().unwrap_or(Soundness::Sound)
    }

    fn look_once(&mut self, folder: &Path, goes_on: &dyn Fn(u64) -> bool) -> Result<(), Soundness> {
        let unlisted = || Soundness::Damaged(format!("the list of files in {} cannot be read", folder.display()));
        let generation = Generation::current(folder).map_err(|_| unlisted())?.ok_or(Soundness::Absent)?;
        let files = generation.files().map_err(|_| unlisted())?;
        self.sound.retain(|path, _| files.contains(path));
        let mut unread = Vec::new();
        for path in files {
            let unreadable = |error| unreadable(&path, error);
            let version =
                fs::metadata(&path).and_then(|file| Ok((file.len(), file.modified()?))).map_err(unreadable)?;
            if self.sound.get(&path) != Some(&version) {
                let footer = footer(&path, version.0).map_err(unreadable)?;
                let footer = footer.ok_or_else(|| Soundness::CutShort(format!("{} is cut short", path.display())))?;
                unread.push((footer, version, path));
            }
        }
        unread.sort();
        let mut bytes = 0;
        for ((length, expected), version, path) in unread {
            let mut goes_on = |more| {
                bytes += more;
                goes_on(bytes)
            };
            match checksum(&path, length, &mut goes_on).map_err(|error| unreadable(&path, error))? {
                None => break,
                Some(found) if found == expected => self.sound.insert(path, version),
                Some(_) => return Err(Soundness::Damaged(format!("{} has a wrong checksum", path.display()))),
            };
        }
        Ok(())
    }
}

impl Generation {
    /// Of its segments, as last committed.
    fn files(&self) -> tantivy::Result<Vec<PathBuf>> {
        let metas = self.index.load_metas()?;
        let is_optional = |name: &PathBuf| name.extension().is_some_and(|ending| ending == "del" || ending == "temp");
        let worn = metas.segments.iter().filter(|segment| segment.has_deletes());
        let deletions = worn.map(|segment| segment.relative_path(SegmentComponent::Delete));
        let names = metas.list_segment_files().into_iter().filter(|name| !is_optional(name)).chain(deletions);
        Ok(names.map(|name| self.path().join(name)).collect())
    }
}

fn unreadable(path: &Path, error: io::Error) -> Soundness {
    Soundness::Damaged(match error.kind() {
        ErrorKind::NotFound => format!("{} is missing", path.display()),
        _ => format!("{} cannot be read: {error}", path.display()),
    })
}

/// The length of what comes before the footer, and its checksum. `None` if the file does not end in one.
fn footer(path: &Path, length: u64) -> io::Result<Option<(u64, u32)>> {
    let start = length.saturating_sub(TAIL_BYTES);
    let mut tail = vec![0; (length - start) as usize];
    File::open(path)?.read_exact_at(&mut tail, start)?;
    // tantivy takes the last two numbers without asking whether they are there.
    let parts =
        Some(tail).filter(|tail| tail.len() >= 8).and_then(|tail| Footer::extract_footer(FileSlice::from(tail)).ok());
    let known = parts.filter(|(footer, _)| footer.is_compatible().is_ok());
    Ok(known.map(|(footer, before)| (start + before.len() as u64, footer.crc)))
}

/// `None` if `goes_on` has ended it.
fn checksum(path: &Path, length: u64, goes_on: &mut dyn FnMut(u64) -> bool) -> io::Result<Option<u32>> {
    let (mut input, mut hasher) = (File::open(path)?.take(length), crc32fast::Hasher::new());
    let mut chunk = vec![0; CHUNK_BYTES.min(length as usize)];
    loop {
        match input.read(&mut chunk)? {
            0 => return Ok(Some(hasher.finalize())),
            read if goes_on(read as u64) => hasher.update(&chunk[..read]),
            _ => return Ok(None),
        }
    }
}
