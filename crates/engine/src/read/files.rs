//! `extract`: reads local files as the crawler would read them, with no data folder.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Serialize;
use souluo_model::{Capture, Format, Language, PageKind, PageUrl, Published, Reason, Timestamp};

use crate::Result;
use crate::write::{Preparer, in_order, read};

#[derive(Debug, Clone, Serialize)]
pub struct Extracted {
    #[serde(rename = "type")]
    pub format: Format,
    pub title: String,
    pub description: String,
    /// The main text, a block a line.
    pub text: String,
    pub published: Option<Published>,
    pub language: Language,
    pub category: String,
    pub kind: PageKind,
    /// Why a sound document has no text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lacks_text: Option<String>,
    pub links: Vec<PageUrl>,
}

impl Extracted {
    /// Calls `consume` for each file, in order, with what was read or why nothing was.
    pub fn from_files(
        files: &[PathBuf],
        mut consume: impl FnMut(&Path, std::result::Result<Self, String>) -> Result<()>,
    ) -> Result<()> {
        let produce = |send: &mut dyn FnMut(_, usize) -> bool| {
            let size = |file: &PathBuf| file.metadata().map_or(0, |metadata| metadata.len() as usize);
            files.iter().all(|file| send(file.as_path(), size(file)));
            Ok(())
        };
        in_order(
            1,
            produce,
            |preparer, file| (file, Self::from_file(preparer, file)),
            |(file, extracted)| consume(file, extracted),
        )
    }

    fn from_file(preparer: &mut Preparer, file: &Path) -> std::result::Result<Self, String> {
        let mut body = Vec::new();
        let limit = souluo_extract::MAX_DOCUMENT_BYTES as u64 + 1;
        let path = std::fs::File::open(file)
            .and_then(|input| input.take(limit).read_to_end(&mut body))
            .and_then(|_| std::path::absolute(file));
        let url = url::Url::from_file_path(path.map_err(|error| error.to_string())?)
            .ok()
            .and_then(|url| PageUrl::new(url).ok());
        let document = preparer.guarded(|_| {
            let url = url.ok_or_else(|| Reason::Unreadable.because("its path is no URL"))?;
            read(&Capture::resource(url, "", body, Timestamp::now()), "")
        });
        let document = document.map_err(|cause| cause.to_string())?;
        Ok(Self {
            format: document.format,
            text: document.content.main_text(),
            title: document.title,
            description: document.description,
            published: document.published,
            language: document.language,
            category: document.category,
            kind: document.kind,
            lacks_text: document.lacks_text,
            links: document.links.into_iter().map(|link| link.url).collect(),
        })
    }
}
