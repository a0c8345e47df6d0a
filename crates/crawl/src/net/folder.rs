//! Reads local files as if they were fetched. Only files in a seed folder are read, and no dot files or data folders.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use souluo_model::{Capture, Cause, PageUrl, Reason, Timestamp};
use souluo_store::DataFolder;
use url::Url;

use crate::Rules;

/// A folder answers with the URLs of all files below it, as a sitemap in text form.
pub fn read_local(url: &PageUrl, rules: &Rules, most_bytes: usize) -> Result<Capture, Cause> {
    let outside = || Reason::OutOfScope.because("it is hidden, lies in a data folder, or leads out of the seed folder");
    let root = rules
        .folder_of(url)
        .and_then(|(folder, _)| Url::parse(folder).ok()?.to_file_path().ok())
        .ok_or_else(outside)?;
    // A folder that is missing as a whole is more likely unmounted than deleted.
    root.read_dir().map_err(|error| Reason::Connection.because(format!("{}: {error}", root.display())))?;
    let path = url.as_url().to_file_path().map_err(|()| outside())?;
    let real = path.canonicalize().map_err(failure)?;
    if !is_shown(&path, &root) || !is_shown(&real, &root) || (real != root && is_data(&real, &root)) {
        return Err(outside());
    }
    let metadata = real.metadata().map_err(failure)?;
    if real == root {
        return Ok(Capture::resource(url.clone(), "text/plain", list(&root), Timestamp::now()));
    }
    if !metadata.is_file() || url.as_url().query().is_some() {
        return Err(Reason::UnsupportedType.because("not a file"));
    }
    if metadata.len() > most_bytes as u64 {
        return Err(Reason::TooLarge.because(format!("over {} MB", most_bytes >> 20)));
    }
    let mut capture = Capture::resource(url.clone(), "", std::fs::read(&real).map_err(failure)?, Timestamp::now());
    if let Some(age) = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()) {
        capture.headers.push("Last-Modified", (Timestamp(0) + age).to_http_date().as_bytes());
    }
    Ok(capture)
}

fn is_shown(path: &Path, root: &Path) -> bool {
    path.strip_prefix(root).is_ok_and(|below| below.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
}

/// A data folder holds tokens, logins and private pages.
fn is_data(path: &Path, root: &Path) -> bool {
    path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).any(DataFolder::is_at)
}

/// The files below a canonical `root`, in order, without dot files, data folders or links that lead out of it.
pub fn files_in(root: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| {
        is_shown(entry.path(), root) && !(entry.file_type().is_dir() && DataFolder::is_at(entry.path()))
    });
    let stays_inside = |path: &Path| {
        path.canonicalize().is_ok_and(|real| real.is_file() && is_shown(&real, root) && !is_data(&real, root))
    };
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file() || (entry.path_is_symlink() && stays_inside(entry.path())));
    let mut paths: Vec<_> = files.map(walkdir::DirEntry::into_path).collect();
    paths.sort_unstable();
    paths
}

fn list(root: &Path) -> String {
    files_in(root).into_iter().filter_map(|path| Url::from_file_path(path).ok()).map(|url| format!("{url}\n")).collect()
}

fn failure(error: std::io::Error) -> Cause {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Reason::NotFound.into(),
        _ => Reason::Unreadable.because(error),
    }
}
