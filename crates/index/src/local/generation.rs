//! An index folder holds numbered generations. A rebuild fills a new one while the current one serves.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexSettings};

use super::forward::ForwardPlugin;
use super::postings::PostingsPlugin;
use crate::{Error, FORMAT, Result};

/// Holds the name of the current generation.
const POINTER: &str = "current";

/// All that tantivy itself indexes: the key by which an entry is deleted.
pub(super) const KEY_FIELD: Field = Field::from_field_id(0);

#[derive(Clone)]
pub struct Generation {
    pub(super) index: Index,
    pub(super) folder: PathBuf,
    name: String,
}

impl Generation {
    /// `None` if there is no index of this format.
    pub fn current(folder: &Path) -> Result<Option<Self>> {
        let name = match fs::read_to_string(folder.join(POINTER)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(failure(folder))?,
        };
        if !name.starts_with(&format!("v{FORMAT}-")) {
            return Ok(None);
        }
        let mut index = Index::open_in_dir(folder.join(&name))?;
        index.register_plugin(Arc::new(ForwardPlugin));
        index.register_plugin(Arc::new(PostingsPlugin));
        Ok(Some(Self { index, folder: folder.to_owned(), name }))
    }

    /// A new, empty generation. Nobody reads it before [`Self::make_current`].
    pub fn create(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(failure(folder))?;
        let numbers = entries(folder)?.into_iter().filter_map(|name| name.split_once('-')?.1.parse::<u64>().ok());
        // By the clock, since a writer of a generation that was deleted by hand may still be at work under its name.
        let now = std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        let name = format!("v{FORMAT}-{}", now.max(numbers.max().unwrap_or(0) + 1));
        fs::create_dir(folder.join(&name)).map_err(failure(folder))?;
        // Nothing is stored in tantivy's own document store, so it needs no thread.
        let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        let indexing = TextFieldIndexing::default().set_tokenizer("raw").set_index_option(IndexRecordOption::Basic);
        let mut schema = Schema::builder();
        schema.add_text_field("key", TextOptions::default().set_indexing_options(indexing.set_fieldnorms(false)));
        let builder = Index::builder().schema(schema.build()).settings(settings);
        let builder = builder.register_plugin(Arc::new(ForwardPlugin)).register_plugin(Arc::new(PostingsPlugin));
        Ok(Self { index: builder.create_in_dir(folder.join(&name))?, folder: folder.to_owned(), name })
    }

    pub(super) fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    /// Switches readers to this generation and deletes the others. Open snapshots keep their mapped files.
    pub fn make_current(&self) -> Result<()> {
        let switch = || {
            let draft = self.folder.join("current.new");
            let mut file = fs::File::create(&draft)?;
            file.write_all(self.name.as_bytes())?;
            file.sync_all()?;
            fs::rename(draft, self.folder.join(POINTER))?;
            fs::File::open(&self.folder)?.sync_all()
        };
        switch().map_err(failure(&self.folder))?;
        delete_all_but(&self.folder, &self.name)
    }

    /// What cannot be deleted now goes with the next switch.
    pub fn discard_unfinished(folder: &Path) {
        let _ = match fs::read_to_string(folder.join(POINTER)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return,
            current => delete_all_but(folder, &current.unwrap_or_default()),
        };
    }

    /// The catalog revision that the last commit brought the index up to.
    pub fn revision(&self) -> Result<u64> {
        Ok(self.index.load_metas()?.payload.and_then(|payload| payload.parse().ok()).unwrap_or(0))
    }

    /// Changes with every commit, merge and switch of generation, and costs two small reads.
    pub fn stamp(folder: &Path) -> u64 {
        let name = fs::read_to_string(folder.join(POINTER)).unwrap_or_default();
        let meta = fs::read(folder.join(&name).join("meta.json")).unwrap_or_default();
        xxhash_rust::xxh3::xxh3_64(&[name.as_bytes(), &meta].concat())
    }
}

/// For reading beside a writer. A merge or a rebuild deletes files only after it has changed the stamp.
pub(super) fn retry_if_changed<T, E>(
    folder: &Path,
    mut read: impl FnMut() -> std::result::Result<T, E>,
) -> std::result::Result<T, E> {
    loop {
        let stamp = Generation::stamp(folder);
        match read() {
            Err(_) if stamp != Generation::stamp(folder) => {}
            outcome => return outcome,
        }
    }
}

fn delete_all_but(folder: &Path, kept: &str) -> Result<()> {
    let others = entries(folder)?.into_iter().filter(|name| name.starts_with('v') && name != kept);
    others.map(|name| folder.join(name)).try_for_each(|path| fs::remove_dir_all(&path).map_err(failure(&path)))
}

fn entries(folder: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).map_err(failure(folder))?;
    Ok(entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect())
}

fn failure(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| Error::Io { path: path.to_owned(), cause }
}
