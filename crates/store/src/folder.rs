//! The layout of a data folder, its format version, and the lock that admits one writer.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::database::Place;
use crate::{Activity, Archive, Catalog, Error, Result, Stores};

/// Raised whenever an older release could misread the folder.
pub const FORMAT_VERSION: u32 = 1;
/// Stands in place of the version until a backup is whole.
pub const UNFINISHED_BACKUP: &str = "unfinished backup\n";

#[derive(Debug, Clone)]
pub struct DataFolder {
    root: PathBuf,
    stores: Stores,
}

/// Held by the one process that writes. The system releases it when that process ends, however it ends. In a cluster
/// anybody gets one, and writers take turns in the catalog.
pub struct WriterLock {
    _file: Option<File>,
}

/// Held by the writer while it crawls.
pub struct CrawlerLock {
    _file: Option<File>,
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
            Ok(1..=FORMAT_VERSION) => Ok(Self { root: root.to_owned(), stores: Stores::default() }),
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
        let folder = Self::unfinished(root);
        folder.create()?;
        // Commands that start together take turns; the version comes last, so a reader never meets half a folder.
        let _turn = folder.lock_files()?;
        let archive = root.join("archive");
        fs::create_dir_all(&archive).map_err(Error::io("write to the data folder", root))?;
        folder.catalog()?;
        folder.activity()?;
        folder.replace_file("format", format!("{FORMAT_VERSION}\n").as_bytes(), 0o644)?;
        Ok(folder)
    }

    /// A folder that is being filled, and that nothing else opens before [`Self::finish_copy`].
    pub fn unfinished(root: &Path) -> Self {
        Self { root: root.to_owned(), stores: Stores::default() }
    }

    /// Makes a data folder of a copy whose other files are all durable.
    pub fn finish_copy(root: &Path) -> Result<()> {
        Self::unfinished(root).replace_file("format", format!("{FORMAT_VERSION}\n").as_bytes(), 0o644)
    }

    /// Opens the folder by `open`, and has it use `stores`. With a shared catalog it holds no data, and need not exist.
    pub fn with(stores: &Stores, root: &Path, open: fn(&Path) -> Result<Self>) -> Result<Self> {
        if !stores.is_shared() {
            open(root)?;
        }
        Ok(Self { root: root.to_owned(), stores: stores.clone() })
    }

    pub fn create(&self) -> Result<()> {
        // It will hold private pages and visitors' queries.
        let created =
            std::os::unix::fs::DirBuilderExt::mode(fs::DirBuilder::new().recursive(true), 0o700).create(&self.root);
        created.map_err(Error::io("create the data folder", &self.root))
    }

    /// Whether the catalog is a cluster's.
    pub fn is_shared(&self) -> bool {
        self.stores.is_shared()
    }

    fn place_of(&self, database: &str) -> Place {
        self.stores.catalog.clone().map_or_else(|| Place::File(self.root.join(database)), Place::Server)
    }

    /// Whether `path` is a data folder, of whatever version.
    pub fn is_at(path: &Path) -> bool {
        path.join("catalog.db").is_file() && path.join("format").is_file()
    }

    pub fn path(&self) -> &Path {
        &self.root
    }

    pub fn catalog(&self) -> Result<Catalog> {
        Catalog::open(&self.place_of("catalog.db"))
    }

    pub fn activity(&self) -> Result<Activity> {
        Activity::open(&self.place_of("activity.db"))
    }

    pub fn archive(&self) -> Archive {
        Archive::new(self.root.join("archive"), self.stores.archive.clone(), self.place_of("catalog.db"))
    }

    pub fn index_path(&self) -> PathBuf {
        self.root.join("index")
    }

    /// `None` if another process is the writer.
    pub fn try_lock(&self) -> Result<Option<WriterLock>> {
        if self.is_shared() {
            return Ok(Some(WriterLock { _file: None }));
        }
        let path = self.root.join("writer.lock");
        let file = File::create(&path).map_err(Error::io("write to the data folder", &self.root))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(WriterLock { _file: Some(file) })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::io("lock", &path)(error)),
        }
    }

    /// For the writer alone, which therefore waits only for a look by [`Self::has_crawler`].
    pub fn lock_as_crawler(&self) -> Result<CrawlerLock> {
        if self.is_shared() {
            return Ok(CrawlerLock { _file: None });
        }
        let path = self.root.join("crawler.lock");
        File::create(&path)
            .and_then(|file| file.lock().map(|()| CrawlerLock { _file: Some(file) }))
            .map_err(Error::io("lock", &path))
    }

    /// Whether any process crawls for this folder now.
    pub fn has_crawler(&self) -> bool {
        if self.is_shared() {
            return self.catalog().and_then(|catalog| catalog.count_workers()).is_ok_and(|workers| workers > 0);
        }
        let file = File::open(self.root.join("crawler.lock"));
        file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The random token in the file `name`, which is created, readable by its owner alone, if it is missing.
    pub fn token(&self, name: &str) -> Result<String> {
        if self.is_shared() {
            let catalog = self.catalog()?;
            self.share_file(&catalog, name)?;
            self.own_token(name)?;
            // Of processes that start together, the first to share its token gives it to all.
            self.share_file(&catalog, name)?;
        }
        self.own_token(name)
    }

    pub(crate) fn lock_files(&self) -> Result<File> {
        File::open(&self.root).and_then(|folder| folder.lock().map(|()| folder)).map_err(Error::io("lock", &self.root))
    }

    fn own_token(&self, name: &str) -> Result<String> {
        // Two threads or processes that both found none would each make their own.
        let (_turn, path) = (self.lock_files()?, self.root.join(name));
        match fs::read_to_string(&path).map(|token| token.trim_start_matches('\u{feff}').trim().to_owned()) {
            Ok(token) if !token.is_empty() => return Ok(token),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::io("read", &path)(error)),
            _ => {}
        }
        let token = random_token();
        self.replace_file(name, format!("{token}\n").as_bytes(), 0o600)?;
        Ok(token)
    }

    pub(crate) fn replace_file(&self, name: &str, content: &[u8], mode: u32) -> Result<()> {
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
