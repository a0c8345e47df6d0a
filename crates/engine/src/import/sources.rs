//! Reads the files and folders of an import as a stream of records.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use souluo_extract::{MAX_DOCUMENT_BYTES, MAX_PAGE_BYTES};
use souluo_model::{Capture, CaptureKind, PageUrl, Timestamp};
use souluo_store::warc::{self, Record};
use url::Url;

use super::ImportOrder;
use crate::text_file::as_utf8;

const BUFFER_BYTES: usize = 1 << 17;
/// Room for a response's headers beside its body.
const MAX_RECORD_BYTES: usize = MAX_DOCUMENT_BYTES + (1 << 18);
/// In a folder, files with these endings hold pages rather than being one.
const COLLECTIONS: &[&str] = &[".warc", ".warc.gz", ".wet", ".wet.gz", ".jsonl", ".jsonl.gz", ".ndjson"];

pub enum Content {
    Capture(Box<Capture>),
    Line(Vec<u8>),
}

/// Where a record came from, for messages.
pub struct Place {
    path: Arc<Path>,
    /// "line" or "record", with its number.
    within: Option<(&'static str, u64)>,
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        self.within.map_or(Ok(()), |(unit, number)| write!(formatter, ", {unit} {number}"))
    }
}

pub type Item = (Place, Result<Content, String>);

struct Sink<'a> {
    path: Arc<Path>,
    send: &'a mut dyn FnMut(Item, usize) -> bool,
}

impl Sink<'_> {
    fn put(&mut self, within: Option<(&'static str, u64)>, content: Result<Content, String>) -> ControlFlow<()> {
        let size = match &content {
            Ok(Content::Capture(capture)) => capture.body.len(),
            Ok(Content::Line(line)) => line.len(),
            Err(_) => 0,
        };
        let is_wanted = (self.send)((Place { path: Arc::clone(&self.path), within }, content), size);
        if is_wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

pub fn read_all(order: &ImportOrder, send: &mut dyn FnMut(Item, usize) -> bool) {
    let mut sink = Sink { path: Path::new("").into(), send };
    // A break means that the import was stopped, which the caller knows.
    let _ = order.paths.iter().try_for_each(|path| {
        sink.path = path.as_path().into();
        if path.is_dir() {
            read_folder(path, order.base_url.as_ref(), &mut sink)
        } else {
            read_collection(path, &mut sink)
        }
    });
}

fn read_collection(path: &Path, sink: &mut Sink) -> ControlFlow<()> {
    let open = || {
        let mut input: Box<dyn BufRead> = Box::new(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?));
        if input.fill_buf()?.starts_with(b"\x1f\x8b") {
            input = Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(input)));
        }
        io::Result::Ok((input.fill_buf()?.trim_ascii_start().starts_with(b"WARC/"), input))
    };
    match open() {
        Ok((true, input)) => read_warc(input, sink),
        Ok((false, input)) => read_lines(BufReader::with_capacity(BUFFER_BYTES, as_utf8(input)), sink),
        Err(error) => sink.put(None, Err(describe(&error))),
    }
}

fn describe(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::UnexpectedEof { "the file is cut short".to_owned() } else { error.to_string() }
}

fn read_warc(input: impl BufRead, sink: &mut Sink) -> ControlFlow<()> {
    warc::Reader::new(input, MAX_RECORD_BYTES).zip(1..).try_for_each(|(record, number)| match record {
        Ok(Record::Capture(capture)) => sink.put(Some(("record", number)), Ok(Content::Capture(capture))),
        Ok(Record::Other) => ControlFlow::Continue(()),
        Ok(Record::Unusable(fault)) | Err(fault) => sink.put(Some(("record", fault.record)), Err(fault.what)),
    })
}

fn read_lines(mut input: impl BufRead, sink: &mut Sink) -> ControlFlow<()> {
    let start = input.fill_buf().ok().and_then(|start| start.trim_ascii_start().first().copied());
    match start {
        Some(b'[') => {
            return sink
                .put(None, Err("it is a JSON array: write one object a line, as `jq -c '.[]'` does".to_owned()));
        }
        Some(b'<') => {
            return sink
                .put(None, Err("it is neither WARC nor JSON Lines; to import pages, name their folder".to_owned()));
        }
        _ => {}
    }
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        let content = match input.by_ref().take(MAX_PAGE_BYTES as u64 + 1).read_until(b'\n', &mut line) {
            Ok(0) => break,
            Ok(length) if length > MAX_PAGE_BYTES => {
                let rest = if line.ends_with(b"\n") { Ok(0) } else { input.skip_until(b'\n') };
                Err(rest.map_or_else(|error| describe(&error), |_| format!("it is over {} MB", MAX_PAGE_BYTES >> 20)))
            }
            Ok(_) if line.trim_ascii().is_empty() => continue,
            Ok(_) => Ok(Content::Line(line.trim_ascii().to_vec())),
            Err(error) => return sink.put(Some(("line", number)), Err(describe(&error))),
        };
        sink.put(Some(("line", number)), content)?;
    }
    ControlFlow::Continue(())
}

fn read_folder(folder: &Path, base_url: Option<&PageUrl>, sink: &mut Sink) -> ControlFlow<()> {
    let root = match folder.read_dir().and_then(|_| folder.canonicalize()) {
        Ok(root) => root,
        Err(error) => return sink.put(None, Err(error.to_string())),
    };
    for path in souluo_crawl::files_in(&root) {
        sink.path = path.as_path().into();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if COLLECTIONS.iter().any(|ending| name.ends_with(ending)) {
            read_collection(&path, sink)?;
            continue;
        }
        let url = match address(&path, &root, base_url) {
            Ok(url) if souluo_extract::names_unreadable_file(&url) => continue,
            Ok(url) => url,
            Err(what) => {
                sink.put(None, Err(what))?;
                continue;
            }
        };
        // A web server shows `index.html` as its folder. Links name it either way, so one leads to the other.
        let folder_url = url.join("./").ok().filter(|_| base_url.is_some() && name == "index.html");
        if let Some(folder_url) = &folder_url {
            let mut redirect = Capture {
                kind: CaptureKind::Response,
                status: 301,
                ..Capture::resource(url.clone(), "", Vec::new(), Timestamp::now())
            };
            redirect.headers.push("Location", folder_url.as_str().as_bytes());
            sink.put(None, Ok(Content::Capture(Box::new(redirect))))?;
        }
        let mut body = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut body));
        let content_type = if folder_url.is_some() { "text/html" } else { "" };
        let capture = || {
            Content::Capture(Box::new(Capture::resource(
                folder_url.unwrap_or(url),
                content_type,
                body,
                Timestamp::now(),
            )))
        };
        sink.put(None, read.map(|_| capture()).map_err(|error| error.to_string()))?;
    }
    ControlFlow::Continue(())
}

fn address(path: &Path, root: &Path, base_url: Option<&PageUrl>) -> Result<PageUrl, String> {
    let no_url = |()| "its path is no URL".to_owned();
    let Some(base_url) = base_url else {
        return PageUrl::new(Url::from_file_path(path).map_err(no_url)?).map_err(|error| error.to_string());
    };
    let mut url = base_url.as_url().clone();
    let names = path.strip_prefix(root).unwrap_or(path).iter().map(|name| name.to_string_lossy());
    url.path_segments_mut().map_err(no_url)?.pop_if_empty().extend(names);
    PageUrl::new(url).map_err(|error| error.to_string())
}
