//! The layout of a data folder, its format version, and the lock that admits one writer.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::{Activity, Archive, Catalog, Error, Result};

/// Raised whenever an older release could misread the folder.
pub const FORMAT_VERSION: u32 = 1;
/// Stands in place of the version until a backup is whole.
pub const UNFINISHED_BACKUP: &str = "unfinished backup\n";

#[derive(Debug, Clone)]
pub struct DataFolder {
    root: PathBuf,
}

/// Held by the one process that writes. The system releases it when that process ends, however it ends.
pub struct WriterLock {
    _file: File,
}

/// Held by the writer while it crawls.
pub struct CrawlerLock {
    _file: File,
}

impl DataFolder {
    pub fn open(root: &Path) -> Result<Self> {
        let path = root.join("format");
        let text = match fs::read_to_string(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Err(Error::NoData(root.to_owned()));
            }
            other => other.map_err(Error::io("read", &path))?,
        };
        match text.trim().parse() {
            // An empty catalog in its place would look like a collection without pages.
            Ok(1..=FORMAT_VERSION) if !root.join("catalog.db").metadata().is_ok_and(|file| file.is_file() && file.len() > 0) => Err(Error::Damaged {
                path: root.to_owned(),
                what: "its catalog.db is missing or empty; restore it, or `souluo import` its archive/ into a new data folder"
                    .to_owned(),
            }),
            Ok(1..=FORMAT_VERSION) => Ok(Self { root: root.to_owned() }),
            Ok(found @ 1..) => Err(Error::NewerFormat { path: root.to_owned(), found }),
            _ if text == UNFINISHED_BACKUP => Err(Error::Damaged {
                path: root.to_owned(),
                what: "it is a backup that was never finished; delete it, and make another".to_owned(),
            }),
            _ => Err(Error::Damaged { path, what: "it holds no version number".to_owned() }),
        }
    }

    pub fn open_or_create(root: &Path) -> Result<Self> {
        match Self::open(root) {
            Err(Error::NoData(_)) => {}
            opened => return opened,
        }
        let folder = Self { root: root.to_owned() };
        // It will hold private pages and visitors' queries.
        let created = std::os::unix::fs::DirBuilderExt::mode(fs::DirBuilder::new().recursive(true), 0o700).create(root);
        created.map_err(Error::io("create the data folder", root))?;
        // Commands that start together take turns; the version comes last, so a reader never meets half a folder.
        let turn = File::open(root).and_then(|handle| handle.lock().map(|()| handle));
        let _turn = turn.map_err(Error::io("lock the data folder", root))?;
        let archive = root.join("archive");
        fs::create_dir_all(&archive).map_err(Error::io("write to the data folder", root))?;
        folder.catalog()?;
        folder.activity()?;
        folder.replace_file("format", format!("{FORMAT_VERSION}\n").as_bytes(), 0o644)?;
        Ok(folder)
    }

    /// Makes a data folder of a copy whose other files are all durable.
    pub fn finish_copy(root: &Path) -> Result<()> {
        Self { root: root.to_owned() }.replace_file("format", format!("{FORMAT_VERSION}\n").as_bytes(), 0o644)
    }

    /// Whether `path` is a data folder, of whatever version.
    pub fn is_at(path: &Path) -> bool {
        path.join("catalog.db").is_file() && path.join("format").is_file()
    }

    pub fn path(&self) -> &Path {
        &self.root
    }

    pub fn catalog(&self) -> Result<Catalog> {
        Catalog::open(&self.root.join("catalog.db"))
    }

    pub fn activity(&self) -> Result<Activity> {
        Activity::open(&self.root.join("activity.db"))
    }

    pub fn archive(&self) -> Archive {
        Archive::new(self.root.join("archive"), self.root.join("catalog.db"))
    }

    pub fn index_path(&self) -> PathBuf {
        self.root.join("index")
    }

    /// `None` if another process is the writer.
    pub fn try_lock(&self) -> Result<Option<WriterLock>> {
        let path = self.root.join("writer.lock");
        let file = File::create(&path).map_err(Error::io("write to the data folder", &self.root))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(WriterLock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::io("lock", &path)(error)),
        }
    }

    /// For the writer alone, which therefore waits only for a look by [`Self::has_crawler`].
    pub fn lock_as_crawler(&self) -> Result<CrawlerLock> {
        let path = self.root.join("crawler.lock");
        File::create(&path)
            .and_then(|file| file.lock().map(|()| CrawlerLock { _file: file }))
            .map_err(Error::io("lock", &path))
    }

    /// Whether any process crawls for this folder now.
    pub fn has_crawler(&self) -> bool {
        let file = File::open(self.root.join("crawler.lock"));
        file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The random token in the file `name`, which is created, readable by its owner alone, if it is missing.
    pub fn token(&self, name: &str) -> Result<String> {
        // Two threads or processes that both found none would each make their own.
        let turn = File::open(&self.root).and_then(|folder| folder.lock().map(|()| folder));
        let (_turn, path) = (turn.map_err(Error::io("lock", &self.root))?, self.root.join(name));
        match fs::read_to_string(&path).map(|token| token.trim_start_matches('\u{feff}').trim().to_owned()) {
            Ok(token) if !token.is_empty() => return Ok(token),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::io("read", &path)(error)),
            _ => {}
        }
        let token = random_token();
        self.replace_file(name, format!("{token}\n").as_bytes(), 0o600)?;
        Ok(token)
    }

    fn replace_file(&self, name: &str, content: &[u8], mode: u32) -> Result<()> {
        let (path, draft) = (self.root.join(name), self.root.join(format!("{name}.new")));
        let write = || {
            let mut file = File::options().write(true).create(true).truncate(true).mode(mode).open(&draft)?;
            file.write_all(content)?;
            file.sync_all()?;
            fs::rename(&draft, &path)?;
            File::open(&self.root)?.sync_all()
        };
        write().map_err(Error::io("write", &path))
    }
}

pub fn random_token() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
