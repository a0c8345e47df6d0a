//! `backup`: a copy of the data folder at one moment, made without holding up its writer.
//!
//! The moment is that of the catalog's copy. Archive files only grow until compaction deletes them, so they are copied
//! before it, topped up after it, and then cut to what it names. The index is left out: the first command builds it.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use souluo_store::{Archive, DataFolder, Error::Io, UNFINISHED_BACKUP};

use crate::failpoint::failpoint;
use crate::read::bytes_in;
use crate::recovery::explained;
use crate::{Control, Engine, Error, Problems, Progress, Result};

/// How often compaction may take a file away from under the copy.
const MOST_TRIES: usize = 10;
/// Between looks at the control.
const CHUNK_BYTES: u64 = 64 << 20;
/// What is copied in a way of its own, or not at all.
const OWN_NAMES: &[&str] = &["archive", "index", "format", "catalog.db", "activity.db", "lost+found"];

#[derive(Debug, Clone, Default)]
pub struct BackupReport {
    /// Searchable ones.
    pub pages: u64,
    pub bytes: u64,
    /// What the data folder itself lacks.
    pub problems: Problems,
}

impl BackupReport {
    pub(crate) fn of(catalog: &souluo_store::Catalog) -> Result<Self> {
        let searchable = catalog.tallies()?.into_iter().filter(|tally| tally.status.is_searchable());
        Ok(Self { pages: searchable.map(|tally| tally.pages).sum(), ..Self::default() })
    }
}

/// For `map_err`.
fn cannot(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Io { action, path: path.to_owned(), cause }.into()
}

impl Engine {
    /// `target` must be new or empty. A backup that fails leaves it empty.
    pub fn backup(&self, target: &Path, control: &Control) -> Result<BackupReport> {
        // Opening a database takes some room beside it.
        let opened = self.folder.catalog().and_then(|catalog| Ok((catalog, self.folder.activity()?)));
        let _kept_open = opened.map_err(|error| explained(error.into(), self.folder.path()))?;
        self.folder.create()?;
        let target = claim(self.folder.path(), target)?;
        let backup = Backup { source: &self.folder, target: &target, control };
        backup.make(self).inspect_err(|_| drop(empty(&target)))
    }
}

/// Marks the target as unfinished, which no command opens.
fn claim(source: &Path, given: &Path) -> Result<PathBuf> {
    let source = source.canonicalize().map_err(cannot("read", source))?;
    let absolute = std::path::absolute(given).map_err(cannot("create", given))?;
    if absolute.ancestors().find_map(|path| path.canonicalize().ok()).is_some_and(|path| path.starts_with(&source)) {
        return Err(Error::Refused(format!(
            "{} lies within the data folder: name a folder outside it",
            given.display()
        )));
    }
    fs::create_dir_all(given).map_err(cannot("create the folder", given))?;
    let mut entries = fs::read_dir(given).map_err(cannot("list", given))?;
    if entries.any(|entry| !entry.is_ok_and(|entry| entry.file_name() == "lost+found")) {
        return Err(Error::Refused(format!("{} is not empty: name a new or empty folder", given.display())));
    }
    let mark = || {
        // It will hold private pages and visitors' queries.
        fs::set_permissions(given, Permissions::from_mode(0o700))?;
        let mut file = File::create_new(given.join("format"))?;
        let written = file.write_all(UNFINISHED_BACKUP.as_bytes()).and_then(|()| file.sync_all());
        written.inspect_err(|_| drop(fs::remove_file(given.join("format"))))?;
        File::open(given)?.sync_all()
    };
    mark().map(|()| absolute).map_err(cannot("write to", given))
}

/// The mark goes last.
fn empty(target: &Path) -> io::Result<()> {
    for entry in fs::read_dir(target)? {
        let entry = entry?;
        if entry.file_name() != "format" && entry.file_name() != "lost+found" {
            if entry.file_type()?.is_dir() { fs::remove_dir_all(entry.path())? } else { fs::remove_file(entry.path())? }
        }
    }
    fs::remove_file(target.join("format"))
}

struct Backup<'a> {
    source: &'a DataFolder,
    target: &'a Path,
    control: &'a Control,
}

impl Backup<'_> {
    fn make(&self, engine: &Engine) -> Result<BackupReport> {
        let mut report = if self.source.archive().is_sealed() {
            crate::transfer::gather(engine, self.target, self.control)?
        } else {
            let report = self.copy_pages()?;
            self.source.activity()?.copy_to(&self.target.join("activity.db"))?;
            report
        };
        self.copy_other_files()?;
        crate::backends::drop_from_settings(self.target)?;
        sync_all_in(self.target).map_err(cannot("write to", self.target))?;
        failpoint("backup:copied")?;
        self.control.check()?;
        DataFolder::finish_copy(self.target)?;
        report.bytes = bytes_in(self.target);
        Ok(report)
    }

    fn copy_pages(&self) -> Result<BackupReport> {
        let (archive, folder) = (self.source.archive(), self.target.join("archive"));
        fs::create_dir(&folder).map_err(cannot("create", &folder))?;
        let (catalog_path, mut copied, mut lacked) = (self.target.join("catalog.db"), BTreeMap::new(), Vec::new());
        for _ in 0..MOST_TRIES {
            self.top_up(&archive, &mut copied)?;
            failpoint("backup:archive-copied")?;
            let catalog = self.source.catalog()?.copy_to(&catalog_path)?;
            failpoint("backup:catalog-copied")?;
            self.top_up(&archive, &mut copied)?;
            let mut needed = BTreeMap::new();
            catalog.each_location(|_, at| {
                let end = needed.entry(at.file).or_default();
                *end = (at.offset + at.length).max(*end);
            })?;
            let lacking: Vec<_> =
                needed.iter().filter(|&(file, end)| copied.get(file) < Some(end)).map(|(&file, _)| file).collect();
            // Compaction takes a file away once. One that is lacking twice is damaged, and the rest is worth having.
            if lacking.iter().all(|file| lacked.contains(file)) {
                self.trim(&archive, &copied, &needed)?;
                let mut report = BackupReport::of(&catalog)?;
                for file in lacking {
                    report.problems.add(format!("{} is missing or cut short", archive.path(file).display()));
                }
                if self.source.unclaimed_files(&self.source.catalog()?)?.is_some() {
                    report.problems.add("the catalog is older than the archive, whose later pages are left out".into());
                }
                return Ok(report);
            }
            lacked = lacking;
            drop(catalog);
            fs::remove_file(&catalog_path).map_err(cannot("delete", &catalog_path))?;
        }
        Err(Error::Conflict("compaction keeps moving the pages: back up again when it has ended".to_owned()))
    }

    fn copy_of(&self, original: &Path) -> PathBuf {
        self.target.join("archive").join(original.file_name().unwrap_or_default())
    }

    /// Copies what each archive file has gained. `copied` holds the lengths of the copies.
    fn top_up(&self, archive: &Archive, copied: &mut BTreeMap<u64, u64>) -> Result<()> {
        let mut bytes: u64 = copied.values().sum();
        for (file, size) in archive.files()? {
            if copied.get(&file) >= Some(&size) {
                continue;
            }
            let (from, to) = (archive.path(file), self.copy_of(&archive.path(file)));
            let mut input = match File::open(&from) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                other => other.map_err(cannot("read", &from))?,
            };
            let mut output = File::options().append(true).create(true).open(&to).map_err(cannot("create", &to))?;
            let length = copied.entry(file).or_default();
            input.seek(SeekFrom::Start(*length)).map_err(cannot("read", &from))?;
            loop {
                self.control.check()?;
                let gained = io::copy(&mut (&input).take(CHUNK_BYTES), &mut output).map_err(cannot("copy to", &to))?;
                (*length, bytes) = (*length + gained, bytes + gained);
                self.control.report(Progress::Copying { bytes });
                if gained < CHUNK_BYTES {
                    break;
                }
            }
        }
        Ok(())
    }

    /// What comes after the last record in use may be half a record.
    fn trim(&self, archive: &Archive, copied: &BTreeMap<u64, u64>, needed: &BTreeMap<u64, u64>) -> Result<()> {
        copied.iter().try_for_each(|(file, &length)| {
            let path = self.copy_of(&archive.path(*file));
            let trimmed = match needed.get(file) {
                Some(&end) => File::options().write(true).open(&path).and_then(|copy| copy.set_len(end.min(length))),
                None => fs::remove_file(&path),
            };
            trimmed.map_err(cannot("write", &path))
        })
    }

    /// Settings, tokens, and whatever else the operator keeps there, such as a logo.
    fn copy_other_files(&self) -> Result<()> {
        let source = self.source.path();
        for entry in fs::read_dir(source).map_err(cannot("list", source))? {
            let name = entry.map_err(cannot("list", source))?.file_name();
            let text = name.to_string_lossy();
            let stem = text.trim_end_matches("-wal").trim_end_matches("-shm");
            let is_passing = [".lock", ".new", ".shared"].iter().any(|ending| text.ends_with(ending));
            if !OWN_NAMES.contains(&stem)
                && !is_passing
                && !self.source.archive().path(0).starts_with(source.join(&name))
            {
                copy_tree(&source.join(&name), &self.target.join(&name))?;
            }
        }
        Ok(())
    }
}

/// Keeps modes. A link to a file gives a copy of the file, and any other link stays a link.
fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    let copied = if from.is_file() {
        fs::copy(from, to).map(drop)
    } else if let Ok(link) = fs::read_link(from) {
        std::os::unix::fs::symlink(link, to)
    } else if from.is_dir() {
        fs::create_dir(to).map_err(cannot("create", to))?;
        for entry in fs::read_dir(from).map_err(cannot("list", from))? {
            let name = entry.map_err(cannot("list", from))?.file_name();
            copy_tree(&from.join(&name), &to.join(&name))?;
        }
        from.metadata().and_then(|metadata| fs::set_permissions(to, metadata.permissions()))
    } else {
        Ok(())
    };
    copied.map_err(cannot("copy", from))
}

fn sync_all_in(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match entry.file_type()? {
            kind if kind.is_dir() && entry.file_name() != "lost+found" => sync_all_in(&entry.path())?,
            kind if kind.is_file() => File::open(entry.path())?.sync_all()?,
            _ => {}
        }
    }
    File::open(folder)?.sync_all()
}
